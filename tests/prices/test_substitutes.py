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
    (found,) = findings(priced, book_of(tmp_path, pairs(0.5)), tmp_path, "substitute")
    assert "about 30 " in found.reason.en and "earlier prices" in found.reason.en and "disagree" in found.reason.en


def test_a_dearer_sibling_is_not_offered(tmp_path):
    priced = schedule("207-1  Subgrade type IC  1000 m2  32")
    assert findings(priced, book_of(tmp_path, pairs(1.2)), tmp_path, "substitute") == []


def test_the_bid_itself_can_price_a_sibling_and_only_the_largest_few_are_offered(tmp_path):
    rows = [f"2{n}0-{k}  Fill type {k}  {n}000 m3  {rate}" for n in range(1, 9) for k, rate in ((1, 40), (5, 90))]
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
