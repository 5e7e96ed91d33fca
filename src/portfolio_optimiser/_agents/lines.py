"""Finds the lines that some words are about, and shows them to a model."""

import re
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path

from portfolio_optimiser._domain.base import canonical
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._evidence.stated_figures import in_digits
from portfolio_optimiser._requirements.likeness import Likeness, terms_in, widened

COST_WEIGHT = 1.0
"""Of two lines that match alike, the one with the money in it is the likelier subject."""
DETAIL_WEIGHT = 0.6

_ENDING = re.compile(r"(?<=\w{3})(?:ing|ene|ed|es|s|e)$")

index_of = lru_cache(maxsize=64)(Likeness)


@cache
def _everyday() -> tuple[frozenset[str], list[tuple[re.Pattern[str], str]]]:
    data = tomllib.loads(Path(__file__).with_name("everyday.toml").read_text(encoding="utf-8"))
    means = [(re.compile(rf"\b(?:{said})(?:s|es|d|ed|ing)?\b", re.I), meant) for said, meant in data["means"].items()]
    return frozenset(data["general"].split()), means


def work_words(text: str) -> str:
    """The words that name work, with numbers in digits, and after them a schedule's words for the same."""
    general, means = _everyday()
    own = [term for term in terms_in(in_digits(text).replace("%", "")) if term not in general]
    return " ".join(dict.fromkeys([*own, *(x for said, meant in means if said.search(text) for x in meant.split())]))


def costliest(lines: Sequence[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: -(line.amount or 0))


def rank_lines(lines: Sequence[Line], subject: str, detail: str = "") -> list[tuple[Line, float]]:
    """The lines that match, best first, each with its share of the best score. An id or a code outranks any words."""
    index = index_of(tuple(line.description for line in lines))
    scores = index.scores([(work_words(subject), 1.0), (work_words(detail), DETAIL_WEIGHT)])
    largest = float(max((line.amount or 0 for line in lines), default=0)) or 1.0
    for place in scores:
        scores[place] *= 0.5 + COST_WEIGHT * (max(float(lines[place].amount or 0), 0) / abs(largest)) ** 0.2
    top = max(scores.values(), default=1.0)
    names = {word.strip(".,;:()") for word in f"{subject} {detail}".split()}
    names = {name for name in names if len(name) > 3 or (len(name) > 1 and not name.isdigit())} | {subject.strip()}
    for place, line in enumerate(lines):
        if line.id in names or (line.code and line.code in names):
            scores[place] = scores.get(place, 0) + top
    top = max(scores.values(), default=1.0)
    order = sorted(scores, key=lambda place: (-scores[place], place))
    return [(lines[place], scores[place] / top) for place in order]


def names_any(words: str, lines: Sequence[Line]) -> bool:
    """Whether a whole word is shared, also as part of a compound. A barricade is like a barrier, and is not one."""
    ours = {_ENDING.sub("", word) for word in terms_in(widened(work_words(words))) if word.isalpha() and len(word) > 1}
    theirs = {_ENDING.sub("", word) for line in lines for word in terms_in(line.description)}
    pairs = (sorted((word, other), key=len) for word in ours for other in theirs)
    return any(short == long or (len(short) > 3 and short in long) for short, long in pairs)


def line_table(lines: Sequence[Line]) -> str:
    return "\n".join(["id | code | description | quantity | unit cost | amount", *map(_line_row, lines)])


def _line_row(line: Line) -> str:
    marks = [mark for mark in (line.timing, line.role) if mark not in ("one_off", "normal")]
    description = cell(line.description, 110) + "".join(f" [{mark}]" for mark in marks)
    quantity = f"{plain_figure(line.quantity)} {cell(line.unit, 12)}".strip()
    rate = plain_figure(line.unit_cost) + (f" per {canonical(line.per)}" if line.per != 1 else "")
    return " | ".join([line.id, cell(line.code, 30), description, quantity, rate, plain_figure(line.amount)])


def plain_figure(number: Decimal | None) -> str:
    return "" if number is None else canonical(Decimal(f"{number:.6f}"))


def cell(text: str, most: int) -> str:
    """A user's text cannot start a row or a column of its own."""
    return shorten(text, most).replace("|", "/")
