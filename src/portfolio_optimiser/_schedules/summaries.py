"""Rows that look like lines, but only state again what the lines above them add up to."""

from collections.abc import Container
from decimal import Decimal
from itertools import takewhile

from portfolio_optimiser._schedules.labels import Entry, is_worded_as_sum
from portfolio_optimiser._schedules.tally import ZERO, Run, Tally, agrees, stands_apart, total_of

MOST_ROWS = 100


def restated(entries: list[Entry], start: int, tally: Tally, sums: Container[Decimal]) -> list[Entry]:
    """The rows from `start` on that each repeat a section, and together equal the lines above.

    A summary may add rows of its own, such as a provisional sum. Those are not among them.
    """
    stretch = takewhile(lambda entry: entry.kind == "words" or entry.is_lump, entries[start : start + MOST_ROWS])
    rows = [e for e in stretch if e.amount and e.in_total and (e.amount in sums or tally.has_section(e.amount))]
    run = tally.matching(total_of(rows)) if len(rows) > 1 else None
    return rows if run and run.lines > len(rows) else []


def sums_up(entry: Entry, tally: Tally) -> bool:
    """Whether a lump sum is really the sum of the lines above it."""
    amount, whole = entry.amount or ZERO, tally.all
    if abs(amount - whole.amount) < 1 and agrees(amount, whole.amount, whole.lines) and _is_no_accident(whole):
        return True
    if not amount or (entry.kind == "line" and not is_worded_as_sum(entry.description)):
        return False
    if not (run := tally.matching(amount)) or run.lines < 2:
        return False
    return _is_no_accident(run) or (stands_apart(entry, run) and not (entry.code and entry.price))


def _is_no_accident(run: Run) -> bool:
    """The more lines, and the more digits their sum has before its zeros, the less likely is a chance match."""
    return run.lines > 1 and run.lines + len(run.amount.normalize().as_tuple().digits) > 4
