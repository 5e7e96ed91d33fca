"""Small schedules, written the way they read."""

import re
from decimal import Decimal

from portfolio_optimiser._domain.schedule import Line, Schedule


def schedule(*rows, currency=""):
    """A row is `CODE  [DESCRIPTION]  QUANTITY UNIT  RATE[/year]`, with two spaces between the parts."""
    lines = []
    for number, row in enumerate(rows, 1):
        code, *description, measured, price = re.split(r"\s{2,}", row.strip())
        quantity, unit = measured.split()
        rate = Decimal(price.removesuffix("/year"))
        timing = "annual" if price.endswith("/year") else "one_off"
        amount = Decimal(quantity) * rate
        lines.append(
            Line(f"L{number}", code, "".join(description), unit, Decimal(quantity), rate, amount, timing=timing)
        )
    return Schedule(tuple(lines), currency)
