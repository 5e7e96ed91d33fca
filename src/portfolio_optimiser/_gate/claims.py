"""The same stages for a claim: a flat proposal from outside that states its own saving."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

from portfolio_optimiser._domain.base import Number, Record, cents
from portfolio_optimiser._domain.finding import Problem
from portfolio_optimiser._domain.proposal import AffectedItem, Claim
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import money, percent
from portfolio_optimiser._gate.baseline import describe, single_out
from portfolio_optimiser._gate.case import Case, refuse
from portfolio_optimiser._gate.findings import MOST_PROBLEMS
from portfolio_optimiser._gate.grounding import ground
from portfolio_optimiser._gate.shape import MOST_CHANGES, in_range
from portfolio_optimiser._valuation import feasible_range, rate_of

TOLERANCE = Decimal("0.005")
"""How far a restated quantity or unit cost may be from the schedule's."""

Band = tuple[Decimal, Decimal]


class Feasible(Record):
    """The cap on the affected cost, with its percentiles under the claim's bands."""

    nominal: Number
    p10: Number
    p50: Number
    p90: Number


class ClaimRuling(Record):
    status: Literal["validated", "rejected"]
    problems: tuple[Problem, ...]
    feasible: Feasible | None = None
    """None where the claim's lines could not be settled."""


def check_claim(claim: Claim, case: Case) -> ClaimRuling:
    if problems := list(_shape(claim)):
        return _ruling(problems)
    lines, unsettled = _lines(claim, case)
    bands, problems = _bands(claim, lines, case)
    problems += unsettled
    for item in claim.affected_items:
        if len(found := _candidates(item, case)) == 1:
            problems += _misstated(item, found[0])
    problems += [cited for c in claim.citations if isinstance(cited := ground(c, case), Problem)]
    if unsettled:
        return _ruling(problems)
    affected = sum((line.amount or Decimal(0) for line in lines.values()), Decimal(0))
    problems += _too_large(claim.claimed_saving, affected, case.policy.cap)
    spread = feasible_range(lines, bands, case.policy.cap)
    feasible = Feasible(nominal=cents(affected * case.policy.cap), p10=spread.p10, p50=spread.p50, p90=spread.p90)
    return _ruling(problems, feasible)


def _ruling(problems: list[Problem], feasible: Feasible | None = None) -> ClaimRuling:
    listed = tuple(dict.fromkeys(problems))[:MOST_PROBLEMS]
    return ClaimRuling(status="rejected" if problems else "validated", problems=listed, feasible=feasible)


def _shape(claim: Claim) -> Iterator[Problem]:
    if not 0 < len(claim.affected_items) <= MOST_CHANGES:
        yield refuse("shape", "item_count", count=len(claim.affected_items), most=MOST_CHANGES)
    if any(not item.code and not item.id for item in claim.affected_items):
        yield refuse("shape", "unnamed_item")
    restated = [number for item in claim.affected_items for number in (item.quantity, item.unit_cost) if number]
    banded = [number for band in claim.assumptions.values() for number in band]
    for number in (claim.claimed_saving, *restated, *banded):
        if not in_range(number.copy_abs()):
            yield refuse("shape", "out_of_range", found=str(number))


def _candidates(item: AffectedItem, case: Case) -> list[Line]:
    """A restated quantity and unit cost can single out one of the lines that share a code."""
    if item.id:
        return [line for line in [case.schedule.by_id.get(item.id)] if line and item.code in ("", line.code)]
    lines = case.schedule.by_code.get(item.code) or case.schedule.matching(item.code)
    return [line for line in lines if not any(_misstated(item, line))] or lines


def _lines(claim: Claim, case: Case) -> tuple[dict[str, Line], list[Problem]]:
    lines: dict[str, Line] = {}
    problems: list[Problem] = []
    for item in claim.affected_items:
        found = single_out(f"{item.id} {item.code}".strip(), _candidates(item, case), case)
        if isinstance(found, Problem):
            problems.append(found)
        elif (key := case.schedule.keys[found.id]) in lines:
            problems.append(refuse("shape", "listed_twice", line=describe(found)))
        else:
            lines[key] = found
        if len(problems) == MOST_PROBLEMS:
            break
    return lines, problems


def _misstated(item: AffectedItem, line: Line) -> Iterator[Problem]:
    quantity = Decimal(1) if line.quantity is None else line.quantity
    for rule, stated, true in (
        ("wrong_quantity", item.quantity, quantity),
        ("wrong_unit_cost", item.unit_cost, rate_of(line)),
    ):
        if stated is not None and abs(stated - true) > abs(true) * TOLERANCE:
            yield refuse("baseline", rule, line=f"{line.id} {line.label}", stated=f"{stated:f}", true=f"{true:f}")


def _bands(claim: Claim, lines: dict[str, Line], case: Case) -> tuple[dict[str, Band], list[Problem]]:
    bands: dict[str, Band] = {}
    problems = []
    listed = {name for item in claim.affected_items for name in (item.code, item.id)}
    for name, (low, high) in claim.assumptions.items():
        named = {key: line for key, line in lines.items() if name in (line.id, line.code)}
        if not named and name not in listed:
            problems.append(refuse("shape", "band_without_item", sorted(listed - {""}), name=name))
        for key, line in named.items():
            rate, widest = rate_of(line), case.policy.widest_band
            if key in bands:
                problems.append(refuse("shape", "listed_twice", line=describe(line)))
            elif not 0 <= low <= rate <= high:
                problems.append(refuse("shape", "band_misses", low=low, high=high, value=rate))
            elif high - low > rate * widest:
                problems.append(refuse("shape", "band_too_wide", low=low, high=high, widest=rate * widest))
            elif rate:
                bands[key] = low, high
    return bands, problems


def _too_large(claimed: Decimal, affected: Decimal, cap: Decimal) -> Iterator[Problem]:
    """The cap is on the schedule's own cost: an optimistic band cannot lift it."""
    if claimed <= 0:
        yield refuse("feasibility", "no_net_saving", net=money(claimed))
    elif claimed > affected * cap:
        decimals = 2 if claimed - affected * cap < 1 else 0
        amounts = {"claimed": money(claimed, decimals), "most": money(affected * cap, decimals)}
        yield refuse("feasibility", "claim_over_cap", (), cap=percent(cap), affected=money(affected), **amounts)
