"""Numbers as people type them into a form."""

import re
from decimal import Decimal

from portfolio_optimiser._domain.text import Language

_POINT = re.compile(r"(\d{1,15}|[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,2}(?: \d{3}){1,4})(?:\.(\d{1,10}))?", re.ASCII)
_COMMA = re.compile(r"(\d{1,15}|[1-9]\d{0,2}(?:\.\d{3}){1,4}|[1-9]\d{0,2}(?: \d{3}){1,4})(?:,(\d{1,10}))?", re.ASCII)


def read_typed(typed: str, language: Language) -> Decimal | None:
    """None if it is no number, or could be two.

    Either decimal mark is taken. Only `1,234` and `1.234` read both ways: English pages take them as they write
    them, and Norwegian pages take the comma but refuse the point, which Norwegians use for both.
    """
    text = " ".join(typed.replace("−", "-").split()).removesuffix(",-")
    sign, text = ("-", text[1:]) if text.startswith("-") else ("", text)
    point, comma = (
        Decimal(sign + re.sub(r"\D", "", found[1]) + (f".{found[2]}" if found[2] else "")) if found else None
        for found in (_POINT.fullmatch(text), _COMMA.fullmatch(text))
    )
    if point is None or comma is None or point == comma:
        return comma if point is None else point
    if language == "en":
        return point
    return None if "." in text else comma
