"""Which items could stand in for each other: the same work and size, in another grade, material or source."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from portfolio_optimiser._domain.units import unit_of
from portfolio_optimiser._prices.items import code_key, family_of, words_of
from portfolio_optimiser._prices.wording import vocabulary

_OUTLINE = re.compile(r"\d+\.\d{1,4}")
_WRITTEN = re.compile(r"\w+(?:[./-]\w+|(?<=\d),\d+)*")
_BRACKETS = re.compile(r"\([^()\d]*\)")


def are_alternatives(code: str, description: str, other_code: str, other_description: str) -> bool:
    if code_key(code) == code_key(other_code) or _parent(code) != _parent(other_code):
        return False
    (work, sizes, choice), (other_work, other_sizes, other_choice) = _parts(description), _parts(other_description)
    # A standard's title leaves the size to the schedule, so a size on one side alone is no difference there.
    sized_alike = sizes == other_sizes or (bool(_OUTLINE.fullmatch(code)) and not other_sizes)
    return bool(work and choice and other_choice) and work == other_work and sized_alike and choice != other_choice


def differ_by_label(description: str, other_description: str) -> bool:
    """Whether only a type letter or number tells them apart. Unlike a material or a source, that explains nothing."""
    differing = set(_parts(description)[2]) ^ set(_parts(other_description)[2])
    return all(word not in vocabulary()["choices"] and (len(word) <= 3 or word[0].isdigit()) for word in differing)


def closeness(description: str, other_description: str) -> float:
    """Out of 100. Type IBC is nearer to type IC than type II is; a named material or source needs no such hint."""
    from rapidfuzz import fuzz

    if not differ_by_label(description, other_description):
        return 100
    return fuzz.ratio(*(words.casefold() for words in differing_words(description, other_description)))


def differing_words(description: str, other_description: str) -> tuple[str, str]:
    """The words of each, as written, that the other lacks."""
    ours, theirs = (_WRITTEN.findall(words[:300]) for words in (description, other_description))

    def only(words: list[str], others: list[str]) -> str:
        left = Counter(word.casefold() for word in others)
        kept = []
        for word in words:
            left[word.casefold()] -= 1
            if left[word.casefold()] < 0:
                kept.append(word)
        return " ".join(kept)

    return only(ours, theirs), only(theirs, ours)


def _parent(code: str) -> str:
    """In an outline such as R761 every digit is a level."""
    return code[:-1] if _OUTLINE.fullmatch(code) else family_of(code)


@lru_cache(maxsize=16384)
def _parts(description: str) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The words that name the work, its sizes, and the words that name a choice."""
    lists, words = vocabulary(), words_of(_BRACKETS.sub(" ", description[:300]))
    work: list[str] = []
    sizes: list[str] = []
    choice: list[str] = []
    if lists["existing"].intersection(words):
        return (), (), ()
    has_size = any(word[0].isdigit() and _measures(after) for word, after in pairwise(words))
    is_operation = bool(words) and words[0].endswith(tuple(lists["operations"]))
    origin = False
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        origin = origin or (word in lists["origins"] and bool(work) and not (is_operation and word == "av"))
        is_number, is_grade = word[0].isdigit(), before in lists["grades"]
        if is_number and not is_grade and (_measures(after) or before in lists["sizes"] or after == "x"):
            sizes.append(word + after * _measures(after))
        elif word in lists["grades"] or (not is_grade and _goes_with_a_size(before, word, after)):
            continue
        elif is_number and not (is_grade or has_size or origin):
            sizes.append(word)  # a bare number may be a size, unless another is
        elif origin or is_grade or is_number or len(word) == 1 or word in lists["choices"]:
            choice.append(word)
        else:
            work.append(word)
    return tuple(work), tuple(sizes), tuple(choice)


def _goes_with_a_size(before: str, word: str, after: str) -> bool:
    return (word in vocabulary()["sizes"] and after[:1].isdigit()) or (before[:1].isdigit() and _measures(word))


def _measures(word: str) -> bool:
    unit = unit_of(word)
    return unit is not None and unit.dimension != "count"
