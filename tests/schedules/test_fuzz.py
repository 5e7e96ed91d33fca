"""Any input gives a result or an InputError, and a well-formed one gives the right total."""

import random
from contextlib import suppress
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._schedules import read_price_rows, read_schedule
from portfolio_optimiser._schedules.numbers import readings
from tests.schedules.files import HEADER, TITLES, workbook
from tests.schedules.test_exchange import BASE, gaeb, item, ns3459, post

CELLS = [
    *TITLES, *[""] * 14, "Per", "Date", "Bidder", "Section", "Timing", "Sum", "Total", "VAT 25%", "Discount", "Option",
    "Total incl. VAT",
    "Dig", "and more", "m3", "RS", "%", "100 m", "per 0", "kWh/år", "0", "1", "1.1", "2", "3", "6", "12",
    "-6", "1,5", "1.200", "9" * 14, "1e-99", "10 %", "250/100 m", "#REF!", '"', "01/02/2024", "²", "٣", "€2", "\t",
]  # fmt: skip
STYLES = [("", "."), (",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]


def survives(path):
    """Whether the file was read as a schedule."""
    with suppress(InputError):
        rows = read_price_rows(path)
        assert len({len(column) for column in vars(rows).values() if isinstance(column, list)}) == 1
    try:
        schedule = read_schedule(path)
    except InputError as error:
        assert error.found
        return False
    assert schedule.total.is_finite()
    assert len(schedule.by_id) == len(schedule.lines) > 0
    return True


def written(number, style):
    return f"{number:,.2f}".translate({ord(","): style[0], ord("."): style[1]})


def mutated(raw, chance):
    raw = bytearray(raw)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(raw))
        raw[at : at + chance.randint(0, 4)] = chance.choice([b"", b"9" * 20, b"-", b",", b"<", b"&", b"\xff", b"0"])
    return bytes(raw)


@given(st.text() | st.text("0123456789.,' -()e+$kr", max_size=12))
def test_any_text_is_a_finite_number_or_none(text):
    assert all(value is None or value.is_finite() for value in readings(text))


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(STYLES))
def test_a_written_number_reads_back(number, style):
    assert readings(written(number, style))[style[1] == ","] == number


def test_any_table_gives_a_result_or_a_refusal(tmp_path):
    chance, path, outcomes = random.Random(3), tmp_path / "s.csv", set()
    for _ in range(500):
        rows = [";".join(chance.choices(CELLS, k=6)) for _ in range(chance.randint(1, 7))]
        path.write_text("\n".join([HEADER] * chance.randint(0, 1) + rows), encoding="utf-8")
        outcomes.add(survives(path))
    assert outcomes == {True, False}


def test_any_order_of_columns_style_and_sums_gives_the_true_total(read):
    chance = random.Random(3)
    for _ in range(150):
        style, order, rows, total = chance.choice(STYLES), chance.sample(range(6), 6), [TITLES], 0
        for section in range(1, chance.randint(2, 5)):
            figures = [
                (chance.randint(1, 3000), Decimal(chance.randint(1, 10**6)) / 100) for _ in range(chance.randint(1, 4))
            ]
            subtotal, place = sum(q * p for q, p in figures), chance.choice(["above", "below", "none"])
            rows.append([str(section), "Works", "", "", "", written(subtotal, style) if place == "above" else ""])
            for at, (q, p) in enumerate(figures, 1):
                rows.append([f"{section}.{at}", "Digging", "m3", *(written(n, style) for n in (q, p, q * p))])
            rows += [["", "Sum", "", "", "", written(subtotal, style)]] * (place == "below")
            total += subtotal
        rows.append(["", "Total", "", "", "", written(total, style)])
        schedule = read("\n".join(";".join(row[at] for at in order) for row in rows), "")
        assert (schedule.total, schedule.warnings) == (total, ())


def test_damaged_files_give_a_result_or_a_refusal(tmp_path):
    chance = random.Random(3)
    sound = {
        "ns3459.xml": ns3459(post(1, "12.5", "80.40"), post(2, 1, 500, 'Opsjon="1"')).encode(),
        "s.x86": gaeb(BASE + item("20", 300), "<Total>11000</Total>").encode(),
        "s.json": b'{"lines": [{"code": "E01", "quantity": 300000, "unit_cost": 1.1, "per": 10}]}',
        "s.xlsx": workbook(tmp_path / "s.xlsx", {"S": [TITLES, [1, "Dig", "m3", 10, 7, 70]]}).read_bytes(),
    }
    for name, raw in sound.items():
        outcomes = set()
        for _ in range(200):
            (tmp_path / name).write_bytes(mutated(raw, chance))
            outcomes.add(survives(tmp_path / name))
        assert outcomes == {True, False}
