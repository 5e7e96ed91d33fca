from decimal import Decimal as D

import pytest

from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import Correction, Removal
from portfolio_optimiser._gate import check_proposal
from tests.account.drawing import counted, drawn, ruling, with_amount
from tests.account.samples import OPEN, ROAD, cost, exact, measure
from tests.proposals import added, case, figure, finding, proposal, quantity, rate, substitute
from tests.samples import schedule


def test_a_smaller_quantity_and_a_lower_rate_on_one_line_both_count():
    design, query = exact(quantity, "A", 800, **OPEN), exact(rate, "A", 285)
    account = drawn([design, query])
    # 1,000 m at 15 less, and then 200 m at 285. Together 800 m at 285 cost 228,000 of the 300,000.
    assert (counted(account), account.totals.combined.mean) == ([15_000, 57_000], 72_000)
    later = account.findings[1]
    assert (later.alone, later.stacked_on, "Alone it would save 60,000" in later.notes[-1].en) == (
        60_000,
        (query.id,),
        True,
    )


def test_nothing_shrinks_a_saving_that_has_come_further():
    design, query = exact(quantity, "A", 800, **OPEN), exact(rate, "A", 285)
    assert counted(drawn([design, query], ruling(design))) == [60_000, 12_000]


def test_at_one_standing_a_design_change_comes_before_a_rate():
    design, query = exact(quantity, "A", 800), exact(rate, "A", 150)
    assert counted(drawn([design, query], ruling(query), ruling(design))) == [120_000, 60_000]


def test_two_measures_on_one_meter_are_each_valued_on_what_the_other_leaves():
    hours, recovery = (
        measure("hours", 80_000),
        measure("recovery", 75_000, cost(100_000)),
    )
    account = drawn([hours, recovery])
    first, second = account.findings
    # 20% of 100,000 a year, then 25% of the 80,000 that are left. Twenty years at 4% are worth 13.59 of one.
    assert [each.valuation.annual_saving for each in account.findings] == [20_000, 20_000]
    assert [round(each.saving.mean, -2) for each in (first, second)] == [271_800, 171_800]
    assert (second.valuation.investment, second.valuation.payback_year) == (100_000, 5)


def test_a_measure_that_no_longer_pays_for_itself_is_left_out():
    large, marginal = (
        measure("large", 75_000),
        measure("marginal", 90_000, cost(120_000)),
    )
    account = drawn([large, marginal])
    assert ([each.counted for each in account.findings], account.findings[1].overlaps) == ([True, False], (large.id,))


@pytest.mark.parametrize("change", [rate, substitute, quantity])
def test_two_new_values_for_one_thing_are_alternatives(change):
    better, other = exact(change, "A", 240), exact(change, "A", 270)
    account = drawn([other, better])
    assert [(each.id, each.counted, each.overlaps) for each in account.findings] == [
        (better.id, True, ()),
        (other.id, False, (better.id,)),
    ]


def test_a_substitute_adds_only_what_it_saves_beyond_a_lower_rate():
    swap, query = exact(substitute, "A", 240, **OPEN), exact(rate, "A", 285)
    assert counted(drawn([swap, query])) == [15_000, 45_000]
    assert counted(drawn([swap, query], ruling(swap))) == [60_000]


def test_a_lower_rate_counts_on_the_part_that_a_substitute_leaves():
    half = finding(ROAD, substitute("A", 240, share=0.5, band=(240, 240)), origin="analyser")
    assert counted(drawn([half, exact(rate, "A", 280)], ruling(half))) == [30_000, 10_000]


def test_the_best_set_of_alternatives_is_taken():
    both = exact(rate, "A", 264, rate("B", 264, band=(264, 264)))
    first, second = exact(rate, "A", 255), exact(rate, "B", 255)
    account = drawn([both, first, second])
    assert (counted(account), set(account.findings[2].overlaps)) == ([45_000, 45_000], {first.id, second.id})


def test_a_conditional_removal_never_displaces_a_validated_rate():
    account = drawn([finding(ROAD, Removal(line="A")), exact(rate, "A", 285), exact(rate, "Z", 1)])
    assert [(each.status, each.counted) for each in account.findings] == [
        ("validated", True),
        ("conditional", False),
        ("rejected", False),
    ]


def test_an_approved_saving_and_a_correction_on_one_line_add_up():
    slip = with_amount(ROAD, 400_000)
    correction = finding(slip, Correction(line="A", figure=figure(300_000, "schedule")), origin="analyser")
    cheaper = exact(rate, "A", 280, on=slip)
    account = drawn([correction, cheaper], ruling(cheaper))
    assert (counted(account), account.totals.validated.saving.mean) == ([100_000, 20_000], 120_000)
    assert counted(drawn([correction, finding(slip, Removal(line="A"))])) == [100_000, 300_000]


def test_stacking_never_rescales_a_stated_amount_and_names_one_that_cannot_fit():
    design, query = exact(quantity, "A", 500), exact(rate, "A", 240)

    def adjusted(amount):
        return drawn([design, query], ruling(design), ruling(query, "approved_with_adjustment", adjusted=amount))

    assert counted(adjusted(50_000)) == [150_000, 50_000]
    too_much = adjusted(200_000)
    assert (counted(too_much), [each.amount for each in too_much.account.departures]) == ([200_000], [150_000])


