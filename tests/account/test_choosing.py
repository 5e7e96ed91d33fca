"""Which savings count under a budget, caution, exclusions and dependencies, and why the others do not."""

from dataclasses import replace
from decimal import Decimal as D
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portfolio_optimiser._account import Limits, Saving, choose
from portfolio_optimiser._account.stacking import APPROVED, CONDITIONAL, VALIDATED
from portfolio_optimiser._domain.proposal import Addition
from portfolio_optimiser._domain.text import Text
from tests.account.samples import ROAD, TENDER, cost, exact, measure
from tests.proposals import added, figure, finding, quantity, rate


def saving(name, found, tier=VALIDATED, investment=None, **fields):
    valuation = found.valuation.model_copy(update={} if investment is None else {"investment": D(investment)})
    return Saving(found.model_copy(update={"id": name, "valuation": valuation}), tier, **fields)


def outcome(*savings, by_standing=True, **limits):
    """The amount of each saving that is taken. For each of the others, the reason and the savings that it names."""
    chosen = choose(savings, Limits(**limits), by_standing=by_standing)
    left_out = {each.id: (why, *others) for each, why, others in chosen.left_out}
    return {each.id: each.value for each in chosen.counted} | left_out


def test_what_has_come_further_spends_the_budget_first_unless_value_alone_decides():
    agreed = saving("agreed", exact(rate, "A", 290), APPROVED, investment=10_000)
    hoped = saving("hoped", exact(rate, "B", 210), CONDITIONAL, investment=10_000)
    assert outcome(agreed, hoped, budget=D(19_999)) == {"agreed": 10_000, "hoped": ("budget",)}
    assert outcome(agreed, hoped, budget=D(20_000)) == {"agreed": 10_000, "hoped": 90_000}
    assert outcome(agreed, hoped, budget=D(19_999), by_standing=False) == {"agreed": ("budget",), "hoped": 90_000}


def test_an_exclusion_keeps_the_saving_that_has_come_further_and_names_it():
    agreed, better = saving("agreed", exact(rate, "A", 280), APPROVED), saving("better", exact(rate, "B", 200))
    assert outcome(agreed, better, exclusions=[("agreed", "better", "unknown")]) == {
        "agreed": 20_000,
        "better": ("exclusion", "agreed"),
    }


def test_a_saving_that_needs_a_less_certain_one_is_taken_with_it_and_is_no_firmer():
    needy = saving("needy", exact(rate, "A", 280), APPROVED)
    needed = saving("needed", exact(rate, "B", 200), CONDITIONAL)
    chosen = choose([needy, needed], Limits(dependencies=[("needy", "needed")]))
    assert {each.id: each.tier for each in chosen.counted} == {"needy": CONDITIONAL, "needed": CONDITIONAL}
    chosen = choose([needy, needed], Limits(dependencies=[("needed", "needy")]), by_standing=False)
    assert {each.id: each.tier for each in chosen.counted} == {"needy": APPROVED, "needed": CONDITIONAL}


def test_a_saving_is_left_out_with_the_one_that_it_needs():
    needy, needed = saving("needy", exact(rate, "A", 200)), saving("needed", exact(rate, "B", 200), investment=1)
    assert outcome(needy, needed, budget=D(0), dependencies=[("needy", "needed")]) == {
        "needy": ("dependency", "needed"),
        "needed": ("budget",),
    }


def test_an_alternative_names_its_rival_and_not_the_others_on_the_line():
    cheapest, cheaper = saving("cheapest", exact(rate, "A", 200)), saving("cheaper", exact(rate, "A", 250))
    assert outcome(cheapest, cheaper, saving("less", exact(quantity, "A", 900)))["cheaper"] == ("overlap", "cheapest")


def test_a_measure_that_would_not_pay_after_another_is_not_blamed_on_the_budget():
    large = saving("large", measure("large", 75_000), APPROVED)
    marginal, sound = (saving("next", measure("next", 90_000, cost(price))) for price in (120_000, 90_000))
    assert outcome(large, marginal, budget=D(0))["next"] == ("overlap", "large")
    assert outcome(large, sound, budget=D(0))["next"] == ("budget",)


def test_caution_leaves_out_what_may_save_nothing():
    doubtful = saving("doubtful", finding(ROAD, rate("A", 270, band=(200, 340))), investment=1)
    assert doubtful.finding.saving.p10 < 0
    assert outcome(doubtful, cautious=True) == {"doubtful": ("cautious",)}
    assert outcome(doubtful, budget=D(0)) == {"doubtful": ("budget",)}


@pytest.mark.parametrize("exchange", [D("0.1"), D(1), D(10)])
@pytest.mark.parametrize(("price", "is_taken"), [(35_000, True), (45_000, False)])
def test_a_saving_on_two_shared_lines_must_pay_for_what_it_loses_on_both(exchange, price, is_taken):
    """After a fifth of each line has gone, 25 off each rate saves 40,000 where it would have saved 50,000."""
    less = saving("less", exact(quantity, "A", 800, quantity("B", 800, band=(800, 800))), APPROVED, rate=exchange)
    cheaper = saving("cheaper", exact(rate, "A", 275, rate("B", 275, band=(275, 275)), cost(price)), rate=exchange)
    assert outcome(less, cheaper)["cheaper"] == (5000 * exchange if is_taken else ("overlap", "less"))


