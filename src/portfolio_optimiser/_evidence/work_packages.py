"""The lines that belong to one piece of work, as a light has its pole, foundation, luminaire and wiring."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from portfolio_optimiser._domain.codes import chapter, parent
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._evidence.evidence import Evidence
from portfolio_optimiser._prices import EarlierQuantities, are_alternatives, is_allowance
from portfolio_optimiser._requirements.likeness import Likeness, terms_in

MOST_COMPANIONS = 6
MOST_COMPARED = 600
"""The costliest lines."""
LEAST_JOBS = 6
ENOUGH = 0.44
"""Of the signs below, added up. Earlier bids alone can reach it, and otherwise it takes two or three."""
SAME_OUTLINE = 0.15
SAME_QUANTITY = 0.3
NAMED_BY_THE_STANDARD = 0.1
SHARED_WORDS = 0.25
NO_HISTORY = 0.1
"""Stands in for the earlier bids, where too few of them hold both items."""

_PAYMENT = re.compile(r"pay|oppgjør|avregn|mengdereg", re.IGNORECASE)


def companions(line: Line, evidence: Evidence) -> list[Line]:
    """The lines whose quantities are likely to follow this one's, the likeliest first."""
    if line not in evidence.known_companions:
        evidence.known_companions[line] = _companions(line, evidence) if _measured([line]) else []
    return list(evidence.known_companions[line])


def _companions(line: Line, evidence: Evidence) -> list[Line]:
    if not (others := [other for other in _measured(evidence.lines) if not _same_or_alternative(line, other)]):
        return []
    words = Likeness([line.description, *(other.description for other in others)]).scores([(line.description, 1.0)])
    pay_items, earlier = set(_pay_items(line, evidence)), evidence.prices.earlier_quantities(line)
    scores = {}
    for place, other in enumerate(others, 1):
        together = _move_together(earlier, evidence.prices.earlier_quantities(other))
        near = (parent(line.code) or line.section) and _outline(line) == _outline(other)
        named = {chapter(other.code), other.code, *terms_in(other.description)[:1]} & pay_items
        scores[other] = (
            (NO_HISTORY if together is None else together)
            + SAME_OUTLINE * bool(near)
            + SAME_QUANTITY * (other.quantity == line.quantity and (line.quantity or 0) > 2)
            + NAMED_BY_THE_STANDARD * bool(named)
            + SHARED_WORDS * min(3 * words.get(place, 0) / (words.get(0) or 1), 1)
        )
    return sorted((other for other in others if scores[other] >= ENOUGH), key=lambda x: -scores[x])[:MOST_COMPANIONS]


def left_out(changed: Sequence[Line], evidence: Evidence) -> list[Line]:
    """The companions of the costliest changed lines that are not changed themselves."""
    main = sorted(changed, key=lambda line: -(line.amount or 0))[:2]
    found = dict.fromkeys(other for line in main for other in companions(line, evidence))
    return [other for other in found if other not in changed][:MOST_COMPANIONS]


def _measured(lines: Iterable[Line]) -> list[Line]:
    """Lump sums, allowances and mark-ups follow no other line's quantity."""
    kept = (
        line
        for line in lines
        if line.quantity and (line.amount or 0) > 0 and line.role != "markup" and unit_name(line.unit) != "ls"
    )
    costliest = sorted(kept, key=lambda line: -(line.amount or 0))[:MOST_COMPARED]
    return [line for line in costliest if not is_allowance(line.description, line.unit)]


def _same_or_alternative(line: Line, other: Line) -> bool:
    return line == other or are_alternatives(line.code, line.description, other.code, other.description)


def _outline(line: Line) -> str:
    return chapter(line.code) or line.section


def _pay_items(line: Line, evidence: Evidence) -> Iterable[str]:
    """The words and clause numbers in what the standard says of paying for the line's work."""
    library = evidence.library
    sections = library.by_code(chapter(line.code)) if chapter(line.code) else []
    clauses = [child for section in sections for child in library.children(section) if _PAYMENT.search(child.title)]
    for clause in clauses or (library.by_code(line.code) if line.code else []):
        yield from re.findall(r"[^\W\d_]+", clause.body.casefold())
        for number in re.findall(r"\d+\.\d+", clause.body):
            yield from (number, chapter(number))


def _move_together(ours: EarlierQuantities, theirs: EarlierQuantities) -> float | None:
    """How closely the two quantities follow each other beyond the size of the job, less what chance would give.

    It counts for less where the other item is often missing.
    """
    jobs, here, there = np.intersect1d(ours.jobs, theirs.jobs, assume_unique=True, return_indices=True)
    if len(jobs) < LEAST_JOBS:
        return None if min(len(ours.jobs), len(theirs.jobs)) < 3 * LEAST_JOBS else 0
    logs = np.log([ours.quantities[here], theirs.quantities[there], ours.totals[here]]).T
    logs -= logs.mean(axis=0)
    size = logs[:, 2] / (np.linalg.norm(logs[:, 2]) or 1)
    first, second = (logs[:, column] - size * (size @ logs[:, column]) for column in (0, 1))
    correlation = float(first @ second / ((np.linalg.norm(first) * np.linalg.norm(second)) or 1))
    return max(correlation - 1.5 / math.sqrt(len(jobs)), 0) * math.pow(len(jobs) / len(ours.jobs), 0.25)
