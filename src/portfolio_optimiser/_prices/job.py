"""The price evidence for one schedule."""

from collections import defaultdict
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from portfolio_optimiser._domain.codes import chapter
from portfolio_optimiser._domain.figure import PriceEvidence
from portfolio_optimiser._domain.overview import BidPosition
from portfolio_optimiser._domain.schedule import Line, Schedule
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._prices import bases, yardsticks
from portfolio_optimiser._prices.bid import is_compared, own_rate
from portfolio_optimiser._prices.credibility import Sibling, assess, is_retired
from portfolio_optimiser._prices.earlier import EarlierPrices
from portfolio_optimiser._prices.forecaster import Forecaster
from portfolio_optimiser._prices.history import History
from portfolio_optimiser._prices.items import Item, code_key
from portfolio_optimiser._prices.outlook import RateOutlook
from portfolio_optimiser._prices.rivals import RivalPrices
from portfolio_optimiser._prices.siblings import are_alternatives
from portfolio_optimiser._prices.yardsticks import UnusualQuantity, Yardstick

MOST_SUBSTITUTES = 5
MOST_KIN = 200
MOST_NEAREST = 10


class EarlierQuantities(NamedTuple):
    """For each earlier project with an item, its quantity and the total of a bid."""

    jobs: NDArray[Any]
    quantities: NDArray[Any]
    totals: NDArray[Any]