@pytest.mark.parametrize(("price", "is_taken"), [(13_000, True), (17_000, False)])
def test_what_earlier_savings_lose_to_each_other_is_not_charged_to_a_later_one(price, is_taken):
    """Half of the quantity is left at half of the rate, so a further fifth saves 15,000."""
    earlier = exact(quantity, "A", 500), exact(rate, "A", 150)
    last = saving("last", measure("last", 800, cost(price), line="A"))
    found = outcome(*(saving(each.kind, each, APPROVED) for each in earlier), last)
    assert found["last"] == (2000 if is_taken else ("overlap", "quantity", "rate"))


@pytest.mark.parametrize(("price", "is_taken"), [(25_000, True), (35_000, False)])
def test_a_loss_to_stacking_is_weighed_at_the_expected_amount(price, is_taken):
    less = saving("less", exact(quantity, "A", 500), APPROVED)
    wide = saving("wide", finding(ROAD, rate("A", 240, band=(210, 270)), cost(price)))
    assert (outcome(less, wide)["wide"] != ("overlap", "less")) == is_taken


def test_caution_takes_no_saving_that_may_not_pay_after_the_others():
    less = saving("less", exact(quantity, "A", 100), APPROVED)
    wide = saving("wide", finding(ROAD, rate("A", 240, band=(230, 250)), cost(20_000)))
    assert outcome(less, wide, cautious=True)["wide"] == ("overlap", "less")


@pytest.mark.parametrize("left", [500, 50])
def test_caution_weighs_a_loss_to_stacking_at_the_cautious_amount(left):
    less = saving("less", exact(quantity, "A", left), APPROVED)
    wide = saving("wide", finding(ROAD, rate("A", 240, band=(190, 290))))
    assert wide.finding.saving.p10 < wide.finding.saving.mean / 2
    assert float(outcome(less, wide, cautious=True)["wide"]) == pytest.approx(60 * left, rel=0.02)


def test_savings_compete_for_the_budget_in_one_currency():
    euros = saving("euros", exact(rate, "A", 281), investment=1000, project="abroad", rate=D(10))
    kroner = saving("kroner", exact(rate, "A", 200), investment=10_000, project="home")
    assert outcome(euros, kroner, budget=D(10_000)) == {"euros": 190_000, "kroner": ("budget",)}


def test_many_alternatives_on_a_line_are_still_weighed_exactly():
    rates = [saving(f"rate {n}", exact(rate, "A", 299 - n)) for n in range(15)]
    quantities = [saving(f"quantity {n}", exact(quantity, "A", 990 - 10 * n)) for n in range(15)]
    chosen = choose(rates + quantities, Limits())
    assert (sum(each.value for each in chosen.counted), chosen.gap) == (300_000 - 850 * 285, 0)


def test_an_investment_budget_and_caution_change_the_choice():
    bold = finding(ROAD, quantity("C", 70_000, band=(42_000, 98_000)), added("add_cost", 1000))
    safe = finding(ROAD, quantity("D", 200, band=(190, 210)), added("add_cost", 1000))

    def taken(**limits):
        return {
            each.id for each in choose([Saving(bold, VALIDATED), Saving(safe, VALIDATED)], Limits(**limits)).counted
        }

    assert (taken(), taken(budget=D(1500)), taken(budget=D(1500), cautious=True)) == (
        {bold.id, safe.id},
        {bold.id},
        {safe.id},
    )


def test_more_savings_on_a_line_than_can_be_weighed_still_stack_and_the_gap_says_so():
    chosen = choose([Saving(measure(f"m{n}", 90_000), VALIDATED) for n in range(14)], Limits())
    assert float(sum(each.value for each in chosen.counted)) == pytest.approx(1_359_033 * (1 - 0.9**14), abs=2)
    assert chosen.gap == pytest.approx(0.2 / (0.2 + 1 - 0.9**12), abs=0.001)


def test_the_smallest_savings_are_the_ones_that_wait_for_a_further_round():
    found = [saving(f"m{n}", measure(f"m{n}", 99_000 - 1000 * n), investment=1) for n in range(13)]
    assert outcome(*found, budget=D(12))["m0"] == ("budget",)


@given(st.lists(st.tuples(st.integers(5, 30), st.integers(1, 25)), min_size=2, max_size=5), st.integers(0, 60))
def test_the_choice_under_a_budget_is_the_best_of_all_sets(options, budget):
    """Each measure takes a percentage off one meter, and costs some tens of thousands."""
    found = [measure(f"m{n}", 1000 * (100 - cut), cost(price * 10_000)) for n, (cut, price) in enumerate(options)]
    sound = [option for option, each in zip(options, found, strict=True) if each.passed]

    def worth(group):
        left = 1
        for cut, _ in group:
            left *= 1 - cut / 100
        return 1_359_032.63 * (1 - left) - 10_000 * sum(price for _, price in group)

    groups = (group for size in range(len(sound) + 1) for group in combinations(sound, size))
    best = max(worth(group) for group in groups if sum(price for _, price in group) <= budget)
    chosen = choose([Saving(each, VALIDATED) for each in found if each.passed], Limits(D(budget * 10_000)))
    assert (float(sum(each.value for each in chosen.counted)), chosen.gap) == (pytest.approx(best, abs=1), 0)


def test_a_delivered_saving_is_taken_whatever_the_budget_and_its_investment_is_converted():
    plant = Addition(action="add_cost", description=Text(en="Plant"), figure=figure(600_000))
    yearly = Addition(action="add_saving", description=Text(en="Upkeep"), figure=figure(90_000), timing="annual")
    found = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), plant, yearly, title="Machine")
    planned = Saving(found, APPROVED, rate=D(10))
    done = replace(planned, finding=found.model_copy(update={"delivered": found.saving.mean}))
    assert planned.investment == 600_000
    assert [len(choose([each], Limits(budget=D(0))).counted) for each in (planned, done)] == [0, 1]
