import json
from decimal import Decimal as D

import pytest

from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._valuation import value
from portfolio_optimiser._valuation.life_cycle import Flow, bought, payback_year, present_value, times, yearly
from tests.proposals import added, quantity
from tests.samples import schedule


def example(data, name):
    return json.loads((data / "life-cycle" / name).read_text(), parse_float=D)


def test_the_nist_heat_pump_comparison_is_reproduced_from_changes(data):
    case = example(data, "blcc_heat_pump.json")
    base, alt, published = case["inputs"]["base"], case["inputs"]["alt"], case["published"]
    policy = Policy(discount_rate=case["real_discount_rate"], study_period=case["years"])
    # The report gives energy as a present value only, so its levelised price stands in for the missing escalation.
    price = published["base"]["energy"] / present_value(yearly(1, 15), policy.discount_rate) / base["kwh"]
    changes = [
        quantity("L1", alt["kwh"]),
        added("add_cost", alt["initial"], residual=alt["residual_year_15"]),
        added("add_saving", base["initial"], residual=base["residual_year_15"]),
        added("add_saving", base["replacement"]["amount"], year=base["replacement"]["year"]),
        added("add_cost", alt["annual_om"] - base["annual_om"], timing="annual"),
        added("add_cost", alt["one_off_om"]["amount"], year=alt["one_off_om"]["year"], operating=True),
        added("add_saving", base["one_off_om"]["amount"], year=base["one_off_om"]["year"], operating=True),
    ]
    valuation, _ = value(changes, schedule(f"E01  {base['kwh']} kWh  {price}/year"), policy)
    assert abs(valuation.nominal - published["net_savings"]) <= case["tolerance_usd"]
    assert valuation.savings_to_investment == published["sir"]
    assert valuation.payback_year == published["simple_payback_year"]
    assert valuation.discounted_payback_year == published["discounted_payback_year"]


def test_the_nist_lighting_present_values_are_reproduced(data):
    case = example(data, "blcc_lighting.json")
    energy = [rate / 100 for rate in case["energy_escalation_pct"]]
    other = [case["other_escalation_pct"] / 100]
    old, new = case["inputs"]["existing"], case["inputs"]["retrofit"]
    left = -new["financed_cost_not_in_lcc"] * new["residual_fraction_escalated"]
    flows = {
        ("existing", "energy"): times(yearly(1, 15, energy), old["kwh"] * case["price_per_kwh"]),
        ("existing", "demand"): times(yearly(1, 15, energy), old["demand_charge"]),
        ("existing", "om"): times(yearly(*old["om_years"], other), old["om"]),
        ("retrofit", "energy"): times(yearly(1, 15, energy), new["kwh"] * case["price_per_kwh"]),
        ("retrofit", "demand"): times(yearly(1, 15, energy), new["demand_charge"]),
        ("retrofit", "om"): times(yearly(*new["om_years"], other), new["om"]),
        ("retrofit", "contract"): times(yearly(*new["contract_years"]), new["contract_payment_unescalated"]),
        ("retrofit", "residual"): times(yearly(15, 15, other), left),
    }
    for (side, name), amounts in flows.items():
        published = D(case["published_present_values"][side][name])
        ours = present_value(amounts, case["nominal_discount_rate"])
        assert ours == pytest.approx(published, rel=case["tolerance_relative"]), (side, name)


def test_the_last_rate_of_escalation_carries_on():
    assert yearly(2, 3, [D("0.1"), D("0.5")]) == {2: D("1.65"), 3: D("2.475")}


@pytest.mark.parametrize(
    ("year", "life", "residual", "horizon", "amounts"),
    [
        (0, None, None, 20, {0: 1}),
        (0, 10, None, 20, {0: 1, 10: 1}),
        (0, 8, None, 20, {0: 1, 8: 1, 16: 1, 20: D("-0.5")}),
        (0, 40, None, 20, {0: 1, 20: D("-0.5")}),
        (5, 10, D("0.2"), 20, {5: 1, 15: 1, 20: D("-0.2")}),
        (0, 40, D(0), 20, {0: 1}),
        (20, 10, None, 20, {20: 0}),
    ],
)
def test_equipment_is_replaced_and_its_unused_life_is_credited(year, life, residual, horizon, amounts):
    assert bought(year, life, residual, horizon) == amounts


def test_payback_is_the_first_year_that_covers_the_outlay():
    flows = [Flow({0: D(-300)}, capital=True), Flow(times(yearly(1, 4), D(100)), capital=False)]
    assert (payback_year(flows), payback_year(flows, D("0.1")), payback_year(flows, D("0.2"))) == (3, 4, None)
    assert payback_year(flows[1:]) is None
