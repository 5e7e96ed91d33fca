"""Boundaries, and the details that a refusal or a citation must get right."""

from dataclasses import replace
from decimal import Decimal as D

import pytest

from portfolio_optimiser._domain.concept import Citation, Concept, Requirement
from portfolio_optimiser._domain.figure import PriceEvidence, Ratio, Spread, Term
from portfolio_optimiser._domain.finding import Range
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import Question, Removal
from portfolio_optimiser._domain.schedule import Schedule
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._domain.units import unit_of
from portfolio_optimiser._gate import check_proposal, cited_name, describe, feasibility, measurements, pose, refuse
from portfolio_optimiser._gate.quotes import locate, sentence_around
from portfolio_optimiser._gate.shape import MOST_CHANGES
from tests.gate.test_claims import band, judge
from tests.proposals import added, case, cite, finding, proposal, quantity, rate, rules, substitute
from tests.samples import schedule

SLAB = schedule("55.1  Slab, 200 mm  1000 m3  100")


def quoting(lines, text, change, quote=None, **fields):
    governed = Requirement(citation=cite("c", quote or text))
    return check_proposal(proposal(change, requirement=governed, **fields), case(lines, {"c": text}))


def ratio(before="mm", after="mm", name="thickness", to=150, item="L1"):
    old, new = Term(value=200, unit=before, item=item), Term(value=to, unit=after, citation=cite("c", "150 mm"))
    return quantity("L1", 750, "ratio", ratio=Ratio(property=name, before=old, after=new))


def test_a_line_with_no_quantity_is_described_without_one():
    assert describe(replace(SLAB.lines[0], quantity=None)) == "L1 55.1 Slab, 200 mm"


def test_a_claim_may_name_a_line_by_its_id_in_the_code_field_and_a_code_comes_first():
    lines = schedule("L2  Lamps  100 each  10", "B  Bolts  100 each  100")
    assert judge(1, [{"code": "L1"}], lines).feasible.nominal == 300
    assert judge(1, [{"code": "L2"}], lines).feasible.nominal == 300


def test_a_line_of_nothing_adds_nothing_to_a_claim():
    feasible = judge(1, [{"code": "A"}, {"code": "B"}], schedule("A  0 m  5", "B  10 m  10")).feasible
    assert (feasible.nominal, feasible.p50) == (30, 30)


def test_a_claim_can_have_500_items_and_a_refusal_shows_20_problems():
    assert rules(judge(1, [{"code": f"X{n}"} for n in range(500)])) == [("baseline", "unknown_line")] * 20


def test_a_restated_figure_may_be_half_a_percent_off():
    assert judge(1, [{"code": "E01", "quantity": 301_500}]).status == "validated"


def test_the_widest_band_is_a_share_of_the_rate():
    def within(high):
        return judge(
            1,
            [{"code": "A"}],
            schedule("A  10 m  10"),
            policy=Policy(widest_band=D("0.5")),
            assumptions=band(8, high, "A"),
        )

    assert within(13).feasible.p50 == D("31.50")
    assert rules(within(14)) == [("shape", "band_too_wide")]
    assert " 5" in within(14).problems[0].message


def test_bands_on_two_lines_vary_apart():
    lines, bands = schedule("A  100 m  10", "B  100 m  10"), band(5, 15, "A") | band(5, 15, "B")
    assert judge(1, [{"code": "A"}, {"code": "B"}], lines, assumptions=bands).feasible.p90 < 800


def test_a_band_for_no_item_names_the_items():
    assert judge(assumptions=band(1, 1, "E02")).problems[0].choices == ("E01",)


def test_a_person_is_asked_to_confirm_a_requirement_only_if_they_looked_and_found_none():
    change = substitute("L1", 90)
    assert finding(SLAB, change).conditions == ()
    assert len(finding(SLAB, change, found_no_requirement=True).conditions) == 1


def test_a_saving_that_cuts_no_line_is_not_called_a_deep_cut():
    assert len(finding(SLAB, added("add_saving", 500)).conditions) == 1


def test_a_question_keeps_its_prices_and_its_id_follows_the_project():
    words, spread = Text(en="Low?"), Spread.through(1, 2)
    known = {"code": "", "description": "", "unit": "", "unit_cost": 1, "calibrated": True, "count": 1}
    prices = PriceEvidence(spread=spread, matched_by="code", explanation=words, **known)
    asked = Question(title=words, kind="low", reason=words, category="price", lines=["L1"], at_stake=1, prices=prices)
    here, there = (pose(asked, None, case(SLAB, project=name)) for name in "ab")
    assert (here.prices, here.id != there.id) == (prices, True)


@pytest.mark.parametrize(("quote", "page"), [("First", 7), ("page. Second", 7), ("Second", 8), ("title at last", 7)])
def test_a_citation_has_the_page_on_which_its_quote_begins(quote, page):
    fields = {"page_starts": {"8": "12"}}
    concept = Concept("spec", "c", "First page. Second page.", title="A very long title at last", page=7, fields=fields)
    found = check_proposal(proposal(rate("L1", 90), citations=(cite("c", quote),)), case(SLAB, {"c": concept}))
    assert found.citations[0].page == page


