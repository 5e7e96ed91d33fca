"""Rows that look like lines, but only state again what other lines add up to."""

from collections.abc import Container
from decimal import Decimal
from itertools import takewhile

from portfolio_optimiser._schedules.labels import Entry
from portfolio_optimiser._schedules.tally import ZERO, Run, Tally, agrees, stands_apart, total_of

MOST_ROWS = 100
MOST_SUMS = 5
_SUMS = ("total", "vat", "gross")


def restated(entries: list[Entry], start: int, tally: Tally, sums: Container[Decimal]) -> list[Entry]:
    """The rows from `start` on that each repeat a section, and together equal the lines above.

    A summary may add rows of its own, such as a provisional sum. Those are not among them.
    """
    stretch = takewhile(lambda entry: entry.kind == "words" or entry.is_lump, entries[start : start + MOST_ROWS])
    rows = [e for e in stretch if e.amount and e.in_total and (e.amount in sums or tally.has_section(e.amount))]
    run = tally.matching(total_of(rows)) if len(rows) > 1 else None
    return rows if run and run.lines > len(rows) else []


def summary_on_top(entries: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The rows of an opening summary that equal the lines below it, and its sums. Mark-ups may stand among those."""
    stretch = list(takewhile(lambda entry: entry.kind == "words" or entry.is_lump, entries[:MOST_ROWS]))
    foot = list(takewhile(lambda entry: entry.kind in _SUMS or entry.is_lump, entries[len(stretch) : MOST_ROWS]))
    rows = [entry for entry in stretch if entry.amount]
    ends = [at for at, entry in enumerate(foot, 1) if entry.kind in _SUMS]
    for end in reversed(ends[:MOST_SUMS]) if len(rows) > 1 else ():
        below = entries[len(stretch) + end :]
        lines = [entry for entry in below if entry.kind in ("line", "bare") and entry.amount and entry.in_total]
        stated = {entry.amount for entry in below if entry.kind == "total"}
        repeats = [row for row in rows if row.amount in stated]
        # Where no row repeats a later sum, this may be a first section that happens to be half of the whole.
        for chosen in (repeats, rows if len(stated) < 2 else []):
            if 1 < len(chosen) < len(lines) and agrees(total_of(chosen), total_of(lines), len(lines)):
                return chosen, [entry for entry in foot[:end] if entry.kind in _SUMS]
    return [], []


def sums_up(entry: Entry, tally: Tally) -> bool:
    """Whether what looks like a line is really the sum of the lines above it."""
    amount, whole = entry.amount or ZERO, tally.all
    if abs(amount - whole.amount) < 1 and agrees(amount, whole.amount, whole.lines) and _is_no_accident(whole):
        return True
    if not amount or (entry.kind == "line" and not entry.is_sum_worded):
        return False
    if not (run := tally.matching(amount)) or run.lines < 2:
        return False
    return _is_no_accident(run) or (stands_apart(entry, run) and not (entry.code and entry.price))


def _is_no_accident(run: Run) -> bool:
    """The more lines, and the more digits their sum has before its zeros, the less likely is a chance match."""
    return run.lines > 1 and run.lines + len(run.amount.normalize().as_tuple().digits) > 4
