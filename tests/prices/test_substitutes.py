from datetime import date, timedelta
from decimal import Decimal

import pytest

from portfolio_optimiser._prices import PriceBook, are_alternatives
from tests.prices.tenders import book_of, findings
from tests.samples import schedule


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("207-1 SUBGRADE TREATMENT, TYPE IC", "207-2 SUBGRADE TREATMENT, TYPE IBC", True),
        ("628-1 FIELD OFFICE, D", "628-2 FIELD OFFICE, C", True),
        ("53.22 Forsterkningslag tilført utenfra", "53.21 Forsterkningslag fra linjen", True),
        ("75.11 Kantstein av naturstein", "75.12 Kantstein av betong", True),
        ("715-1 PIPE, TYPE 2, 36 IN", "715-2 PIPE, TYPE 3, 12 IN", False),
        ("203-1 EXCAVATION, ROCK", "203-2 EXCAVATION, COMMON", False),
        ("202-1 CURB, CONCRETE, REMOVE", "202-2 CURB, ASPHALT, REMOVE", False),
        ("77.11 Oppsetting av skilt", "77.12 Oppsetting av portal", False),
        ("207-1 BACKFILL, TYPE 1", "211-2 BACKFILL, TYPE 2", False),
    ],
)
def test_a_sibling_is_the_same_work_and_size_in_another_grade(one, other, expected):
    assert are_alternatives(*one.split(" ", 1), *other.split(" ", 1)) is expected


def pairs(ratio):
    return [
        f"P{n},2024-01-0{n},A,{code},Subgrade type {kind},m2,1000,{rate}"
        for n in range(1, 7)
        for code, kind, rate in (("207-1", "IC", 28 + n), ("207-2", "IBC", (28 + n) * ratio))
    ]


def test_a_substitute_is_priced_from_bids_that_hold_both_and_is_conditional(tmp_path):
    priced = schedule("207-1  Subgrade type IC  1000 m2  32")
    (found,) = findings(priced, book_of(tmp_path, pairs(0.75)), tmp_path, "substitute")
    assert (found.status, found.category, found.changes[0].code) == ("conditional", "design", "207-2")
    assert found.valuation.nominal == pytest.approx(8000, abs=100)
    assert "6 earlier bids hold both" in found.reason.en and "disagree" not in found.reason.en


def test_bases_that_disagree_are_both_shown(tmp_path):
    priced = schedule("207-1  Subgrade type IC  1000 m2  60")
    (found,) = findings(priced, book_of(tmp_path, pairs(0.6)), tmp_path, "substitute")
    assert "about 36 " in found.reason.en and "earlier prices" in found.reason.en and "disagree" in found.reason.en


def test_a_dearer_sibling_is_not_offered(tmp_path):
    priced = schedule("207-1  Subgrade type IC  1000 m2  32")
    assert findings(priced, book_of(tmp_path, pairs(1.2)), tmp_path, "substitute") == []


def test_the_bid_itself_can_price_a_sibling_and_only_the_largest_few_are_offered(tmp_path):
    rows = [f"2{n}0-{k}  Fill type {k}  {n}000 m3  {rate}" for n in range(1, 9) for k, rate in ((1, 50), (5, 90))]
    found = findings(schedule(*rows), PriceBook.load([], tmp_path), tmp_path, "substitute")
    assert [finding.lines[0].code for finding in found] == ["280-5", "270-5", "260-5", "250-5", "240-5"]


def test_an_unpriced_sibling_is_a_question_with_its_break_even_rate(tmp_path):
    (bundle := tmp_path / "standard").mkdir()
    titles = {"75.1": "Kantstein", "75.11": "Kantstein av naturstein", "75.12": "Kantstein av betong"}
    for code, title in titles.items():
        (bundle / f"{code}.md").write_text(f'---\ntype: Process\ntitle: {title}\ncode: "{code}"\n---\nOmfatter alt.\n')
    priced = schedule("75.11  Kantstein av naturstein  100 m  890")
    (found,) = findings(priced, PriceBook.load([], tmp_path), tmp_path, "substitute", [bundle])
    assert (found.status, found.break_even) == ("question", 890) and "75.12" in found.reason.en
    assert found.at_stake == 1780 and "what 2% off the line's 89,000 would save" in found.reason.en
    large = schedule("75.11  Kantstein av naturstein  1000 m  890")
    assert findings(large, PriceBook.load([], tmp_path), tmp_path, "substitute", [bundle])[0].at_stake == 8900


def used(item, rate, weeks, unit="m2"):
    """One project a week."""
    code, description = item.split(" ", 1)
    return [f"P{n},{date(2024, 1, 1) + timedelta(weeks=n)},A,{code},{description},{unit},1000,{rate}" for n in weeks]


def swaps(folder, history, *rows):
    book = book_of(folder, history) if history else PriceBook.load([], folder)
    return [(f.lines[0].code, f.changes[0].code) for f in findings(schedule(*rows), book, folder, "substitute")]


