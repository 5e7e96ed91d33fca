"""Headings that carry the sum of the lines below them."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from portfolio_optimiser._schedules.cells import ONE
from portfolio_optimiser._schedules.labels import Entry
from portfolio_optimiser._schedules.tally import ZERO, Tally, stands_apart

MOST_CHILDREN = 5_000


class Opening(NamedTuple):
    entry: Entry
    is_sure: bool
    """More than arithmetic shows that it is a sum."""
    counted: Decimal | None = None
    """What its lines add up to, where that is something else."""


def opening_sums(entries: list[Entry]) -> Iterator[Opening]:
    """Found from the bottom, so that they can nest. Each is marked as a sum."""
    first_line = next((entry.row for entry in entries if entry.kind in ("line", "bare")), 0)
    pairs = pairwise(entry for entry in entries if entry.kind != "words")
    if not any(_could_open(entry, below, first_line) for entry, below in pairs):
        return
    tally = Tally()
    below: Entry | None = None
    for index, entry in reversed(list(enumerate(entries))):
        if below and _could_open(entry, below, first_line):
            opening = _matched(entry, below, tally)
            if not opening and entry.kind == "bare" and _is_above(entry, below) and below.amount:
                opening = Opening(entry, True, _children(entry, entries[index + 1 : index + MOST_CHILDREN]))
            if opening:
                entry.kind = "sum"
                yield opening
        if entry.kind in ("line", "bare"):
            if entry.kind == "bare" or (below and _ends_group(entry, below)):
                tally.mark()
            tally.all.add(entry)
        if entry.kind != "line":
            tally.mark()
        below = entry if entry.kind != "words" else below


def _ends_group(entry: Entry, below: Entry) -> bool:
    """The section changes, or the codes go up a level, as from 1.1.2 to 1.2."""
    return (entry.section != below.section and bool(entry.section)) or len(entry.code) > len(below.code) > 0


def _could_open(entry: Entry, below: Entry, first_line: int) -> bool:
    if entry.kind == "line":  # A chapter may be written as one lump sum, with its parts below.
        if entry.quantity is not None and entry.quantity != ONE:
            return len(below.code) > len(entry.code) + 1 and bool(entry.amount) and _is_above(entry, below)
        return bool(entry.amount) and _is_parent(entry.code, below.code)
    return bool(entry.amount) and (entry.kind == "bare" or (entry.kind == "total" and entry.row < first_line))


def _matched(entry: Entry, below: Entry, tally: Tally) -> Opening | None:
    if not (entry.code or entry.description or entry.section) or below.kind in ("total", "vat"):
        return None
    is_sure = entry.kind == "total" or not entry.description or (entry.kind == "bare" and _is_above(entry, below))
    is_likely = is_sure or _is_parent(entry.code, below.code)
    run = tally.matching(entry.amount or ZERO) if is_likely or stands_apart(entry, tally.all) else None
    if run and run.lines == 1 and entry.kind == "line" and entry.quantity:
        is_chapter = entry.quantity == 1 and _is_above(entry, below)
        return Opening(entry, is_sure) if is_chapter else None  # 1.1 and 1.10 may be two like items.
    return Opening(entry, is_sure) if run and (is_likely or stands_apart(entry, run)) else None


def _children(parent: Entry, following: list[Entry]) -> Decimal:
    lines = (entry for entry in following if entry.kind in ("line", "bare") and _is_above(parent, entry))
    return sum((line.amount or ZERO for line in lines), ZERO)


def _is_above(entry: Entry, below: Entry) -> bool:
    """1 is above 1.2 for certain, and above 12 only perhaps."""
    return _is_parent(entry.code, below.code) and below.code[len(_stem(entry.code)) :][:1] in ".-"


def _is_parent(code: str, child: str) -> bool:
    stem = _stem(code)
    return bool(stem) and child != code and child != stem and child.startswith(stem)


def _stem(code: str) -> str:
    stem = code.rstrip(".")
    while stem.endswith((".0", ".00")):
        stem = stem.rpartition(".")[0]
    return stem
