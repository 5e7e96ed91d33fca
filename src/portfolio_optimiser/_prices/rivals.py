"""Evidence from the schedule's own other columns: rival bids and the owner's estimate."""

import math
from collections.abc import Sequence

from portfolio_optimiser._domain.figure import Comparable
from portfolio_optimiser._domain.schedule import Line, RivalBid
from portfolio_optimiser._prices import ranges
from portfolio_optimiser._prices.bid import own_rate
from portfolio_optimiser._prices.market import USUAL_SPREAD
from portfolio_optimiser._prices.outlook import Outlook
from portfolio_optimiser._prices.table import LARGEST, PENNY
from portfolio_optimiser._prices.wording import say


def from_offers(line: Line, rivals: Sequence[RivalBid]) -> Outlook | None:
    if not (offers := _priced(line, [rival for rival in rivals if not rival.is_estimate])):
        return None
    rates, count = [offer.unit_cost for offer in offers], len(offers)
    return Outlook(
        ranges.from_rivals(own_rate(line), [float(rate / line.per) for rate in rates]),
        "rival",
        lambda: (say("rivals" if count > 1 else "rival", count=count, low=min(rates), high=max(rates)), count, offers),
    )


def from_estimate(line: Line, rivals: Sequence[RivalBid]) -> Outlook | None:
    if not (estimates := _priced(line, [rival for rival in rivals if rival.is_estimate])[:1]):
        return None
    rate = estimates[0].unit_cost
    rates = ranges.from_market(math.log(own_rate(line)), math.log(rate / line.per), USUAL_SPREAD, 1)
    return Outlook(rates, "rival", lambda: (say("estimate", rate=rate), 1, estimates))


def _priced(line: Line, rivals: Sequence[RivalBid]) -> tuple[Comparable, ...]:
    least = PENNY * own_rate(line) * float(line.per)
    return tuple(
        Comparable(quantity=line.quantity, unit_cost=rate, source=rival.name)
        for rival in rivals
        if least <= (rate := rival.unit_costs.get(line.id, 0)) < LARGEST
    )
