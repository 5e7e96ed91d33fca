"""Whole bills of many shapes, with what an engineer takes each figure for.

A row is `label  amount  role`. A label that starts with a digit is a measured line, and a row with no amount a heading.
A wrong sum's role is `sum=` and what its parts come to.
"""

from decimal import Decimal

import pytest

from tests.schedules.files import warned

EARTH = "1.1 Digging  8520  line\n1.2 Filling  9030  line\n"  # 17,550
WATER = "2.1 Pipe  3861  line\n2.2 Valve  1833  line\n"  # 5,694
LIGHT = "3.1 Mast  6391  line\n3.2 Cable  2718  line\n"  # 9,109
OPTION = "4.1 Option: granite kerb  4177  {}\n"
PROVISIONAL = "5.1 Provisional sum for rock  2345  {}\n"
SECTIONS = f"Earth\n{EARTH}Sum  17550  sum\nWater\n{WATER}Sum  5694  sum\n"  # 23,244
UNSUMMED = f"Earth\n{EARTH}Water\n{WATER}"

BILLS = {
    "a provisional sum outside the total": (EARTH + PROVISIONAL.format("out") + "Total  17550  sum", "confirmed"),
    "a provisional sum inside it": (EARTH + PROVISIONAL.format("line") + "Total  19895  sum", "confirmed"),
    "an option and a provisional sum outside": (
        EARTH + PROVISIONAL.format("out") + OPTION.format("out") + "Total  17550  sum",
        "confirmed",
    ),
    "an option outside its section's sum": (
        EARTH + OPTION.format("out") + "Sum  17550  sum\n" + WATER + "Sum  5694  sum\nTotal  23244  sum",
        "confirmed",
    ),
    "a provisional sum outside its section's sum": (
        EARTH + PROVISIONAL.format("out") + "Sum  17550  sum\n" + WATER + "Sum  5694  sum\nTotal  23244  sum",
        "confirmed",
    ),
    "a provisional sum in its section and outside the total": (
        EARTH + PROVISIONAL.format("out") + "Sum  19895  sum\n" + WATER + "Sum  5694  sum\nTotal  23244  sum",
        "confirmed",
    ),
    "an option after the total and its tax": (
        EARTH + "Total  17550  sum\nVAT 25%  4387.5  tax\nGrand total  21937.5  sum\n" + OPTION.format("out"),
        "confirmed",
    ),
    "a total with tax and no row for the tax": (EARTH + "Net  17550  sum\nTotal incl. VAT  21937.5  sum", "confirmed"),
    "the same in unknown words": (SECTIONS + "Total  23244  sum\nZuko  29055  sum", "confirmed"),
    "tax with no net total": (EARTH + "VAT 25%  4387.5  tax\nTotal  21937.5  sum", "confirmed"),
    "a wrong total with tax": (EARTH + "VAT 25%  4387.5  tax\nTotal incl. VAT  21837.5  sum=21937.5", "differs"),
    "a right net total under a wrong gross one": (
        EARTH + "Net  17550  sum\nVAT 25%  4387.5  tax\nTotal incl. VAT  21837.5  sum=21937.5",
        "confirmed",
    ),
    "tax that is stated again": (
        EARTH + "Net  17550  sum\nVAT 25%  4387.5  tax\nTotal  21937.5  sum\nVAT  4387.5  tax",
        "confirmed",
    ),
    "tax on each section": (
        f"{EARTH}Sum  17550  sum\nVAT 20%  3510  tax\nGross  21060  sum\n"
        f"{WATER}Sum  5694  sum\nVAT 20%  1138.8  tax\nGross  6832.8  sum\nTotal  27892.8  sum",
        "confirmed",
    ),
    "tax at an odd amount": (EARTH + "Net  17550  sum\nVAT  3777  tax\nTotal  21327  sum", "confirmed"),
    "a mark-up at a rate like tax, before the tax": (
        EARTH + "Net  17550  sum\nZuko  3510  markup\nKiwa  21060  sum\nVAT 25%  5265  tax\nTotal  26325  sum",
        "confirmed",
    ),
    "a mark-up of seven and a half per cent": (
        EARTH + "Net  17550  sum\nZuko  1316.25  markup\nTotal  18866.25  sum",
        "confirmed",
    ),
    "mark-ups on mark-ups": (
        EARTH + "Net  17550  sum\nZuko  1404  markup\nKiwa  568.62  markup\nTotal  19522.62  sum",
        "confirmed",
    ),
    "mark-ups on the last section alone": (
        SECTIONS + "Zuko  455.52  markup\nKiwa  122.99  markup\nTotal  23822.51  sum",
        "confirmed",
    ),
    "a deduction in unknown words with no minus": (
        EARTH + "Net  17550  sum\nZuko 4 %  702  markup\nTotal  16848  sum",
        "confirmed",
    ),
    "an odd discount with no minus": (EARTH + "Net  17550  sum\nDiscount  437  markup\nTotal  17113  sum", "confirmed"),
    "a discount straight after the lines": (EARTH + "Discount  -437  markup\nTotal  17113  sum", "confirmed"),
    "a total that is rounded": (EARTH + WATER + "Total  23244  sum\nSay  23200  sum", "confirmed"),
    "a summary of sections with no sums": (
        UNSUMMED + "Summary\nEarth  17550  sum\nWater  5694  sum\nTotal  23244  sum",
        "confirmed",
    ),
    "the same summary first": ("Earth  17550  sum\nWater  5694  sum\nTotal  23244  sum\n" + UNSUMMED, "confirmed"),
    "a summary first, of sections with sums": (
        "Earth  17550  sum\nWater  5694  sum\nTotal  23244  sum\n" + SECTIONS,
        "confirmed",
    ),
    "one figure on the cover": ("Zuko  23244  sum\n" + UNSUMMED, "confirmed"),
    "a slip in a summary": (
        f"{SECTIONS}Light\n{LIGHT}Sum  9109  sum\n"
        "Summary\nEarth  17550  sum\nWater  5649  sum=5694\nLight  9109  sum\nTotal  32308  sum",
        "differs",
    ),
    "a summary that is added up wrong": (
        SECTIONS + "Summary\nEarth  17550  sum\nWater  5694  sum\nTotal  23344  sum=23244",
        "differs",
    ),
    "a summary that misses a section": (
        f"{SECTIONS}Light\n{LIGHT}Sum  9109  sum\n"
        "Summary\nEarth  17550  sum\nWater  5694  sum\nTotal  23244  sum=32353",
        "differs",
    ),
    "a total that misses the first section": (
        f"Water\n{WATER}Sum  5694  sum\nEarth\n{EARTH}Sum  17550  sum\nLight\n{LIGHT}Sum  9109  sum\n"
        "Grand total  26659  sum=32353",
        "differs",
    ),
    "a sum that misses its first line": (
        f"Earth\n1.0 Clearing  1177  line\n{EARTH}Sum  17550  sum=18727\n"
        f"Water\n{WATER}Sum  5694  sum\nTotal  23244  sum",
        "differs",
    ),
    "a wrong sum that the total does not repeat": (
        f"Earth\n{EARTH}Sum  17550  sum\nWater\n{WATER}Sum  5964  sum=5694\nTotal  23244  sum",
        "confirmed",
    ),
    "a wrong sum in the last of three sections with no others": (
        f"{UNSUMMED}Light\n{LIGHT}Sum  9190  sum=9109",
        "unconfirmed",
    ),
    "a wrong sum at the middle level": (
        f"Site\n7.1 Huts  1213  line\n7.2 Fence  547  line\nSum  1760  sum\n8.1 Signs  811  line\n8.2 Gate  97  line\n"
        f"Sum  908  sum\nTotal site  2668  sum\n{SECTIONS}Total road  23424  sum=23244\nGrand total  26092  sum",
        "differs",
    ),
    "sums above their lines": (f"Zuko  23244  sum\nKiwa  17550  sum\n{EARTH}Woza  5694  sum\n{WATER}", "confirmed"),
    "a wrong sum above its lines": (
        f"Total  23424  sum\nEarth  17730  sum=17550\n{EARTH}Water  5694  sum\n{WATER}",
        "differs",
    ),
    "a sum of the nearest lines only": (f"{EARTH}{WATER}Sum  5694  sum\nTotal  23244  sum", "confirmed"),
    "a word that two sums prove is a sum in a third place": (
        f"{EARTH}Zuko earth  17550  sum\n{WATER}Zuko water  5694  sum\n{LIGHT}Zuko light  8200  sum=9109",
        "unconfirmed",
    ),
    "lump sums among the lines": (f"{EARTH}Site huts  1213  line\n{WATER}Total  24457  sum", "confirmed"),
    "a larger figure that no sum takes in": (EARTH + "Total  17550  sum\nZuko  41873  out", "unconfirmed"),
    "a smaller one after a plain sum": (EARTH + "Sum  17550  sum\nZuko  1873  out", "unconfirmed"),
    "a smaller one after a total of sums": (SECTIONS + "Sum  23244  sum\nZuko  1873  out", "confirmed"),
    "a smaller one after a grand total": (EARTH + "Grand total  17550  sum\nZuko  1873  out", "confirmed"),
    "figures that a later sum adds": (
        EARTH + "Sum  17550  sum\nZuko  1873  line\nKiwa  611  line\nTotal  20034  sum",
        "confirmed",
    ),
    "a provisional sum outside its section, under a mark-up on the whole": (
        EARTH + PROVISIONAL.format("out") + "Sum  17550  sum\n" + WATER + "Sum  5694  sum\n"
        "Zuko  697.32  markup\nTotal  23941.32  sum\n" + OPTION.format("out"),
        "confirmed",
    ),
    "a provisional sum outside a total that counts an option": (
        EARTH + PROVISIONAL.format("out") + OPTION.format("line") + "Total  21727  sum",
        "confirmed",
    ),
    "sections with tax that no row shows, and their total": (
        f"{EARTH}Net  17550  sum\nSum incl. VAT  21937.5  sum\n{WATER}Net  5694  sum\nSum incl. VAT  7117.5  sum\n"
        "Total incl. VAT  29055  sum",
        "confirmed",
    ),
    "a total of sums that is brought forward to lump sums": (
        SECTIONS + "Sum  23244  sum\nBrought forward  23244  sum\nLater work\nZuko  1873  out",
        "unconfirmed",
    ),
    "a total of sums before a heading and a remark": (
        SECTIONS + "Sum  23244  sum\nRemarks\nZuko  1873  out",
        "confirmed",
    ),
    "a total that misses a section, with a line after it": (
        f"{SECTIONS}Light\n{LIGHT}Sum  9109  sum\nSum  14803  sum\n9.1 Signs  811  line",
        "unconfirmed",
    ),
    "a last sum of sums that leaves out a small first line": (
        f"0.1 Permit  433  line\n{SECTIONS}Zuko  23244  sum=23677",
        "differs",
    ),
    "a round figure that is far from the total": (EARTH + "Grand total  17550  sum\nZuko  10000  out", "confirmed"),
    "a total that is carried forward to nothing": (EARTH + "Carried forward  17550  sum", "unconfirmed"),
}


