"""The items that reference prices are for, and which of them a line is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from portfolio_optimiser._domain.units import unit_name, unit_of
from portfolio_optimiser._prices.wording import vocabulary

LEAST_LIKENESS = 90
"""Out of 100, for two descriptions to name one item."""
LEAST_LIKENESS_UNDER_ONE_CODE = 45
LONGEST_DESCRIPTION = 300

_WORD = re.compile(r"\d+(?:[.,/]\d+)*|[^\W\d_]+")


class Item(NamedTuple):
    code: str
    description: str
    unit: str
    """As `unit_name` gives it."""


class Match(NamedTuple):
    item: int
    by: Literal["code", "description"]


def words_of(description: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", description[:LONGEST_DESCRIPTION]).casefold()
    return [word.replace(",", ".") for word in _WORD.findall(folded)]


def code_key(code: str) -> str:
    return "".join(unicodedata.normalize("NFKC", code).casefold().split())


def family_of(code: str) -> str:
    """What an item shares with its kin: 207 of 207-09935, 53 of 53.22, 2105 of 2105501."""
    first, *rest = re.split(r"[-./ ]", code.strip().casefold(), maxsplit=1)
    return first if rest else first[: (len(first) + 1) // 2]


def is_allowance(description: str, unit: str) -> bool:
    """An amount that the owner fixed is nobody's price."""
    known = unit_of(unit)
    if known and known.dimension in ("money", "share"):
        return True
    text = f" {' '.join(words_of(description))} "
    return any(f" {phrase} " in text for phrase in vocabulary()["allowances"])


class Items:
    def __init__(self, items: Sequence[Item]) -> None:
        self.all = items
        self.by_code: dict[tuple[str, str], list[int]] = {}
        for index, item in enumerate(items):
            if item.code:
                self.by_code.setdefault((code_key(item.code), item.unit), []).append(index)

    def __getitem__(self, index: int) -> Item:
        return self.all[index]

    def __len__(self) -> int:
        return len(self.all)

    @cached_property
    def families(self) -> list[str]:
        return [family_of(item.code) for item in self.all]

    @cached_property
    def _by_marks(self) -> dict[tuple[str, tuple[str, ...]], dict[int, str]]:
        grouped: dict[tuple[str, tuple[str, ...]], dict[int, str]] = defaultdict(dict)
        for index, item in enumerate(self.all):
            if words := words_of(item.description):
                grouped[item.unit, _marks(words)][index] = " ".join(sorted(words))
        return grouped

    def match(self, code: str, description: str, unit: str) -> Match | None:
        """By code, else by a close description. Never across units."""
        from rapidfuzz import fuzz, process

        unit, words = unit_name(unit), words_of(description)
        for index in self.by_code.get((code_key(code), unit), []):
            # Many schedules just number their rows, so an equal code under other words is another item.
            theirs = words_of(self.all[index].description)
            likeness = fuzz.token_set_ratio(" ".join(words), " ".join(theirs))
            if not words or not theirs or (likeness >= LEAST_LIKENESS_UNDER_ONE_CODE and _share_a_stem(words, theirs)):
                return Match(index, "code")
        candidates = self._by_marks.get((unit, _marks(words)), {})
        close = process.extract(" ".join(sorted(words)), candidates, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
        for *_, index in close:
            if _only_respelled(words, words_of(self.all[index].description)):
                return Match(index, "description")
        return None

    def nearest_codes(self, code: str, most: int) -> list[str]:
        from rapidfuzz import fuzz, process

        codes = sorted({item.code for item in self.all if item.code})
        return [found for found, *_ in process.extract(code[:100], codes, scorer=fuzz.ratio, limit=most)]


def _marks(words: list[str]) -> tuple[str, ...]:
    """Sizes and type letters. One character there makes another item, however alike the rest is."""
    fillers = vocabulary()["fillers"]
    return tuple(word for word in words if (len(word) <= 3 or word[0].isdigit()) and word not in fillers)


def _share_a_stem(ours: list[str], theirs: list[str]) -> bool:
    fillers = vocabulary()["fillers"]
    return bool({word[:4] for word in ours if word not in fillers} & {word[:4] for word in theirs})


def _only_respelled(ours: list[str], theirs: list[str]) -> bool:
    """Every word of each has a twin in the other, at most one keystroke away."""
    from rapidfuzz.distance import OSA

    fillers = vocabulary()["fillers"]
    return all(
        any(OSA.distance(word, twin) <= 1 for twin in other)
        for one, other in ((ours, theirs), (theirs, ours))
        for word in one
        if word not in fillers
    )
