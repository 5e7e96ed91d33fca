"""Stages `feasibility` and `uncertainty`: is the saving possible, and likely enough?"""

from collections.abc import Iterator
from decimal import Decimal

from portfolio_optimiser._domain.finding import Problem, Range, Valuation
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import Addition, Category, Proposal, Removal
from portfolio_optimiser._domain.text import money, percent
from portfolio_optimiser._gate.baseline import describe
from portfolio_optimiser._gate.case import Case, refuse
from portfolio_optimiser._valuation import stated_value


def cap_for(proposal: Proposal, category: Category, policy: Policy) -> Decimal:
    """A model cannot pick a looser cap by naming a kind."""
    by_category = policy.caps.get(category, policy.cap)
    return by_category if proposal.origin == "model" else policy.caps.get(proposal.kind, by_category)


def cuts(proposal: Proposal, case: Case, *, assumed_only: bool) -> dict[str, Decimal]:
    """The share taken off each line, or off the part of it that is substituted.

    It is held line by line, so that a token cut on a large line cannot make room for a deep cut on a small one.
    """
    left: dict[str, Decimal] = {}
    for change in proposal.changes:
        if isinstance(change, Addition | Removal) or (assumed_only and change.figure.basis != "assumption"):
            continue
        before = stated_value(case.schedule.by_id[change.line], change.action)
        if change.figure.value < before:
            left[change.line] = left.get(change.line, Decimal(1)) * change.figure.value / before
    return {line: 1 - share for line, share in left.items()}


def check(proposal: Proposal, cap: Decimal, valuation: Valuation, saving: Range, case: Case) -> Iterator[Problem]:
    for line, cut in cuts(proposal, case, assumed_only=True).items():
        if cut > cap:
            described = describe(case.schedule.by_id[line])
            yield refuse("feasibility", "assumed_over_cap", line=described, cut=percent(cut, 1), cap=percent(cap))
    for change in proposal.changes:
        if change.action == "add_saving" and change.figure.basis == "assumption":
            yield refuse("feasibility", "assumed_outside_saving", amount=money(change.figure.value), cap=percent(cap))
    if (net := min(valuation.nominal, saving.mean)) <= 0:
        yield refuse("feasibility", "no_net_saving", net=money(net))
    elif valuation.nominal > valuation.affected_cost + Decimal("0.01") * len(proposal.changes):  # each is rounded
        affected = money(valuation.affected_cost)
        yield refuse("feasibility", "over_affected_cost", saving=money(valuation.nominal), affected=affected)
    elif valuation.chance < float(floor := case.policy.least_chance):
        yield refuse("uncertainty", "unlikely", chance=percent(valuation.chance), floor=percent(floor))