def rows_of(bill):
    return [[*row.split("  "), "", ""][:3] for row in bill.splitlines()]


def as_file(bill):
    def cells(label, amount, _):
        code, _, words = label.partition(" ")
        return f"{code};{words};m;4;{Decimal(amount) / 4};{amount}" if code[0].isdigit() else f";{label};;;;{amount}"

    return "\n".join(cells(*row) for row in rows_of(bill))


@pytest.mark.parametrize(("bill", "check"), BILLS.values(), ids=BILLS)
def test_each_figure_is_taken_for_what_it_is(read, bill, check):
    schedule, rows = read(as_file(bill)), rows_of(bill)
    found = {
        line.source[1:]: (line.description, abs(line.amount), _role(line)) for line in schedule.lines if line.amount
    } | {
        each.source[1:]: (each.label, each.stated, f"sum={each.counted.normalize():f}" if each.is_wrong else each.kind)
        for each in schedule.sums
    }
    assert found == {
        str(row): (label.lstrip("0123456789. "), abs(Decimal(amount)), role)
        for row, (label, amount, role) in enumerate(rows, 2)
        if amount
    }
    assert schedule.check == check
    assert warned(schedule).count(": the file's own sum") == bill.count("sum=")


def test_a_deduction_with_no_minus_gets_one_on_its_rate_too(read):
    schedule = read(as_file(EARTH + "Net  17550  sum") + "\n;Discount;LS;1;437;437\n;Total;;;;17113")
    assert (schedule.lines[-1].unit_cost, schedule.lines[-1].amount, schedule.check) == (-437, -437, "confirmed")


