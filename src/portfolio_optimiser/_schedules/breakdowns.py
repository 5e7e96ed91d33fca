"""Tables that give each figure twice, whole and in parts, with nothing but arithmetic to show it.

One row may equal the next few by chance, so the pattern must hold for most of the table.
"""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from portfolio_optimiser._schedules.labels import Entry
from portfolio_optimiser._schedules.tally import ZERO, agrees

MOST_PARTS = 40
ROWS_TRIED_FIRST = 60
LEAST_SHARE = 0.6

Target = Callable[[Entry, Entry], Decimal | None]
"""For a row and the one below it, what the parts would add up to."""


class Group(NamedTuple):
    whole: Entry
    parts: list[Entry]


def build_ups(entries: list[Entry]) -> list[Entry]:
    """The rows of labour and material that make up the price of the item above them."""

    def target(item: Entry, below: Entry) -> Decimal | None:
        if item.kind != "line":
            return None
        return item.amount if below.quantity == item.quantity else item.price

    groups = _pattern(entries, target)
    # Under lump sums alone, the parts are the items and the lump sums are their chapters.
    is_measured = sum(not group.whole.is_lump for group in groups) > 1
    return [part for group in groups for part in group.parts] if is_measured else []


def group_heads(entries: list[Entry]) -> list[Entry]:
    """In a list of plain amounts, those that head a group and hold its sum."""
    groups = _pattern(entries, lambda head, below: head.amount if head.kind == below.kind == "bare" else None)
    return [group.whole for group in groups]


def _pattern(entries: list[Entry], target: Target) -> list[Group]:
    if len(entries) > ROWS_TRIED_FIRST and not _groups(_priced(entries[:ROWS_TRIED_FIRST]), target):
        return []
    rows = _priced(entries)
    groups = _groups(rows, target)
    several = [group for group in groups if len(group.parts) > 1]
    covered = sum(1 + len(group.parts) for group in several)
    lines = sum(row.kind in ("line", "bare") for row in rows)
    return groups if len(several) > 1 and covered >= LEAST_SHARE * lines else []


def _priced(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.amount and entry.in_total]


def _groups(rows: list[Entry], target: Target) -> list[Group]:
    groups = []
    at = 0
    while at < len(rows) - 1:
        wanted = target(rows[at], rows[at + 1])
        parts = _parts(wanted, rows[at + 1 : at + 1 + MOST_PARTS]) if wanted else []
        if parts:
            groups.append(Group(rows[at], parts))
        at += 1 + len(parts)
    return groups


def _parts(wanted: Decimal, below: list[Entry]) -> list[Entry]:
    total = ZERO
    for count, row in enumerate(below, 1):
        if row.kind not in ("line", "bare") or total > wanted:
            break
        total += row.amount or ZERO
        if agrees(wanted, total, count):
            return below[:count]
    return []
