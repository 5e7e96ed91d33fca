"""The reference prices in one currency, with what was learned from them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from portfolio_optimiser._domain.figure import Comparable
from portfolio_optimiser._prices.items import family_of
from portfolio_optimiser._prices.market import Market, ages, fit_market
from portfolio_optimiser._prices.ranges import tidy
from portfolio_optimiser._prices.siblings import are_alternatives
from portfolio_optimiser._prices.table import Table

MOST_COMPARABLES = 40


@dataclass(frozen=True)
class History:
    table: Table

    @cached_property
    def market(self) -> Market:
        return fit_market(self.table.rows, self.table.lump)

    @cached_property
    def newest(self) -> date | None:
        day = np.nanmax(self.table.rows.day, initial=0)
        return date.fromordinal(int(day)) if day else None

    @cached_property
    def _kin(self) -> dict[tuple[str, str], list[int]]:
        grouped = defaultdict(list)
        for index, item in enumerate(self.table.items.all):
            if item.code and self.market.jobs[index] and not self.table.lump[index]:
                grouped[self.table.items.families[index], item.unit].append(index)
        return grouped

    def alternatives(self, code: str, description: str, unit: str) -> list[int]:
        items = self.table.items
        kin = self._kin.get((family_of(code), unit), [])
        return [i for i in kin if are_alternatives(code, description, items[i].code, items[i].description)]

    def comparables(self, item: int, size: float, per: float, total: float) -> tuple[Comparable, ...]:
        """The nearest in quantity and date, chosen with no regard to price. A lump sum is scaled to this bid's size."""
        rows = self.table.of_item(item)
        distance = np.abs(self.market.size(rows.item, rows.quantity, rows.total) - size) + ages(rows) / 730
        rows = rows[np.argsort(distance, kind="stable")[:MOST_COMPARABLES]]
        scaled = self.table.lump[item] & (rows.total > 0)
        rates = rows.rate * np.where(scaled, total / np.where(scaled, rows.total, 1), per)
        return tuple(
            Comparable(
                quantity=None if np.isnan(quantity) else tidy(quantity, 10),
                unit_cost=tidy(rate, 4 if self.table.lump[item] else 8),
                project=self.table.jobs[job],
                bid_date=None if np.isnan(day) else date.fromordinal(int(day)),
                source=self.table.sources[origin].decode(errors="replace"),
            )
            for quantity, rate, job, day, origin in zip(
                rows.quantity, rates, rows.job, rows.day, rows.origin, strict=True
            )
        )
