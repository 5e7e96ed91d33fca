"""Stage `baseline`: is every line really in the schedule?"""

from collections.abc import Iterator, Sequence

from portfolio_optimiser._domain.finding import Problem
from portfolio_optimiser._domain.proposal import Addition, NewQuantity, Proposal
from portfolio_optimiser._domain.schedule import Line, Schedule
from portfolio_optimiser._domain.text import shorten, write_number
from portfolio_optimiser._gate.case import MOST_CHOICES, Case, refuse


def describe(line: Line) -> str:
    measured = "" if line.quantity is None else f" ({write_number(line.quantity, 'en')} {line.unit}".rstrip() + ")"
    return f"{line.id} {shorten(line.label, 55)}{measured}"


def single_out(name: str, candidates: Sequence[Line], case: Case) -> Line | Problem:
    """The one line that a name means, if it can be changed."""
    allowed = [line for line in candidates if case.scope.holds_line(line)]
    if not allowed:
        in_scope = Schedule(tuple(line for line in case.schedule.lines if case.scope.holds_line(line)))
        nearest = map(describe, in_scope.nearest(name, MOST_CHOICES))
        if candidates:
            return refuse("baseline", "line_out_of_scope", nearest, name=name)
        return refuse("baseline", "unknown_line", nearest, name=name.strip("“”")).model_copy(update={"line": name})
    if len(allowed) > 1:
        return refuse("baseline", "repeated_code", map(describe, allowed), name=name, count=len(allowed))
    line = allowed[0]
    if line.amount is None or not line.in_total:
        return refuse("baseline", "line_not_counted", line=describe(line))
    return line


def resolve(proposal: Proposal, case: Case) -> tuple[Proposal, list[Problem]]:
    """The proposal with each line named by its id, and the problems of those that cannot be."""
    changes, problems = [], []
    for change in proposal.changes:
        if not isinstance(change, Addition):
            found = single_out(change.line, case.schedule.matching(change.line), case)
            if isinstance(found, Problem):
                problems.append(found)
            else:
                change = change.model_copy(update={"line": found.id})
                problems += _unchangeable(found, isinstance(change, NewQuantity))
        changes.append(change)
    return proposal.model_copy(update={"changes": tuple(changes)}), problems


def _unchangeable(line: Line, by_quantity: bool) -> Iterator[Problem]:
    if (line.amount or 0) < 0:
        yield refuse("baseline", "line_is_credit", line=describe(line))
    elif by_quantity and line.quantity is None:
        yield refuse("baseline", "no_quantity", line=describe(line))