IC, IBC, ALL = "207-1 Subgrade type IC", "207-2 Subgrade type IBC", range(40)
LINE, TO_IBC = "207-1  Subgrade type IC  1000 m2  40", [("207-1", "207-2")]


@pytest.mark.parametrize(
    ("weeks", "expected"), [(range(20, 40), TO_IBC), (range(20), []), (range(37, 40), [])], ids=["used", "gone", "rare"]
)
def test_a_sibling_that_is_rare_or_has_gone_out_of_use_is_not_offered(tmp_path, weeks, expected):
    assert swaps(tmp_path, used(IC, 40, ALL) + used(IBC, 26, weeks), LINE) == expected


def test_another_type_of_a_well_known_item_must_have_been_priced_beside_it(tmp_path):
    assert swaps(tmp_path, used(IC, 40, range(0, 50, 2)) + used(IBC, 26, range(1, 50, 2)), LINE) == []
    assert swaps(tmp_path, used(IC, 40, range(0, 10, 2)) + used(IBC, 26, range(1, 10, 2)), LINE) == TO_IBC


def test_a_high_rate_does_not_make_a_sibling_of_the_same_price_cheap(tmp_path):
    assert swaps(tmp_path, used(IC, 25, range(0, 10, 2)) + used(IBC, 25, range(1, 10, 2)), LINE) == []


def test_a_type_at_under_half_the_price_is_another_thing_but_a_named_source_need_not_be(tmp_path):
    assert swaps(tmp_path, used(IC, 40, ALL) + used(IBC, 8, ALL), LINE) == []
    stone = "53.22  Pukk tilført utenfra  900 m3  400", "53.21  Pukk fra linjen  900 m3  150"
    assert swaps(tmp_path, [], *stone) == [("53.22", "53.21")]


@pytest.mark.parametrize(("unit", "count"), [("each", 0), ("m2", 1)])
def test_the_type_letter_of_a_counted_thing_is_taken_for_a_size(tmp_path, unit, count):
    assert len(swaps(tmp_path, [], f"801-1  Sign, A  90 {unit}  180", f"801-2  Sign, B  90 {unit}  110")) == count


def test_the_nearest_type_is_preferred_to_the_most_used(tmp_path):
    history = used(IC, 40, ALL) + used(IBC, 26, range(30, 40)) + used("207-3 Subgrade type II", 26, ALL)
    assert swaps(tmp_path, history, LINE) == TO_IBC


@pytest.mark.parametrize(("quantity", "expected"), [(500, TO_IBC), (9000, [("207-2", "207-3")])])
def test_no_line_is_moved_to_an_item_that_another_finding_discards(tmp_path, quantity, expected):
    rows = LINE, f"207-2  Subgrade type IBC  {quantity} m2  26", "207-3  Subgrade type III  1000 m2  16"
    assert swaps(tmp_path, [], *rows) == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "said"),
    [
        ("HMA, 3, surface, 9.5 mm", "HMA, 2, SURFACE, 9.5 MM", "says “3”, it says “2”"),
        ("Curb, concrete", "Curb, B, concrete", "adds “B”"),
        ("Curb, B, concrete", "Curb, concrete", "lacks “B”"),
    ],
)
def test_the_condition_names_the_words_that_differ(tmp_path, ours, theirs, said):
    priced = schedule(f"401-1  {ours}  1000 m  100", f"401-2  {theirs}  1000 m  70")
    (found,) = findings(priced, PriceBook.load([], tmp_path), tmp_path, "substitute")
    assert said in found.conditions[0].en


def test_with_no_history_the_bids_own_rate_stands_and_its_basis_is_the_schedule(tmp_path):
    priced = schedule("53.22  Pukk tilført utenfra  9800 m3  395", "53.21  Pukk fra linjen  2500 m3  210.55")
    (found,) = findings(priced, PriceBook.load([], tmp_path), tmp_path, "substitute")
    figure = found.changes[0].figure
    assert (figure.value, figure.basis, figure.source) == (Decimal("210.55"), "schedule", "L2")
    assert float(found.saving.p50) == pytest.approx(9800 * (395 - 210.55), rel=0.01)


@pytest.mark.parametrize(("projects", "said"), [(1, "taken as it stands"), (4, "vary with quantity")])
def test_a_quantity_effect_is_applied_only_where_the_history_shows_one(tmp_path, projects, said):
    history = [f"P{n},2024-01-01,A,207-2,Subgrade type IBC,m2,{100 * 3**n},{32 - 3 * n}" for n in range(projects)]
    priced = schedule(LINE, "207-2  Subgrade type IBC  100 m2  28")
    (found,) = findings(priced, book_of(tmp_path, history), tmp_path, "substitute")
    assert said in found.reason.en and found.changes[0].figure.basis == "reference"


def test_one_basis_gives_one_figure_throughout(tmp_path):
    (found,) = findings(
        schedule(LINE), book_of(tmp_path, used(IC, 40, ALL) + used(IBC, 26.17, ALL)), tmp_path, "substitute"
    )
    assert found.reason.en.startswith("The line's rate is 40, and this related item is expected to cost about 26.2. ")
    assert "puts it at about 26.2 here" in found.reason.en
