"""Stage `requirement`: is the governing requirement declared, and are its limits kept?"""

from collections.abc import Iterator
from decimal import Decimal

from portfolio_optimiser._domain.concept import Citation
from portfolio_optimiser._domain.finding import Problem
from portfolio_optimiser._domain.proposal import Addition, Category, LineChange, NewQuantity, Proposal, Removal
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._domain.units import Unit, unit_of
from portfolio_optimiser._gate.case import Case, refuse, say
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
    limits = [[number for number in passage.in_sentence() if number.bound] for passage in passages.values()]
    for before, after, unit in _alterations(proposal, case):
        yield from _beyond(limits, before, after, unit)


def possible_limits(proposal: Proposal, passages: dict[Citation, Passage], case: Case) -> Iterator[Text]:
    """A limit can be worded in any way, so going past every figure of the governing sentence is never just passed."""
    governing = passages.get(proposal.requirement.citation) if proposal.requirement else None
    if governing is None or proposal.origin == "analyser":
        return
    for before, after, unit in _alterations(proposal, case):
        relevant, size = _about_the_same(governing.in_sentence(), before, unit), after * unit.size
        if relevant and not any(number.bound or number.equals(after, unit) for number in relevant):
            least, most = min(relevant, key=_size), max(relevant, key=_size)
            if size < min(before, _size(least)) or size > max(before, _size(most)):
                stated = _as_written(least if size < before else most)
                yield say("confirm_no_limit", value=after, unit=unit.name, stated=stated)


def _alterations(proposal: Proposal, case: Case) -> Iterator[tuple[Decimal, Decimal, Unit]]:
    for change in proposal.changes:
        if not isinstance(change, Addition) and (line := case.schedule.by_id.get(change.line)):
            yield from _new_values(change, line)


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


def _as_written(number: Measurement) -> str:
    """The first number of a range has no unit of its own."""
    written = number.written.removesuffix(".")
    return f"{written} {number.unit.name}" if number.unit and not written.strip("0123456789.,/ ") else written


def _about_the_same(numbers: list[Measurement], before: Decimal, unit: Unit) -> list[Measurement]:
    alike = (number for number in numbers if number.unit and number.unit.dimension == unit.dimension)
    return [number for number in alike if before / SAME_PROPERTY <= _size(number) <= before * SAME_PROPERTY]


def _beyond(limits: list[list[Measurement]], before: Decimal, after: Decimal, unit: Unit) -> Iterator[Problem]:
    """The first passage with a limit on this property decides. Of several there, one for each case, any may apply."""
    for quoted in limits:
        relevant = _about_the_same(quoted, before, unit)
        least = min((limit for limit in relevant if limit.bound == "minimum"), key=_size, default=None)
        most = max((limit for limit in relevant if limit.bound == "maximum"), key=_size, default=None)
        if least and after * unit.size < _size(least):
            yield refuse("requirement", "below_minimum", value=after, unit=unit.name, limit=_as_written(least))
        if most and after * unit.size > _size(most):
            yield refuse("requirement", "above_maximum", value=after, unit=unit.name, limit=_as_written(most))
        if relevant:
            return
