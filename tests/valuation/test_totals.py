import json
from decimal import Decimal as D
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portfolio_optimiser._domain.figure import Spread
from portfolio_optimiser._domain.finding import Range
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._valuation import running_totals, simulate_total
from portfolio_optimiser._valuation.sampling import draw
from tests.proposals import finding, rate
from tests.samples import schedule

ROAD = schedule(*(f"C{n}  1000 m  100" for n in range(6)))
FINDINGS = [finding(ROAD, rate(line.id, 90, band=(80, 100))) for line in ROAD.lines]


def total(correlation, findings=FINDINGS):
    return simulate_total(findings, Policy(driver_correlation=correlation))


@given(st.floats(0, 1), st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=5))
def test_correlation_does_not_move_a_mean(correlation, values):
    spread = Spread.through(*values)
    assert draw(spread, "a", "market", correlation).mean() == pytest.approx(draw(spread, "a").mean(), abs=1e-6)


def test_the_published_correlated_sum_is_reproduced(data):
    case = json.loads((data / "life-cycle" / "correlated_sum.json").read_text())["correlated_sum"]
    (_, ab, ac), (_, _, bc), _ = case["correlation"]
    shares = ab * ac / bc, ab * bc / ac, ac * bc / ab  # of one shared driver, which gives exactly these correlations
    summed = 0
    for name, mean, variance, share in zip("abc", case["means"], case["variances"], shares, strict=True):
        normal = NormalDist(mean, variance**0.5)
        summed += draw(Spread.through(*(normal.inv_cdf((n + 0.5) / 1001) for n in range(1001))), name, "d", share)
    assert summed.mean() == pytest.approx(case["published"]["mean"])
    assert summed.std() == pytest.approx(case["published"]["sd"], rel=0.02)


def test_a_total_is_narrower_than_the_sum_of_percentiles_and_wider_than_independence():
    apart, shared, as_one = (total(D(correlation)).range for correlation in ("0", "0.3", "1"))
    assert apart.mean == shared.mean == as_one.mean == 60_000
    assert sum(each.saving.p10 for each in FINDINGS) == as_one.p10 == 12_000
    assert apart.p10 == pytest.approx(41_700, abs=1200)
    assert shared.p10 == pytest.approx(31_000, abs=1500)


def test_findings_with_different_drivers_are_independent():
    own = [f.model_copy(update={"valuation": f.valuation.model_copy(update={"driver": f.id})}) for f in FINDINGS]
    assert total(1, own).range.p10 == pytest.approx(41_700, abs=1200)


def test_the_total_of_one_finding_is_its_own_range_and_of_none_is_zero():
    assert total(D("0.3"), FINDINGS[:1]).range == FINDINGS[0].saving
    assert total(D("0.3"), []).range == Range()


def test_a_total_gives_percentiles_and_the_chance_of_a_goal():
    outlook = total(D("0.3"), FINDINGS[:1])
    assert (outlook.percentile(0.15), outlook.chance_of(D(15_000))) == (3000, 0.25)


def test_a_finding_with_an_amount_and_no_valuation_counts_as_certain():
    certain = FINDINGS[0].model_copy(update={"valuation": None})
    assert (total(0, [certain]).chance_of(D(10_000)), total(0, [certain]).chance_of(D("10000.01"))) == (1, 0)


def test_running_totals_end_at_the_total():
    running = list(running_totals(FINDINGS, Policy()))
    assert [outlook.mean for outlook in running] == [10_000 * n for n in range(1, 7)]
    assert running[-1].range == total(D("0.3"), FINDINGS[::-1]).range
