"""The account's totals, its order, and its statement of what was approved."""

from datetime import timedelta

from portfolio_optimiser._account.account import rank
from tests.account.drawing import drawn, ruling, with_amount
from tests.account.samples import OPEN, ROAD, exact, question
from tests.proposals import NOW, quantity, rate, substitute

CHEAPER, LESS_CHEAP = exact(rate, "A", 200), exact(rate, "A", 250)
SWAP, HOPED = exact(substitute, "B", 270), exact(rate, "B", 220, **OPEN)


def test_each_total_has_its_own_findings_alternatives_and_parts():
    totals = drawn([CHEAPER, LESS_CHEAP, SWAP]).totals
    assert (totals.validated.findings, totals.validated.alternatives, totals.conditional.findings) == (2, 1, 0)
    assert {name: part.mean for name, part in totals.validated.by_category.items()} == {
        "price": 100_000,
        "design": 30_000,
    }


def test_the_gap_to_a_goal_is_given_without_and_with_what_is_conditional():
    def outlook(target):
        goal = drawn([CHEAPER, HOPED], goal=target).goal
        return goal.gap, goal.chance, goal.gap_with_conditional, goal.chance_with_conditional

    assert outlook(90_000) == (0, 1, 0, 1)
    assert outlook(150_000) == (50_000, 0, 0, 1)
    assert outlook(200_000) == (100_000, 0, 20_000, 0)


def test_understated_amounts_and_low_rates_are_added_up_apart_from_the_savings():
    short, long = with_amount(ROAD, 30_000), with_amount(ROAD, 400_000)
    asked = [
        question("amount", 270_000, on=short),
        question("amount", 100_000, on=long),
        question("amount", 7, line="L2"),
        question("low-rate", 5000, on=short),
    ]
    totals = drawn(asked).totals
    assert (totals.understated, totals.low_rates, totals.combined.mean) == (270_000, 5000, 0)


def test_what_experts_have_liked_moves_a_finding_up():
    liked = SWAP.model_copy(update={"rank_weight": 4.0})
    assert sorted([CHEAPER, liked], key=rank) == [liked, CHEAPER]


def test_the_statement_adds_up_what_is_approved_and_what_of_that_is_realised():
    unruled = exact(quantity, "C", 90_000)
    said = drawn([CHEAPER, SWAP, unruled], ruling(CHEAPER, day=3), ruling(SWAP, realised=25_000, day=1)).account
    assert (said.approved, said.realised, said.verdicts) == (125_000, 25_000, 2)
    assert said.last_verdict_at == NOW + timedelta(days=3)


def test_what_has_left_a_total_is_listed_largest_first_with_whether_it_was_approved():
    verdicts = ruling(CHEAPER), ruling(LESS_CHEAP), ruling(SWAP, "rejected")
    said = drawn([CHEAPER, LESS_CHEAP, SWAP], *verdicts).account
    assert said.approved == 100_000
    assert [(gone.amount, gone.was_approved) for gone in said.departures] == [(50_000, True), (30_000, False)]


def test_a_conflict_is_shown_beside_the_verdict_in_force_until_someone_rules_again():
    first, second = ruling(CHEAPER, rationale="First"), ruling(CHEAPER, rationale="Second")
    stale = ruling(CHEAPER, "rejected", "Stale", conflict=True)
    (conflict,) = drawn([CHEAPER], first, second, stale).account.conflicts
    assert (conflict.given.rationale, conflict.in_force.rationale) == ("Stale", "Second")
    assert drawn([CHEAPER], first, stale, second).account.conflicts == ()


def test_only_an_approved_saving_is_named_when_the_currency_changes():
    asked = question("duplicate", 5)
    verdicts = ruling(CHEAPER, currency="EUR"), ruling(SWAP, "rejected", currency="EUR"), ruling(asked, currency="EUR")
    said = drawn([CHEAPER, SWAP, asked], *verdicts).account
    assert (said.approved, [(gone.amount, gone.was_approved) for gone in said.departures]) == (0, [(100_000, True)])