def test_the_same_outside_saving_counts_once():
    savings = [added("add_saving", amount, "estimate", (amount, amount), source="led") for amount in (100, 200)]
    assert counted(drawn([finding(ROAD, saving) for saving in savings])) == [200]


def test_a_saving_that_stacks_on_several_names_the_first():
    first = exact(rate, "A", 285, title="Ask")
    found = [first, exact(quantity, "A", 800, **OPEN), measure("last", 900, line="A")]
    notes = sorted(each.notes[-1].en for each in drawn(found, ruling(first)).findings if each.alone)
    assert [note.partition(". ")[0].removeprefix("It is valued on what is left after ") for note in notes] == [
        "“Ask” and others",
        "“Ask”",
    ]


def test_stacking_scales_the_range_and_the_owners_share_but_not_the_investment():
    awarded = case(ROAD, stage="awarded", policy=Policy(owner_share=D("0.5")))
    alone = check_proposal(proposal(quantity("A", 800, band=(700, 900)), cost(10_000)), awarded)
    half_price = exact(rate, "A", 150)
    (stacked,) = (each for each in drawn([alone, half_price], ruling(half_price)).findings if each.id == alone.id)
    halved = [(value + 10_000) / 2 - 10_000 for value in alone.valuation.spread.values]
    assert stacked.valuation.spread.values == pytest.approx(halved, abs=0.01)
    assert (stacked.saving.mean, stacked.valuation.owner_share) == pytest.approx((20_000, 10_000), abs=50)


def test_a_lower_annual_rate_saves_on_the_units_that_a_measure_leaves():
    hours = measure("hours", 80_000)
    tariff = drawn([hours, exact(rate, "C", 0.9)], ruling(hours)).findings[1]
    assert tariff.valuation.annual_saving == 8000


def test_one_idea_with_a_new_quantity_and_rate_leaves_a_substitute_only_the_rest():
    both = exact(quantity, "A", 800, rate("A", 250, band=(250, 250)))
    # 800 m at 250 cost 200,000, and at 200 they cost 160,000.
    assert counted(drawn([both, exact(substitute, "A", 200)], ruling(both))) == [100_000, 40_000]


def test_two_ratios_on_one_rate_are_alternatives_and_a_ratio_stacks_with_a_lower_rate():
    def by_ratio(to):
        found = exact(rate, "A", to, kind=f"to {to}")
        return found.model_copy(update={"changes": (rate("L1", to, "ratio"),)})

    thinner, thinnest = by_ratio(270), by_ratio(240)
    assert counted(drawn([thinner, thinnest], ruling(thinner), ruling(thinnest))) == [60_000]
    assert counted(drawn([thinnest, exact(rate, "A", 270)], ruling(thinnest))) == [60_000, 24_000]


def test_a_correction_below_quantity_times_rate_shares_the_rest_of_the_line():
    slip = with_amount(ROAD, 400_000)
    deep = finding(slip, Correction(line="A", figure=figure(240_000, band=(240_000, 240_000))), origin="analyser")
    half = exact(quantity, "A", 500, on=slip)
    assert counted(drawn([deep, half], ruling(deep))) == [160_000, 120_000]


def test_a_correction_of_an_annual_amount_takes_nothing_from_a_measure():
    slip = with_amount(schedule("C  100000 kWh  1/year"), 150_000)
    correction = finding(slip, Correction(line="C", figure=figure(100_000, "schedule")), origin="analyser")
    hours = exact(quantity, "C", 80_000, on=slip, basis="measure", source="hours")
    assert [each.alone for each in drawn([correction, hours]).findings if each.counted] == [None, None]


def test_a_stated_amount_goes_before_one_that_can_be_valued_on_the_rest():
    first, second = measure("first", 500, line="A"), measure("second", 800, line="A")
    verdicts = ruling(first), ruling(second, "approved_with_adjustment", adjusted=60_000)
    assert counted(drawn([first, second], *verdicts)) == [120_000, 60_000]


def test_stated_amounts_may_take_the_whole_line_between_them():
    halves = measure("first", 700, line="A"), measure("second", 800, line="A")
    verdicts = (ruling(each, realised=amount) for each, amount in zip(halves, (210_000, 90_000), strict=True))
    assert counted(drawn(halves, *verdicts)) == [210_000, 90_000]


def test_a_correction_takes_the_excess_and_leaves_the_line_to_others():
    slip = with_amount(ROAD, 400_000)
    correction = finding(slip, Correction(line="A", figure=figure(300_000, "schedule")), origin="analyser")
    deep = finding(slip, Correction(line="A", figure=figure(240_000, band=(240_000, 240_000))), origin="analyser")
    half = exact(quantity, "A", 500, on=slip)
    assert counted(drawn([correction, half], ruling(half))) == [150_000, 100_000]
    assert counted(drawn([deep, half], ruling(half))) == [150_000, 130_000]
