"""Life-cycle arithmetic, with NIST's conventions: amounts fall at the end of their year, and year 0 is now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

Amounts = dict[int, Decimal]
"""By year."""


@dataclass(frozen=True)
class Flow:
    """Savings are positive and costs negative."""

    amounts: Amounts
    capital: bool
    """Investment, replacement or residual value, as against a running cost."""


def yearly(first: int, last: int, escalation: Sequence[Decimal] = ()) -> Amounts:
    """What 1 at today's prices comes to in each year. The last rate of escalation carries on."""
    amounts, price = {}, Decimal(1)
    for year in range(last + 1):
        if year and escalation:
            price *= 1 + escalation[min(year, len(escalation)) - 1]
        if year >= first:
            amounts[year] = price
    return amounts


def bought(year: int, service_life: int | None, residual: Decimal | None, horizon: int) -> Amounts:
    """1 paid in `year` and at each replacement, less the share that is left at the horizon."""
    purchases = range(year, max(horizon, year + 1), service_life) if service_life else range(year, year + 1)
    amounts = dict.fromkeys(purchases, Decimal(1))
    if residual is None and service_life:
        residual = min(Decimal(purchases[-1] + service_life - horizon) / service_life, Decimal(1))
    if residual:
        amounts[horizon] = amounts.get(horizon, Decimal(0)) - residual
    return amounts


def times(amounts: Amounts, factor: Decimal) -> Amounts:
    return {year: amount * factor for year, amount in amounts.items()}


def present_value(amounts: Amounts, rate: Decimal) -> Decimal:
    return sum((amount / (1 + rate) ** year for year, amount in amounts.items()), Decimal(0))


def combined(flows: Iterable[Flow]) -> Amounts:
    amounts: Amounts = defaultdict(Decimal)
    for flow in flows:
        for year, amount in flow.amounts.items():
            amounts[year] += amount
    return dict(amounts)


def savings_to_investment(flows: Sequence[Flow], rate: Decimal) -> Decimal | None:
    """Running savings over added investment; None where nothing more is invested."""
    invested = -present_value(combined(flow for flow in flows if flow.capital), rate)
    saved = present_value(combined(flow for flow in flows if not flow.capital), rate)
    return saved / invested if invested > 0 else None


def payback_year(flows: Sequence[Flow], rate: Decimal = Decimal(0)) -> int | None:
    """The first year by whose end the savings have covered what was paid at the start."""
    amounts = combined(flows)
    if amounts.get(0, 0) >= 0:
        return None
    balances = accumulate(amounts.get(year, 0) / (1 + rate) ** year for year in range(max(amounts) + 1))
    return next((year for year, balance in enumerate(balances) if balance >= 0), None)
