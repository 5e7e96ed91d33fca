"""The numbers that stand whole in a text, with their units and whether they are limits."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Literal

from portfolio_optimiser._domain.units import Unit, unit_of
from portfolio_optimiser._gate.quotes import Span

Bound = Literal["minimum", "maximum"]

_WORDS = {
    name: rf"\b(?:{'|'.join(patterns)})\b".replace(" ", r"\s+")
    for name, patterns in tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8")).items()
}
_NUMBER = re.compile(
    r"(?<![\w.,/])(?:(?:(?P<whole>\d{1,9})[ -])?(?P<above>\d)/(?P<below>2|3|4|8|16)(?!\d)"
    r"|(?P<spaced>[1-9]\d{0,2}(?:[ \u00a0\u202f]\d{3})+(?:[.,]\d+)?(?!\d))|\d+(?:[.,]\d+)*)"
)
_UNIT_WORDS = re.compile(
    r"(?:,-)?[ \u00a0\u202f\n-]?([^\W\d]+\d?\.?|[%\"”″$€£])(\s[a-z]+\.?)?(/\w+(?: [a-z]+)?)?", re.I
)
_RANGE_TO = re.compile(r"\s*(?:-|–|to|til|and|og|x|×)\s*\d[\d.,]*", re.I)
_CURRENCY_BEFORE = re.compile(r"(?:[$€£]|\b(?:kr\.?|nok|usd|eur|gbp|sek|dkk))\s?$", re.I)
_PER = re.compile(r"\s*(?:/|(?:per|pr\.?)\s)\s*", re.I)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,12})[)\]]")
_NOT_INCHES = re.compile(r"\s+in\s+(?:the|an?|accordance|each|all|any|this|which|table|section)\b", re.I)
_BEFORE = re.compile(rf"(?P<minimum>{_WORDS['minimum_before']}|≥|>=)|{_WORDS['maximum_before']}|≤|<=", re.I)
_AFTER = re.compile(rf"[ ,(]*(?:(?P<minimum>{_WORDS['minimum_after']})|{_WORDS['maximum_after']})", re.I)
_TO = rf"\s*(?:-|–|{_WORDS['range_within']})\s*"
_RANGE = re.compile(rf"{_WORDS['range_before']}\s+(?P<minimum>#(?={_TO}\d))?(?(minimum)|[\d.,]+{_TO}#)", re.I)
_FORBIDDEN = re.compile(
    rf"(?:(?P<minimum>{_WORDS['below']})|{_WORDS['above']})\s+#[^,;.\d]*{_WORDS['forbidden']}", re.I
)
"""These two are matched on a sentence with # in place of the number and its unit."""
BOUND_REACH = 90


@dataclass(frozen=True)
class Measurement:
    value: Decimal
    unit: Unit | None
    written: str
    per: Unit | None = None
    """For money: what it is paid for."""
    bound: Bound | None = None

    def equals(self, value: Decimal, unit: Unit) -> bool:
        if self.unit is None or self.unit.dimension != unit.dimension:
            return False
        mine, theirs = self.value * self.unit.size, value * unit.size
        return mine == theirs if self.unit == unit else abs(mine - theirs) <= mine / 1000


def measurements(text: str, within: Span | None = None) -> Iterator[Measurement]:
    """Read from the source itself, so that a quote cannot make a number by cutting one short."""
    start, end = within or (0, len(text))
    comma = _writes_decimal_comma(text)
    previous = max(start - BOUND_REACH, 0)
    for found in _NUMBER.finditer(text, previous):
        if found.start() >= end:
            return
        unit, unit_end = _unit_after(text, found.end())
        value = _value(found, comma)
        if value is not None and start <= found.start() and found.end() <= end:
            if sign := _CURRENCY_BEFORE.search(text, max(found.start() - 5, 0), found.start()):
                unit, unit_end = unit_of(sign[0]), found.end() + 2 * text.startswith(",-", found.end())
            per = _PER.match(text, unit_end)
            yield Measurement(
                value,
                unit or _unit_of_range(text, found.end()) or _unit_of_heading(text[start : found.start()]),
                text[sign.start() if sign else found.start() : unit_end].strip(),
                per=_unit_after(text, per.end())[0] if per else None,
                bound=_bound(
                    text[max(previous, found.start() - BOUND_REACH) : found.start()], text[unit_end : unit_end + 50]
                ),
            )
        if unit:
            previous = unit_end


def _writes_decimal_comma(text: str) -> bool:
    point, comma = (len(re.findall(_WORDS[name], text[:5000], re.I)) for name in ("point_language", "comma_language"))
    return comma > point


def _value(found: re.Match[str], comma: bool) -> Decimal | None:
    if found["below"]:
        return int(found["whole"] or 0) + Decimal(found["above"]) / int(found["below"])
    written = "".join(found[0].split())
    group, point = ".," if comma else ",."
    if not found["spaced"] and re.fullmatch(rf"[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{point}\d+)?", written):
        written = written.replace(group, "")
    # What still has two marks is a clause number or a date.
    return Decimal(written.replace(",", ".")) if re.fullmatch(r"\d{1,18}([.,]\d{1,18})?", written) else None


def _unit_after(text: str, place: int) -> tuple[Unit | None, int]:
    words = _UNIT_WORDS.match(text, place)
    if words and not _NOT_INCHES.match(text, place):
        slash_word = words.start(3) + len(words[3].split()[0]) if words[3] else -1
        for end in (words.end(3), slash_word, words.end(2), words.end(1)):
            if end > 0 and (unit := unit_of(text[words.start(1) : end])):
                return unit, end
    return None, place


def _unit_of_range(text: str, place: int) -> Unit | None:
    """In "6 to 9 in." the unit belongs to both numbers."""
    rest = _RANGE_TO.match(text, place)
    return _unit_after(text, rest.end())[0] if rest else None


def _unit_of_heading(before: str) -> Unit | None:
    """A table gives its unit once, in brackets. With several, it is not known which applies."""
    units = {unit for inside in _BRACKETED.findall(before) if (unit := unit_of(inside))}
    return units.pop() if len(units) == 1 else None


def _bound(before: str, after: str) -> Bound | None:
    clause = re.split(r"[.;]\s+(?=[A-ZÆØÅ])|\n\n", before)[-1]
    around = f"{clause.replace('#', '')}#{after.replace('#', '')}"
    words = _FORBIDDEN.search(around) or _RANGE.search(around) or [_AFTER.match(after), *_BEFORE.finditer(clause)][-1]
    if words is None:
        return None
    return "minimum" if words["minimum"] else "maximum"
