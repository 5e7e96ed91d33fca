"""A row as it was read, and what its words say that it is."""

from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from portfolio_optimiser._domain.schedule import Role, Timing
from portfolio_optimiser._domain.units import unit_of
from portfolio_optimiser._schedules import words
from portfolio_optimiser._schedules.cells import ONE, Basis

_LABEL_LISTS = ("total", "carried", "vat", "markup", "discount", "alternative", "provisional")

Kind = Literal["line", "words", "bare", "total", "vat", "gross", "sum"]
"""`bare` is an amount with no unit or quantity, `total` is labelled as a sum, and `sum` is settled as one."""


@dataclass(slots=True)
class Entry:
    row: int
    kind: Kind
    code: str
    description: str
    unit: str = ""
    quantity: Decimal | None = None
    price: Decimal | None = None
    amount: Decimal | None = None
    per: Decimal = ONE
    section: str = ""
    timing: Timing | None = None
    role: Role = "normal"
    in_total: bool = True
    shares_amount: bool = False
    """Its amount is merged with that of a row above."""
    is_computed: bool = False
    """The file left the amount blank."""


def may_be_labelled(description: str) -> bool:
    return _is_label_word(description.partition(" ")[0])


@lru_cache(maxsize=2**14)
def _is_label_word(word: str) -> bool:
    first = words.fold(word).partition(" ")[0]
    return not first.isalpha() or first in words.first_words(*_LABEL_LISTS)


def role_of(description: str) -> Role:
    for role in ("alternative", "provisional"):
        if words.opens_with(role, description):
            return role
    is_share = "%" in description and (
        words.opens_with("markup", description) or words.opens_with("discount", description)
    )
    return "markup" if is_share else "normal"


def kind_of(entry: Entry, label: str, basis: Basis) -> Kind:
    quantity, price, amount = entry.quantity, entry.price, entry.amount
    is_total = (
        words.opens_with("total", label) or words.closes_with("total", label) or words.says("carried", label)
    ) and not words.says("not_total", label)
    is_measured = bool(entry.unit) and (basis.is_lump or quantity is not None) and entry.unit != "%"
    nothing_else = words.only_says(label, "total", "carried", "vat", "including", "excluding", "filler")
    if words.says("vat", label) and (
        nothing_else or (not is_measured and (is_total or words.opens_with("vat", label)))
    ):
        if words.says("including", label):
            return "gross"
        return "total" if words.says("excluding", label) else "vat"
    multiplies = bool(quantity and price) and (amount is None or abs(quantity * price - amount) < 1)  # type: ignore[operator]
    if (
        is_total
        and not multiplies
        and (not is_measured or (nothing_else and bool(entry.description) and not entry.code))
    ):
        return "total"
    if quantity is None and price is None and amount is None:
        return (
            "line"
            if entry.unit and (entry.code or entry.description) and (basis.is_lump or unit_of(entry.unit))
            else "words"
        )
    if not (entry.code or entry.description or is_measured or multiplies):
        return "bare" if amount is not None or price is not None else "words"
    if entry.unit or quantity is not None:
        return "line"
    return "bare" if amount or price else "words"
