"""The tree of sums, its proof, and the user's word on a row."""

from decimal import Decimal

import pytest

import portfolio_optimiser as po
from benchmarks.bills import outcomes
from portfolio_optimiser._domain.errors import InputError
from tests.schedules.files import amounts, warned

LINES = "1.1;Digging;m3;120;71;8520\n1.2;Filling;m3;210;43;9030\n"  # 17,550
WATER = "2.1;Pipe;m;33;117;3861\n2.2;Valve;pcs;3;611;1833\n"  # 5,694


def bare(*rows):
    return "".join(f";{label};;;;{amount}\n" for label, amount in rows)


def proof(schedule):
    return schedule.total, schedule.check, schedule.stated_total


def test_bills_in_nonsense_words_are_read_right_and_never_wrong_and_confirmed():
    counts = outcomes(range(60))
    assert (counts["wrong and confirmed"], counts["wrong and flagged"]) == (0, 0)
    assert (counts["right"] >= 56, counts["asked"] <= 2) == (True, True)


def test_each_sum_is_kept_with_its_cell_and_its_parts(read):
    text = (
        LINES
        + bare(("Zuko", 17550))
        + WATER
        + bare(("Zuko", 5694), ("Kiwa", 23244), ("VAT 25%", 5811), ("Woza", 29055))
    )
    assert [(each.source, each.kind, each.lines, each.sums) for each in read(text).sums] == [
        ("F4", "sum", ("L1", "L2"), ()),
        ("F7", "sum", ("L3", "L4"), ()),
        ("F8", "sum", (), ("F4", "F7")),
        ("F9", "tax", (), ()),
        ("F10", "sum", (), ("F8", "F9")),
    ]


@pytest.mark.parametrize(
    "ending",
    [
        [("Total", 17550), ("Deposit received", -5000), ("Balance", 12550)],
        [("Total", 17550), ("Less retention 10%", 1755), ("Amount due", 15795)],
        [("Net", 17550), ("VAT 25%", 4387.5), ("Zuko", -2000), ("Rounding", -0.5), ("Kiwa", 19937)],
        [("Total", 17550), ("On order", 1755), ("On delivery", 8775), ("On handover", 7020)],
        [("Total", 17550), ("VAT 20%", 3510), ("Grand total", 21060), ("By the users", 2106), ("By the town", 18954)],
        [("Total without overheads", 14040), ("Total of overheads", 3510), ("Grand total", 17550)],
        [("T O T A L", 17550), ("K.D.V. (%20)", 3510), ("Kiwa", 21060)],
        [("Total", 17550), ("Bid bond", "5%")],
    ],
    ids=["deposit", "retention", "after tax", "instalments", "payers", "kinds of cost", "spelt out", "bond"],
)
def test_what_is_said_about_the_total_does_not_change_it(read, ending):
    assert proof(read(LINES + bare(*ending))) == (17550, "confirmed", 17550)


def test_what_the_last_sum_adds_to_the_subtotal_counts(read):
    ending = bare(
        ("Sub-total", 17550), ("Overheads 8%", 1404), ("Dayworks", 1300), ("Tender total (excluding VAT)", 20254)
    )
    schedule = read(LINES + ending)
    assert (*proof(schedule), schedule.warnings) == (20254, "confirmed", 20254, ())


def test_mark_ups_may_stand_in_the_column_of_the_sums_with_their_shares_as_prices(read):
    text = LINES.replace("\n", ";\n") + ";Direct cost;;;;;17550\n;Zuko;;;0.2;;3510\n;Kiwa;;;0.04;;702\n;Total;;;;;21762"
    assert proof(read(text, "Code;Description;Unit;Quantity;Unit price;Amount;Woza")) == (21762, "confirmed", 21762)


def test_a_line_that_a_sum_misses_is_not_explained_away_as_a_copy(read):
    first = "1.1;Digging;m3;10;50;500\n1.2;Filling;m3;20;50;1000\n;Water\n"
    second = "2.1;Earthing;item;1;1500;1500\n2.2;Testing;item;1;3000;3000\n2.3;Pipe;m;33;117;3861\n"
    assert proof(
        read(first + WATER + bare(("To collection", 7194)) + second + bare(("To collection", 6861), ("Total", 14055)))
    )[:2] == (15555, "differs")


@pytest.mark.parametrize(
    ("rows", "counted"),
    [
        ({"2": "ignored"}, [9030, 3861, 1833]),
        ({"2-3": "ignored", "3": "line"}, [9030, 3861, 1833]),
        ({"3": "heading"}, [8520, 3861, 1833]),
        ({"5": "sum"}, [8520, 9030, 3861]),
        ({"5": "tax", "6": "ignored"}, [8520, 9030, 3861]),
        ({"6": "line"}, [8520, 9030, 3861, 1833, 23244]),
        ({"6": "markup"}, [8520, 9030, 3861, 1833, 23244]),
    ],
)
def test_the_user_wins_on_any_row_and_the_proof_follows(read, rows, counted):
    schedule = read(LINES + WATER + bare(("Total", 23244)), rows=rows)
    assert amounts(schedule) == counted
    assert schedule.check != "confirmed"


def test_a_row_outside_the_table_is_refused(read):
    with pytest.raises(InputError, match="row 40 is not in the table"):
        read(LINES, rows={"40": "sum"})


def test_a_close_call_is_named_and_denies_the_proof(read):
    schedule = read(LINES + bare(("Zuko", 17550), ("Kiwa 20 %", 3510), ("Woza", 21060)))
    assert (schedule.total, schedule.check) == (17550, "unconfirmed")
    assert "could be a mark-up, which changes the total by 3,510.00. If it is, give --row 5=markup" in warned(schedule)


def test_in_a_list_with_no_sums_a_lump_sum_that_equals_its_neighbours_is_a_line(tmp_path):
    rows = ["Kerb,m,10,123.45,1234.50", "Fence,m,20,87.13,1742.60", "Mast arm,Ea,1,2977.10,2977.10", "Sod,m2,5,9,45"]
    (file := tmp_path / "bid.csv").write_text("\n".join(["Description,Unit,Quantity,Unit Price,Extension", *rows]))
    schedule = po.read_schedule(file)
    assert (schedule.total, schedule.sums, schedule.warnings) == (Decimal("5999.20"), (), ())


def test_a_carried_sum_and_a_mark_up_that_may_be_vat_prove_no_total():
    assert "wrong and confirmed" not in outcomes(range(101_447, 101_740, 292))


def test_a_small_slip_in_a_sum_is_not_passed_as_the_rounding_of_a_large_total():
    assert outcomes(range(103_417, 103_418)) == {"right": 1}
