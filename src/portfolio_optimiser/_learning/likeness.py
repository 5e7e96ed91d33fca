"""How alike two findings are."""

import re
from collections.abc import Collection

from portfolio_optimiser._domain.verdict import Features

SIMILAR = 0.7
"""Reached by the same kind of change on work in the same chapter, and not without the chapter."""
SAME_CHAPTER = 0.6

_CHAPTER = re.compile(r"[^\W_]*")


def chapter(code: str) -> str:
    found = _CHAPTER.match(code)
    return found[0] if found and found[0] else code


def code_likeness(codes: Collection[str], others: Collection[str]) -> float:
    if not set(codes).isdisjoint(others):
        return 1.0
    return 0.0 if set(map(chapter, codes)).isdisjoint(map(chapter, others)) else SAME_CHAPTER


def likeness(one: Features, other: Features) -> float:
    """From 0 to 1. A measure names the work as well as a code does."""
    if one.kind != other.kind:
        return 0.0
    same_work = one.kind.startswith("measure:") or not set(one.line_keys).isdisjoint(other.line_keys)
    work = 1.0 if same_work else code_likeness(one.codes, other.codes)
    small, large = sorted((abs(one.affected_cost), abs(other.affected_cost)))
    size = float(small / large) ** 0.5 if large else 1.0
    return 0.4 + 0.1 * (one.actions == other.actions) + 0.35 * work + 0.15 * size