def test_a_sum_above_its_lines_names_their_section(read):
    schedule = read(as_file(f"Earth  17550  sum\n{EARTH}Water  5694  sum\n{WATER}Total  23244  sum"))
    assert [line.section for line in schedule.lines] == ["Earth", "Earth", "Water", "Water"]


def test_a_sum_that_leaves_out_a_line_with_a_blank_amount_is_wrong_by_that_line(read):
    schedule = read(as_file(EARTH) + "\n1.3;Rock;m3;5;611;\n;Total;;;;17550")
    assert (schedule.total, schedule.check, schedule.sums[0].counted) == (20605, "differs", 20605)


@pytest.mark.parametrize("label", ["VAT", "VAT 25%"])
def test_a_row_that_is_called_tax_is_taken_for_it_without_a_word(read, label):
    assert read(as_file(f"{EARTH}Net  17550  sum\n{label}  4387.5  tax\nTotal  21937.5  sum")).warnings == ()


def test_lines_between_two_sums_are_not_said_to_be_below_the_last(read):
    bill = f"{EARTH}Sum  17550  sum\n7.1 Huts  1213  line\nWater\n{WATER}Sum  5694  sum\n9.1 Signs  811  line"
    assert "811.00 in lines below the file's last sum" in warned(read(as_file(bill)))


def _role(line):
    return "out" if not line.in_total else "markup" if line.role == "markup" else "line"
