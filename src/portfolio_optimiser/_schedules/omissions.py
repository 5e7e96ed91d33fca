"""Why a file's own sum may be less than the lines above it."""

from collections.abc import Container
from decimal import Decimal
from itertools import combinations

from portfolio_optimiser._schedules.labels import Entry
from portfolio_optimiser._schedules.tally import agrees, total_of
from portfolio_optimiser._schedules.words import opens_with


def subtracted(stated: Decimal, lines: list[Entry]) -> list[Entry]:
    """The discounts that are written without a minus sign."""
    discounts = [line for line in lines if (line.amount or 0) > 0 and opens_with("discount", line.description)]
    return discounts if agrees(stated, total_of(lines) - 2 * total_of(discounts), len(lines)) else []


def left_out(stated: Decimal, lines: list[Entry], sums: Container[Decimal]) -> list[Entry]:
    """The one or two kinds of line that the sum passes over."""
    total = total_of(lines)
    kinds = [
        [line for line in lines if line.role == "alternative"],
        [line for line in lines if line.role == "provisional"],
        [line for line in lines if line.role == "normal" and line.is_computed],
        [line for line in lines if line.role == "normal" and line.kind == "bare" and line.amount in sums],
    ]
    for size in (1, 2):
        for chosen in combinations(filter(None, kinds), size):
            out = list({line.row: line for kind in chosen for line in kind}.values())
            if len(out) < len(lines) and agrees(stated, total - total_of(out), len(lines)):
                return out
    return []
