"""Decisions and amounts as people type them. What could mean two things is refused."""

import re
import unicodedata
from decimal import Decimal
from typing import get_args

from portfolio_optimiser._domain.finding import Decision
from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._reports.wording import CATALOGUE

_SIGNS = {"kr": "NOK SEK DKK ISK", "€": "EUR", "£": "GBP", "$": "USD CAD AUD NZD"}
_NUMBERS = [
    re.compile(rf"(?P<whole>\d+|[1-9]\d{{0,2}}(?:[ '{group}]\d{{3}})+)(?:[{mark}](?P<part>\d+))?")
    for group, mark in (",.", ".,")
]


def folded(cell: object) -> str:
    """Words without their case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", str(cell)).casefold()))


def spellings(key: str) -> set[str]:
    """What a heading or a decision is called in either language, and what else people write for it."""
    wordings = [*CATALOGUE.messages[key].values(), *CATALOGUE.messages.get(f"typed_{key}", {}).values()]
    return {folded(each) for wording in wordings for each in wording.split(",")}


def decision_in(cell: object) -> Decision:
    decisions: tuple[Decision, ...] = get_args(Decision)
    for decision in decisions:
        if folded(cell) in spellings(f"decision_{decision}") and "?" not in str(cell):
            return decision
    choices = ", ".join(CATALOGUE.word(f"decision_{decision}", "en") for decision in decisions)
    raise ValueError(f"{shorten(str(cell), 40)!r} is no decision. Choose one of: {choices}.")


def amount_in(cell: object, currency: str) -> Decimal:
    """Text may name the run's currency, and no other."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        if 0 < cell < 1:
            raise ValueError(f"{cell} looks like a share. Give the saving as an amount.")
        return Decimal(f"{cell:.15g}")
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).replace("’", "'").split())
    signs = [currency, *(sign for sign, currencies in _SIGNS.items() if currency in currencies)]
    sign = rf"(?: ?(?:{'|'.join(map(re.escape, signs))})\.? ?)?"
    found = re.fullmatch(rf"{sign}(?P<digits>\d[\d ',.]{{0,30}}?)(?:[,.][-–])?{sign}", text, re.IGNORECASE)
    matches = [number.fullmatch(found["digits"]) for number in _NUMBERS] if found else []
    values = {Decimal(re.sub(r"\D", "", match["whole"]) + "." + (match["part"] or "")) for match in matches if match}
    if len(values) != 1:
        unit = f" in {shorten(currency, 10)}" if currency else ""
        problem = f"could be {' or '.join(map(str, sorted(values)))}" if values else f"is no amount{unit}"
        raise ValueError(f"{shorten(text, 40)!r} {problem}. Type it as a plain number, such as 150000.")
    return values.pop()
