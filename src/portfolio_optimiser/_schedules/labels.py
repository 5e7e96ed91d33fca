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
    is_sum_worded: bool = False

    @property
    def is_lump(self) -> bool:
        """An amount for one of something, as sums also may be written."""
        return self.kind in ("line", "bare") and self.quantity in (None, ONE)


@lru_cache(maxsize=2**14)
def may_be_labelled(word: str) -> bool:
    """Whether a description that opens with this word could name a sum, VAT, a mark-up or an option."""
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


def is_worded_as_sum(label: str) -> bool:
    return (
        words.opens_with("total", label) or words.closes_with("total", label) or words.says("carried", label)
    ) and not words.says("not_total", label)


def kind_of(entry: Entry, label: str, basis: Basis, has_units: bool) -> Kind:
    quantity, price, amount = entry.quantity, entry.price, entry.amount
    is_total = entry.is_sum_worded
    is_measured = bool(entry.unit) and (basis.is_lump or quantity is not None) and entry.unit != "%"
    nothing_else = is_only_sum_words(label)
    if words.says("vat", label) and (
        nothing_else or (not is_measured and (is_total or words.opens_with("vat", label)))
    ):
        if words.says("including", label):
            return "gross"
        return "total" if words.says("excluding", label) else "vat"
    if quantity == 1 and not entry.unit and (has_units or (is_total and nothing_else)):
        quantity = None  # Estimating programs write a chapter and its sum as one of something.
    # With no amount to prove it, a quantity and a price may be the sums of their columns.
    product = quantity * price if quantity and price else None
    multiplies = product is not None and (not nothing_else if amount is None else abs(product - amount) < 1)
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
        return "bare" if amount is not None or (price is not None and quantity is None) else "total"
    if entry.unit or quantity is not None:
        return "line"
    return "bare" if amount or price else "words"


def is_only_sum_words(label: str) -> bool:
    return words.only_says(label, "total", "carried", "vat", "including", "excluding", "filler")
