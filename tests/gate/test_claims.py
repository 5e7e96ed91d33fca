from decimal import Decimal as D

import pytest

from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import Claim
from portfolio_optimiser._domain.schedule import Line, Schedule
from portfolio_optimiser._gate import check_claim
from tests.proposals import case, rules
from tests.samples import schedule

BUILDING = schedule("E01  Lighting  300000 kWh  1.00")
LIGHTING = {"code": "E01", "quantity": 300_000, "unit_cost": 1}


def judge(saving=30_000, items=(LIGHTING,), on=BUILDING, concepts=None, policy=None, **fields):
    claim = Claim(measure="LED retrofit", affected_items=items, claimed_saving=saving, **fields)
    return check_claim(claim, case(on, concepts, policy=policy or Policy()))


def band(low, high, name="E01"):
    return {name: (D(str(low)), D(str(high)))}


def test_a_claim_under_the_cap_validates_with_exact_percentiles():
    ruling = judge(30_000, assumptions=band(0.70, 1.40))
    assert (ruling.status, ruling.problems) == ("validated", ())
    assert dict(ruling.feasible) == {"nominal": 90_000, "p10": 69_300, "p50": 94_500, "p90": 119_700}


def test_an_optimistic_band_cannot_lift_a_claim_over_the_cap():
    ruling = judge(100_000, assumptions=band(0.70, 1.40))
    assert (ruling.status, rules(ruling)) == ("rejected", [("feasibility", "claim_over_cap")])
    assert (
        "100,000 is above the cap of 90,000, which is 30% of the affected cost of 300,000" in ruling.problems[0].message
    )


def test_the_cap_itself_passes_and_follows_the_policy():
    assert judge(90_000).status == judge(1).status == "validated"
    assert judge(90_000, policy=Policy(cap=D("0.2"))).feasible.p90 == 60_000


@pytest.mark.parametrize("saving", [0, -5])
def test_a_claim_must_save_something(saving):
    assert rules(judge(saving)) == [("feasibility", "no_net_saving")]


@pytest.mark.parametrize(
    ("low", "high", "rule"),
    [
        (1.8, 2.2, "band_misses"),
        (0.5, 0.9, "band_misses"),
        (1.4, 0.7, "band_misses"),
        (-0.1, 1, "band_misses"),
        (0.4, 1.41, "band_too_wide"),
    ],
)
def test_a_band_must_enclose_the_unit_cost_and_be_narrow(low, high, rule):
    assert rules(judge(assumptions=band(low, high))) == [("shape", rule)]


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 2), (1, 1)])
def test_a_band_may_end_on_the_unit_cost(low, high):
    assert judge(assumptions=band(low, high)).status == "validated"


def test_a_band_belongs_to_one_listed_item():
    assert rules(judge(assumptions=band(0.9, 1.1, "E02"))) == [("shape", "band_without_item")]
    assert rules(judge(assumptions=band(0.9, 1.1) | band(0.8, 1.2, "L1"))) == [("shape", "listed_twice")]


def test_an_invented_line_is_refused_with_real_codes_named():
    ruling = judge(items=[{"code": "X99", "quantity": 1_000_000, "unit_cost": 10}], assumptions=band(9, 11, "X99"))
    assert (rules(ruling), ruling.feasible) == ([("baseline", "unknown_line")], None)
    assert ruling.problems[0].choices == ("L1 E01 Lighting (300,000 kWh)",)


def test_a_refusal_stays_short_on_fifty_thousand_lines():
    lines = tuple(Line(f"L{n}", f"E{n:05}", "A long description " * 20, amount=D(1)) for n in range(50_000))
    (problem,) = judge(items=[{"code": "E4999x"}], on=Schedule(lines)).problems
    assert len(problem.choices) == 10
    assert "E4999" in problem.message
    assert len(problem.message) < 1000


def test_ten_times_the_quantity_is_refused_with_the_true_one():
    ruling = judge(items=[LIGHTING | {"quantity": 3_000_000}])
    assert rules(ruling) == [("baseline", "wrong_quantity")]
    assert "given as 3000000, but the schedule has 300000" in ruling.problems[0].message


def test_within_half_a_percent_the_schedules_own_values_are_used():
    assert judge(items=[LIGHTING | {"quantity": 301_500, "unit_cost": "0.995"}]).feasible.nominal == 90_000
    assert rules(judge(items=[LIGHTING | {"unit_cost": "1.0051"}])) == [("baseline", "wrong_unit_cost")]


def test_a_lump_sum_may_be_restated_as_one_at_its_amount():
    on = Schedule((Line("L1", "E01", amount=D(300_000)),))
    assert judge(items=[{"code": "E01", "quantity": 1, "unit_cost": 300_000}], on=on).status == "validated"


def test_a_repeated_code_needs_something_that_singles_out_its_line():
    on = schedule("E01  300000 kWh  1.00", "E01  500000 kWh  1.00")
    assert rules(judge(items=[{"code": "E01"}], on=on)) == [("baseline", "repeated_code")]
    assert judge(items=[LIGHTING], on=on).feasible.nominal == 90_000
    assert judge(items=[{"id": "L2"}], on=on).feasible.nominal == 150_000
    assert judge(items=[{"id": "L1"}, {"id": "L2", "code": "E01"}], on=on).feasible.p50 == 240_000
    assert rules(judge(items=[{"id": "L2", "code": "E07"}], on=on)) == [("baseline", "unknown_line")]


def test_listing_a_line_twice_does_not_double_the_cap():
    assert rules(judge(150_000, items=[LIGHTING, {"id": "L1"}])) == [("shape", "listed_twice")]


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"items": []}, "item_count"),
        ({"items": [LIGHTING] * 501}, "item_count"),
        ({"items": [{"quantity": 1}]}, "unnamed_item"),
        ({"saving": D("1e400")}, "out_of_range"),
        ({"items": [LIGHTING | {"unit_cost": D("1e-400")}]}, "out_of_range"),
        ({"assumptions": band(1, "1e400")}, "out_of_range"),
    ],
)
def test_a_malformed_claim_is_refused_at_shape(fields, rule):
    assert rules(judge(**fields)) == [("shape", rule)]


def test_a_claim_gets_all_its_problems_at_once():
    cited = [{"concept": "led", "quote": "saves everything"}, {"concept": "led", "quote": "LED lamps"}]
    wrong = {"items": [LIGHTING | {"quantity": 1}], "assumptions": band(2, 3), "citations": cited}
    ruling = judge(100_000, concepts={"led": "LED lamps use less."}, **wrong)
    assert [problem.stage for problem in ruling.problems] == ["shape", "baseline", "grounding", "feasibility"]
