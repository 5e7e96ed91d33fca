"""What another item would cost in a line's place. There are three bases, and where they disagree all are shown."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from portfolio_optimiser._domain.figure import Comparable, PriceEvidence
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._prices import ranges
from portfolio_optimiser._prices.bid import own_rate
from portfolio_optimiser._prices.history import History
from portfolio_optimiser._prices.market import USUAL_SLOPE
from portfolio_optimiser._prices.table import Floats
from portfolio_optimiser._prices.wording import joined, say

LEAST_PAIRED_JOBS = 3
DISAGREE = 1.15
"""Bases further apart than this ratio all go into the range."""


class Basis(NamedTuple):
    centre: float
    """The logarithm of the rate for one unit."""
    deviation: float
    key: str
    prices: int


def price_in_place(
    line: Line, here: Sequence[Line], history: History, item: int | None, own_item: int | None, level: float
) -> PriceEvidence | None:
    """`here` are the schedule's own lines of the other item, and `item` is its place in the history."""
    size, per = math.log(line.quantity or 1), float(line.per)
    here = [other for other in here if own_rate(other)]
    found = [
        _paired(line, history, item, own_item) if item is not None and own_item is not None else None,
        _this_bid(here, size, USUAL_SLOPE if item is None else history.market.slope[item]) if here else None,
        _market(history, item, size, level) if item is not None else None,
    ]
    if not (known := [basis for basis in found if basis]):
        return None
    agree = max(b.centre for b in known) - min(b.centre for b in known) <= math.log(DISAGREE)
    used = known[:1] if agree else known
    said: list[Text] = [say(b.key, count=b.prices, rate=ranges.tidy(math.exp(b.centre) * per, 3)) for b in known]
    if item is None:
        code, description = here[0].code, here[0].description
        comparables = tuple(
            Comparable(quantity=o.quantity, unit_cost=ranges.tidy(own_rate(o) * per, 8), source=o.source)
            for o in here[:10]
        )
    else:
        code, description, _ = history.table.items[item]
        comparables = history.comparables(item, size, per, 0)
    spread = ranges.as_spread(ranges.mixed([ranges.around(b.centre, b.deviation) for b in used]) * per)
    return PriceEvidence(
        code=code,
        description=description,
        unit=line.unit,
        unit_cost=ranges.expected(spread),
        spread=spread,
        calibrated=False,
        matched_by="code",
        count=max(basis.prices for basis in known),
        comparables=comparables,
        explanation=joined(said if agree else [*said, say("bases_disagree")]),
    )


def _paired(line: Line, history: History, item: int, own_item: int) -> Basis | None:
    """One bidder's two rates on one job differ by the items alone, once their quantities are allowed for."""
    market, ours, theirs = history.market, history.table.of_item(own_item), history.table.of_item(item)
    _, left, right = np.intersect1d(ours.bid, theirs.bid, return_indices=True)
    jobs = len(np.unique(ours.job[left]))
    if jobs < LEAST_PAIRED_JOBS or market.lump[own_item]:
        return None
    gaps = market.excess(theirs[right]) - market.excess(ours[left])
    other, own = market.usual(np.array([item, own_item]), np.full(2, math.log(line.quantity or 1)))
    centre = math.log(own_rate(line)) + other - own + float(np.median(gaps))
    variance = (jobs * _deviation(gaps) ** 2 + 2 * ranges.BETWEEN_BIDDERS**2) / (jobs + 1)
    return Basis(centre, math.sqrt(variance * (1 + 1 / jobs)), "paired", len(gaps))


def _this_bid(here: Sequence[Line], size: float, slope: float) -> Basis:
    """A rate for a small quantity is not promised for a large one."""
    nearest = min(here, key=lambda other: (abs(math.log(other.quantity or 1) - size), own_rate(other)))
    adjustment = slope * (size - math.log(nearest.quantity or 1))
    return Basis(math.log(own_rate(nearest)) + adjustment, math.hypot(0.15, adjustment / 2), "this_bid", len(here))


def _market(history: History, item: int, size: float, level: float) -> Basis:
    market = history.market
    usual = float(market.usual(np.array([item]), np.array([size]))[0])
    deviation = ranges.SAME_JOB * market.spread[item] * math.sqrt(1 + 1 / market.jobs[item])
    count = len(history.table.of_item(item))
    return Basis(usual + level, deviation, "market" if count > 1 else "market_listed", count)


def _deviation(values: Floats) -> float:
    """The standard deviation, from the quartiles."""
    low, high = np.percentile(values, [25, 75])
    return float(high - low) / 1.35