class JobPrices:
    def __init__(
        self, schedule: Schedule, history: History, forecaster: Forecaster, warnings: tuple[Text, ...]
    ) -> None:
        self._schedule, self._history, self._earlier = schedule, history, EarlierPrices(schedule, history, forecaster)
        self.warnings = (*warnings, *self._earlier.warnings)
        self._quantities = cache(self._quantities_of)
        self._rivals = RivalPrices(schedule)

    @property
    def is_empty(self) -> bool:
        return not len(self._history.table.rows) and not self._schedule.rivals

    @property
    def position(self) -> BidPosition | None:
        return self._rivals.position

    @property
    def track_record(self) -> Text | None:
        """Offers on this very job come before earlier prices, so with them it is beside the point."""
        return None if self.position else self._earlier.track_record

    def outlook(self, line: Line) -> RateOutlook | None:
        """Offers on this very job come first, then earlier prices, then the owner's estimate."""
        if not is_compared(line) or line.estimated:
            return None
        return self._rivals.from_offers(line) or self._earlier.outlook(line) or self._rivals.from_estimate(line)

    def of_line(self, line: Line) -> PriceEvidence | None:
        outlook = self.outlook(line)
        return outlook.as_evidence(line) if outlook else None

    def yardstick(self, line: Line) -> Yardstick | None:
        """In the same order as an outlook, but a lump sum's share or an item's nearest sizes will also do."""
        if not is_compared(line):
            return None
        offers = self._rivals.offers(line)
        return yardsticks.from_offers(line, offers) or self._as_earlier(line) or yardsticks.from_estimate(line, offers)

    def unusual_quantity(self, line: Line, quantity: float) -> UnusualQuantity | None:
        """For the whole quantity of the line's item."""
        match, total = self._earlier.bid.matches.get(line.id), self._earlier.bid.total
        return yardsticks.unusual_quantity(quantity, self._history, match.item, total) if match else None

    def of_item(self, code: str, line: Line) -> PriceEvidence | None:
        """What another item would cost in the line's place and unit, on every basis there is."""
        if code_key(code) == code_key(line.code):
            return self.of_line(line)
        if not own_rate(line) or unit_name(line.unit) == "ls":
            return None
        here, item, own_item = self._sources(code, line)
        stated = [other for other in here if not other.estimated]
        return bases.price_in_place(line, stated, self._history, item, own_item, self._earlier.level)

    def sole_source(self, code: str, line: Line) -> Line | None:
        """The schedule's own line that `of_item` rests on, where no reference price does."""
        here, item, _ = self._sources(code, line)
        return bases.nearest_in_quantity(line, here) if here and item is None else None

    def substitutes(self, line: Line) -> list[PriceEvidence]:
        """The same work in another grade, material or source, cheapest first."""
        return self._siblings(line)[:MOST_SUBSTITUTES]

    def cheaper_siblings(self, line: Line) -> list[Sibling]:
        """Those that are in use and cheaper like for like. Cheapest first."""
        sources = ((other, self._sources(other.code, line)) for other in self._siblings(line))
        return [found for other, known in sources if (found := assess(line, other, self._history, *known))]

    def nearest_codes(self, code: str) -> list[str]:
        return self._history.table.items.nearest_codes(code, MOST_NEAREST)

    def items_in_unit(self, line: Line) -> list[tuple[str, str]]:
        """The code and description of every reference item that could be priced in the line's place."""
        return self._history.coded_items.get(unit_name(line.unit), [])

    def coded(self, code: str) -> list[Item]:
        """The reference items with this code, in any unit."""
        items = self._history.table.items
        return [items[item] for (key, _), found in items.by_code.items() if key == code_key(code) for item in found]

    def is_in_use(self, code: str, line: Line) -> bool:
        """False for an item that the newest projects have stopped using."""
        here, item, own_item = self._sources(code, line)
        return bool(here) or (item is not None and not is_retired(self._history, item, own_item))

    def earlier_quantities(self, line: Line) -> EarlierQuantities:
        match = self._earlier.bid.matches.get(line.id)
        return self._quantities(match.item) if match else EarlierQuantities(*np.empty((3, 0)))

    def _quantities_of(self, item: int) -> EarlierQuantities:
        rows = self._history.table.of_item(item)
        rows = rows[(rows.quantity > 0) & (rows.total > 0)]
        jobs, last = np.unique(rows.job[::-1], return_index=True)
        return EarlierQuantities(jobs, rows.quantity[::-1][last], rows.total[::-1][last])

    def _as_earlier(self, line: Line) -> Yardstick | None:
        history, bid = self._history, self._earlier.bid
        if (match := bid.matches.get(line.id)) and history.table.lump[match.item]:
            return yardsticks.by_share(line, history, match.item, bid.total)
        jobs = round(history.market.jobs[match.item]) if match else 0
        own = yardsticks.from_item(line, history, match.item, self._earlier.usual(line)) if match and jobs else None
        return own if jobs >= yardsticks.LEAST_JOBS else yardsticks.by_nearest_sizes(line, history) or own

    def _siblings(self, line: Line) -> list[PriceEvidence]:
        if not line.code or not own_rate(line):
            return []
        unit, items = unit_name(line.unit), self._history.table.items
        codes = {items[item].code for item in self._history.alternatives(line.code, line.description, unit)}
        kin = self._kin.get((chapter(line.code), unit), [])[:MOST_KIN]
        codes |= {code for code, words in kin if are_alternatives(line.code, line.description, code, words)}
        priced = filter(None, (self.of_item(code, line) for code in sorted(codes)[:MOST_KIN]))
        return sorted(priced, key=lambda found: found.unit_cost)

    def _sources(self, code: str, line: Line) -> tuple[list[Line], int | None, int | None]:
        """The schedule's priced lines of that item, its place in the history, and the place of the line's own."""
        unit, history = unit_name(line.unit), self._history
        here = [o for o in self._schedule.by_code.get(code, []) if unit_name(o.unit) == unit and own_rate(o)]
        listed = history.table.items.by_code.get((code_key(code), unit), [])
        item = next((item for item in listed if history.market.jobs[item] and not history.table.lump[item]), None)
        own = self._earlier.bid.matches.get(line.id)
        return here[:MOST_KIN], item, own.item if own else None

    @cached_property
    def _kin(self) -> dict[tuple[str, str], list[tuple[str, str]]]:
        grouped = defaultdict(set)
        for line in self._schedule.lines:
            if line.code:
                grouped[chapter(line.code), unit_name(line.unit)].add((line.code, line.description))
        return {key: sorted(names) for key, names in grouped.items()}
