"""Finding a quote in its source, whatever its white space, Unicode form and emphasis."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

Span = tuple[int, int]

SENTENCE_REACH = 400
"""How far a sentence is followed on each side of a quote, in text that has no full stops."""

_LOOKALIKES = str.maketrans("‘’“”«»‐‑‒–—−", '\'\'""""------', "\u00ad\u200b\ufeff*")
_BOUNDARY = re.compile(r"(?P<word>[\w.]*)[.!?][\"”»)]?\s+(?=[^\sa-zæøåäöü\d(]|[a-z]\) )|\n\s*\n|\n(?=[|#]|[-*] )")
_INSIDE_A_NUMBER = re.compile(r"(?<=[0-9])[.,]?[0-9]|(?<=[0-9][.,])[0-9]")
_ABBREVIATIONS = {"no", "nr", "min", "max", "maks", "ca", "jf", "iht", "kap", "pkt", "e.g", "i.e", "f.eks", "fig"}


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    return "".join(unicodedata.normalize("NFKD", character).translate(_LOOKALIKES).split())


@lru_cache(maxsize=16)
def _folded(text: str) -> tuple[str, list[int]]:
    """The text as it is compared, and where each of its characters came from."""
    pieces = [_fold(character) for character in text]
    return "".join(pieces), [place for place, piece in enumerate(pieces) for _ in piece]


def _occurrences(quote: str, text: str) -> Iterator[Span]:
    yield from (found.span() for found in re.finditer(re.escape(quote), text))
    folded, places = _folded(text)
    for found in re.finditer(re.escape("".join(map(_fold, quote))), folded):
        yield places[found.start()], places[found.end() - 1] + 1


def locate(quote: str, text: str) -> Span | None:
    """Where the quote stands; by preference where it does not begin or end inside a word, and never inside a number."""
    quote, first = quote.strip(), None
    if len(quote) > 2 * len(text) or not any(character.isalnum() for character in quote):
        return None
    for start, end in _occurrences(quote, text):
        if _INSIDE_A_NUMBER.match(text, start) or _INSIDE_A_NUMBER.match(text, end):
            continue
        if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
            return start, end
        first = first or (start, end)
    return first


def sentence_around(span: Span, text: str) -> Span:
    start, end = max(span[0] - SENTENCE_REACH, 0), min(span[1] + SENTENCE_REACH, len(text))
    for boundary in _BOUNDARY.finditer(text, start, end):
        if (boundary["word"] or "").casefold() in _ABBREVIATIONS:
            continue
        if boundary.end() <= span[0]:
            start = boundary.end()
        elif boundary.end() >= span[1]:
            return start, boundary.end()
    return start, end
