"""What every record shares: it is frozen, refuses unknown fields, and writes numbers as plain decimal strings."""

import hashlib
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer


def plain(number: Decimal) -> str:
    """The number with no exponent."""
    return format(number, "f")


def canonical(number: Decimal | None) -> str:
    """One spelling for equal numbers, so that 5 and 5.00 hash alike."""
    return "" if number is None else plain(number.normalize() + 0)


def cents(amount: Decimal | float) -> Decimal:
    """Round to two decimals, halves away from zero, as accountants do."""
    return Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP) + 0


def digest(*parts: object) -> str:
    """A short stable hash of the parts' text."""
    return hashlib.sha256("\x1f".join(map(str, parts)).encode(errors="surrogatepass")).hexdigest()[:16]


Number = Annotated[Decimal, Field(allow_inf_nan=False), PlainSerializer(plain, return_type=str, when_used="json")]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True)
