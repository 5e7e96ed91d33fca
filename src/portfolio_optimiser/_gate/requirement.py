"""Stage `requirement`: is the governing requirement declared, and are its limits kept?"""

from collections.abc import Iterator
from decimal import Decimal

from portfolio_optimiser._domain.concept import Citation
from portfolio_optimiser._domain.finding import Problem
from portfolio_optimiser._domain.proposal import Addition, Category, LineChange, NewQuantity, Proposal, Removal
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.units import Unit, unit_of
from portfolio_optimiser._gate.case import Case, refuse
from portfolio_optimiser._gate.grounding import Passage
from portfolio_optimiser._gate.measurements import Measurement, measurements

SAME_PROPERTY = 10
"""A limit more than this many times off today's value is about something else: a depth, say, and not a length."""


def check(proposal: Proposal, category: Category, passages: dict[Citation, Passage], case: Case) -> Iterator[Problem]:
    undeclared = proposal.requirement is None and not proposal.found_no_requirement
    if proposal.origin == "model" and category in ("design", "scope") and undeclared:
        yield refuse("requirement", "requirement_undeclared", category=category)
    if proposal.origin == "analyser":
        return  # its clause was looked up for the reader, and is no limit that it quotes
    limits = [passage.limits() for passage in passages.values()]
    for change in proposal.changes:
        if not isinstance(change, Addition) and (line := case.schedule.by_id.get(change.line)):
            for before, after, unit in _new_values(change, line):
                yield from _beyond(limits, before, after, unit)


def _new_values(change: LineChange, line: Line) -> Iterator[tuple[Decimal, Decimal, Unit]]:
    """Each measurement that the change alters: today's size in base units, and the new value with its unit."""
    if isinstance(change, Removal):
        return
    if ratio := change.figure.ratio:
        before, after = unit_of(ratio.before.unit), unit_of(ratio.after.unit)
        if before and after:
            yield ratio.before.value * before.size, ratio.after.value, after
    elif isinstance(change, NewQuantity):
        if line.quantity and (unit := unit_of(line.unit)):
            yield line.quantity * unit.size, change.figure.value, unit
    elif change.action == "substitute":
        for old, new in zip(measurements(line.description), measurements(change.description), strict=False):
            if old.unit and new.unit and old.unit.dimension == new.unit.dimension and _size(old) != _size(new):
                yield _size(old), new.value, new.unit


def _size(number: Measurement) -> Decimal:
    return number.value * (number.unit.size if number.unit else 1)


def _beyond(limits: list[list[Measurement]], before: Decimal, after: Decimal, unit: Unit) -> Iterator[Problem]:
    """The first passage with a limit on this property decides. Of several there, one for each case, any may apply."""
    for quoted in limits:
        relevant = [
            limit
            for limit in quoted
            if limit.unit
            and limit.unit.dimension == unit.dimension
            and before / SAME_PROPERTY <= _size(limit) <= before * SAME_PROPERTY
        ]
        least = min((limit for limit in relevant if limit.bound == "minimum"), key=_size, default=None)
        most = max((limit for limit in relevant if limit.bound == "maximum"), key=_size, default=None)
        if least and after * unit.size < _size(least):
            yield refuse("requirement", "below_minimum", value=after, unit=unit.name, limit=least.written)
        if most and after * unit.size > _size(most):
            yield refuse("requirement", "above_maximum", value=after, unit=unit.name, limit=most.written)
        if relevant:
            return