def test_a_citation_is_looked_up_in_its_own_bundle():
    assert cited_name(Citation(bundle="n200", concept="c", quote="x")) == "n200:c"


def test_a_quote_that_is_like_nothing_gets_no_suggestion():
    assert quoting(SLAB, "Slabs are cured wet.", rate("L1", 90), "Kerbs may vary").problems[0].choices == ()


def test_a_bare_number_is_no_quantity_in_a_measured_unit():
    change = quantity("L1", 900, "quote", citation=cite("c", "About 900 will do"))
    [problem] = quoting(SLAB, "About 900 will do", change).problems
    assert (problem.rule, "900 (m3)" in problem.message, "About 900 will do" in problem.message) == (
        "figure_not_in_quote",
        True,
        True,
    )


@pytest.mark.parametrize("fault", [{"name": ""}, {"before": "cubit"}, {"after": "cubit"}])
def test_a_ratio_needs_a_property_and_two_known_units(fault):
    assert rules(quoting(SLAB, "150 mm", ratio(**fault))) == [("grounding", "ratio_mismatch")]


def test_a_ratio_term_from_no_line_is_refused():
    assert rules(quoting(SLAB, "150 mm", ratio(item="L9"))) == [("grounding", "figure_not_in_quote")]


@pytest.mark.parametrize(
    ("value", "unit", "equal"), [("1000.5", "mm", False), ("1.001", "m", True), ("1.0011", "m", False)]
)
def test_only_a_converted_number_may_be_rounded(value, unit, equal):
    assert next(measurements("1000 mm")).equals(D(value), unit_of(unit)) == equal


def test_money_is_shown_with_its_sign_and_keeps_what_it_is_paid_for():
    [number] = measurements("Prisen er kr 450,-/m2 levert")
    assert (number.written, number.per.name) == ("kr 450,-", "m2")


def test_text_in_no_known_language_has_a_decimal_point_and_spaced_groups_are_never_regrouped():
    assert [number.value for number in measurements("1,200 kg; 1 200,500 kg")] == [1200, D("1200.5")]


def test_a_quote_may_have_more_white_space_than_its_source():
    assert locate("a    b", "a b") == (0, 3)


def test_a_sentence_begins_and_ends_with_a_quote_that_fills_it():
    text = "One here. Two there. Three last. Four."
    assert sentence_around((10, 21), text) == (10, 21)
    assert sentence_around((14, 26), text) == (10, 33)


def test_a_limit_is_compared_in_base_units():
    walls = schedule("W  Wall  200 cm  100")
    assert rules(quoting(walls, "Not less than 1.8 m.", quantity("L1", 170))) == [("requirement", "below_minimum")]


@pytest.mark.parametrize(("text", "to"), [("At least 100 m3.", 90), ("At most 10000 m3.", 10001)])
def test_a_limit_ten_times_off_todays_value_still_binds(text, to):
    assert rules(quoting(SLAB, text, quantity("L1", to)))[0][0] == "requirement"


def test_of_two_maximums_the_larger_applies():
    text, lines = (
        "At most 2 m on roads and at most 300 cm on paths.",
        Schedule((replace(SLAB.lines[0], unit="m", quantity=D(2)),)),
    )
    assert ("requirement", "above_maximum") not in rules(quoting(lines, text, quantity("L1", "2.5")))
    assert "300 cm" in quoting(lines, text, quantity("L1", 4)).problems[0].message


TWO = schedule("55.1  Slab, 200 mm  1000 m3  100", "55.2  Free fill  1000 m3  0", "55.3  Pin  1 each  0.5")


def test_a_removal_or_a_fetched_figure_does_not_hide_the_changes_after_it():
    assert rules(finding(TWO, Removal(line="L3"), rate("L1", 10, "assumption"))) == [
        ("feasibility", "assumed_over_cap")
    ]
    assert rules(finding(TWO, Removal(line="L3"), rate("L1", 90, "quote"))) == [("grounding", "figure_without_quote")]


def test_a_free_line_is_no_credit_and_a_tiny_saving_is_a_saving():
    assert finding(TWO, rate("L2", 1, "assumption"), rate("L1", 90)).valuation.nominal == 9000
    assert finding(TWO, rate("L2", 0, "assumption"), rate("L1", 90)).passed
    assert finding(TWO, rate("L3", "0.25")).valuation.chance == 1


def test_a_refusal_repeats_only_the_start_of_a_long_name():
    assert len(finding(SLAB, rate("x" * 5000, 1)).problems[0].message) < 300


def test_a_cut_by_ratio_or_to_a_quoted_quantity_is_design():
    quoted = quantity("L1", 900, "quote", citation=cite("c", "900 m3"))
    assert (quoting(SLAB, "150 mm", ratio()).category, quoting(SLAB, "900 m3", quoted).category) == ("design", "design")
    assert finding(TWO, quantity("L1", 1000), rate("L3", "0.4")).category == "design"


