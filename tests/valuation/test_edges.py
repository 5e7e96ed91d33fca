from dataclasses import replace
from decimal import Decimal as D

import pytest

from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._valuation import baseline_value, cost_groups, value
from portfolio_optimiser._valuation.life_cycle import Flow, bought, savings_to_investment
from tests.proposals import added, quantity, rate
from tests.samples import schedule

FLAT = Policy(discount_rate=0, study_period=10)
POWER = schedule("E  1000 kWh  1/year", "W  100 m  100")


def test_the_baseline_escalates_annual_lines_and_an_empty_line_adds_nothing():
    policy = Policy(discount_rate=0, study_period=2, escalation=(D("0.1"),))
    assert baseline_value(schedule("E  100 kWh  1/year", "Z  0 m  5").lines, policy) == 231


def test_a_group_is_named_for_its_costliest_line_and_an_uncoded_line_for_itself():
    lines = schedule(
        "1.1  Zinc  0 m  5", "1.2  Bolts  1 m  0.5", "2.1  A  1 m  9", "3.1  B  1 m  8", "4.1  Rig  1 m  7"
    ).lines
    groups = cost_groups([*lines[:4], replace(lines[4], code="")])
    assert [name for name, _ in groups] == ["2 A", "3 B", "Rig", "1 Bolts (+1)"]


def test_what_is_bought_at_or_after_the_horizon_is_bought_once_and_credited_in_full():
    assert (bought(5, 1, None, 5), bought(8, 10, None, 5)) == ({5: 0}, {8: 1, 5: -1})


def test_a_small_investment_has_a_ratio():
    assert savings_to_investment([Flow({0: D("-0.5")}, True), Flow({1: D(1)}, False)], D(0)) == 2


def test_redesign_is_an_investment_at_the_start():
    policy = FLAT.model_copy(update={"redesign_share": D("0.2")})
    valuation, _ = value([quantity("L1", 900)], POWER, policy, redesigned=True)
    assert (valuation.investment, valuation.savings_to_investment, valuation.payback_year) == (200, 5, 2)


def test_equipment_is_replaced_in_the_arithmetic_and_in_the_range():
    changes = [quantity("L1", 900, band=(900, 900)), added("add_cost", 100, band=(100, 100), service_life=5)]
    valuation, saving = value(changes, POWER, FLAT)
    assert (valuation.nominal, saving.mean) == (800, 800)


def test_two_added_costs_vary_apart():
    costs = [added("add_cost", amount, band=(0, 2000)) for amount in (1000, 1001)]
    _, saving = value([rate("L2", 50, band=(50, 50)), *costs], POWER, FLAT)
    assert saving.p90 - saving.p10 == pytest.approx(2211, rel=D("0.05"))


def test_an_assumed_outside_saving_is_discounted_as_optimistic():
    assert value([added("add_saving", 1000, "assumption")], POWER, FLAT)[1].mean == 750