def test_a_draft_source_is_to_be_confirmed_unless_an_analyser_only_shows_it():
    draft = case(SLAB, {"c": Concept("spec", "c", "Slabs are flat.", status="draft")})
    cited = {"citations": (cite("c", "Slabs"),)}
    assert check_proposal(proposal(rate("L1", 90), origin="analyser", **cited), draft).status == "validated"


def test_a_proposal_can_have_500_changes():
    lines = schedule(*(f"C{n}  10 m  10" for n in range(500)))
    assert finding(lines, *(Removal(line=line.id) for line in lines.lines)).valuation.nominal == 50_000


def test_the_id_tells_apart_the_line_of_a_substitute_and_the_direction_of_an_addition():
    assert finding(TWO, substitute("L1", 1)).id != finding(TWO, substitute("L2", 1)).id
    assert finding(TWO, added("add_cost", 5)).id != finding(TWO, added("add_saving", 5)).id


def test_drafts_with_no_readable_change_keep_apart_and_show_only_why():
    unread = [refuse("shape", "half_a_range")]
    variants = [("a", "k", "x"), ("b", "k", "x"), ("a", "l", "x"), ("a", "k", "y")]
    found = [check_proposal(proposal(kind=k, approach=a), case(SLAB, project=p), unread) for p, k, a in variants]
    assert (len({each.id for each in found}), rules(found[0])) == (4, [("shape", "half_a_range")])


def test_a_value_is_held_to_both_ends_of_a_range_of_three():
    assert finding(SLAB, rate("L1", 85, band=(70, 80, 90))).passed
    message = finding(SLAB, rate("L1", 95, band=(70, 80, 90))).problems[0].message
    assert ("70" in message, "80" in message, "90" in message) == (True, False, True)


def test_the_years_of_an_added_amount_are_bounded():
    [problem] = finding(SLAB, rate("L1", 90), added("add_cost", 1, timing="annual", years=0)).problems
    assert problem.rule == "bad_years"


def test_a_saving_above_the_affected_cost_is_refused():

    changes = Removal(line="L1"), added("add_cost", 1)
    valuation = finding(SLAB, *changes).valuation
    inflated = valuation.model_copy(update={"nominal": valuation.affected_cost + D("0.03")})
    [problem] = feasibility.check(proposal(*changes), D(1), inflated, Range(mean=1), case(SLAB))
    assert (problem.stage, problem.rule) == ("feasibility", "over_affected_cost")
    rounded = valuation.model_copy(update={"nominal": valuation.affected_cost + D("0.02")})
    assert list(feasibility.check(proposal(*changes), D(1), rounded, Range(mean=1), case(SLAB))) == []


def test_a_claim_just_over_the_cap_is_told_so_in_cents():
    said = [judge(D(saving)).problems[0].message for saving in ("90000.01", "90001")]
    assert "90,000.01 is above the cap of 90,000.00," in said[0] and "90,001 is above the cap of 90,000," in said[1]


def test_a_design_change_beside_a_new_rate_makes_the_whole_a_design_change():
    lines = schedule("1  Slab  100 m2  100", "2  Kerb  100 m  100")
    assert finding(lines, substitute("L1", 90), rate("L2", 90)).category == "design"


def test_the_most_changes_allowed_are_still_held_against_the_schedule():
    lines = schedule(*(f"C{number}  1 m  100" for number in range(MOST_CHANGES)))
    assert len(finding(lines, *(rate(f"C{number}", 90) for number in range(MOST_CHANGES))).lines) == MOST_CHANGES


def test_a_repeated_code_names_ten_of_its_lines():
    (problem,) = finding(schedule(*(f"7  Pipe  {number + 1} m  100" for number in range(12))), rate("7", 90)).problems
    assert (problem.rule, len(problem.choices)) == ("repeated_code", 10)


def test_a_substitute_keeps_its_id_when_its_price_gets_another_basis():
    def priced(value, basis, source):
        item = {"code": "55.2", "description": "", "unit": "m3", "unit_cost": value, "count": 1, "matched_by": "code"}
        prices = PriceEvidence(**item, spread=Spread.through(value, value), calibrated=False, explanation=Text(en=""))
        return finding(SLAB, substitute("L1", value, basis, code="55.2", source=source, prices=prices)).id

    assert priced(D(80), "schedule", "L1") == priced(D(85), "reference", "55.2")


def test_a_quote_is_placed_where_no_word_is_cut_at_either_end():
    assert locate("base", "subbase, bases, a base, b") == (18, 22)


def test_a_near_miss_is_answered_in_whole_words():
    found = quoting(
        SLAB,
        "First comes this. Røret skal være minst 1 200 mm bredt overalt.",
        rate("L1", 90),
        "et skal vere minst 1 200 mm bre",
    )
    assert found.problems[0].choices == ("Røret skal være minst 1 200 mm bredt",)


def test_a_number_sign_in_the_sentence_is_not_taken_for_the_number():
    text = "Layers below # are not permitted at 5 mm, or below # not permitted"
    assert [found.bound for found in measurements(text)] == [None]
