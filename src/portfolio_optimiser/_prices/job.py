"""The price evidence for one schedule."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import numpy as np

from portfolio_optimiser._domain.figure import Comparable, PriceEvidence
from portfolio_optimiser._domain.schedule import Line, Schedule
from portfolio_optimiser._domain.text import Text, percent
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._prices import bases, ranges
from portfolio_optimiser._prices.bid import as_bid, own_rate
from portfolio_optimiser._prices.history import History
from portfolio_optimiser._prices.items import code_key, family_of
from portfolio_optimiser._prices.siblings import are_alternatives
from portfolio_optimiser._prices.table import PENNY, Floats
from portfolio_optimiser._prices.wording import joined, say

MOST_SUBSTITUTES = 5
MOST_KIN = 200
MOST_NEAREST = 10
LEAST_JOBS = 3
"""An item seen on fewer projects gets an uncalibrated range."""
OFF_THE_MARKET = 1.8
LEVEL_WEIGHT = 10
"""A bid of this many lines shows half of how dear its job is."""


class JobPrices:
    def __init__(self, schedule: Schedule, history: History, warnings: tuple[str, ...] = ()) -> None:
        self._schedule, self._history, self._bid = schedule, history, as_bid(schedule, history.table)
        self._found: dict[str, PriceEvidence | None] = {}
        self.warnings = warnings
        if abs(self._level) > math.log(OFF_THE_MARKET):
            self.warnings += (
                f"The schedule's rates are about {math.exp(self._level):.2g} times the reference prices throughout. "
                "Check that they share a currency, a tax basis and a market.",
            )

    @property
    def is_empty(self) -> bool:
        return not len(self._history.table.rows) and not self._schedule.rivals

    def of_line(self, line: Line) -> PriceEvidence | None:
        """Offers on this very job come first, then earlier prices, then the owner's estimate."""
        if line.id not in self._found:
            sources: tuple[Callable[[Line], PriceEvidence | None], ...] = self._offers, self._earlier, self._estimate
            found = (source(line) for source in sources if own_rate(line))
            self._found[line.id] = next(filter(None, found), None)
        return self._found[line.id]

    def of_item(self, code: str, line: Line) -> PriceEvidence | None:
        """What another item would cost in the line's place and unit, on every basis there is."""
        if code_key(code) == code_key(line.code):
            return self.of_line(line)
        unit, history = unit_name(line.unit), self._history
        if not own_rate(line) or unit == "ls":
            return None
        here = [other for other in self._schedule.by_code.get(code, []) if unit_name(other.unit) == unit]
        listed = history.table.items.by_code.get((code_key(code), unit), [])
        item = next((item for item in listed if history.market.jobs[item] and not history.table.lump[item]), None)
        own = self._bid.matches.get(line.id)
        return bases.price_in_place(line, here[:MOST_KIN], history, item, own.item if own else None, self._level)

    def substitutes(self, line: Line) -> list[PriceEvidence]:
        """The same work in another grade, material or source, cheapest first."""
        if not line.code or not own_rate(line):
            return []
        unit, items = unit_name(line.unit), self._history.table.items
        codes = {items[item].code for item in self._history.alternatives(line.code, line.description, unit)}
        kin = self._kin.get((family_of(line.code), unit), [])[:MOST_KIN]
        codes |= {code for code, words in kin if are_alternatives(line.code, line.description, code, words)}
        priced = filter(None, (self.of_item(code, line) for code in sorted(codes)[:MOST_KIN]))
        return sorted(priced, key=lambda found: found.unit_cost)[:MOST_SUBSTITUTES]

    def nearest_codes(self, code: str) -> list[str]:
        return self._history.table.items.nearest_codes(code, MOST_NEAREST)

    @cached_property
    def _kin(self) -> dict[tuple[str, str], list[tuple[str, str]]]:
        grouped = defaultdict(set)
        for line in self._schedule.lines:
            if line.code:
                grouped[family_of(line.code), unit_name(line.unit)].add((line.code, line.description))
        return {key: sorted(names) for key, names in grouped.items()}

    @cached_property
    def _excess(self) -> Floats:
        return self._history.market.excess(self._bid.rows)

    @cached_property
    def _size(self) -> Floats:
        rows = self._bid.rows
        return self._history.market.size(rows.item, rows.quantity, rows.total)

    @cached_property
    def _level(self) -> float:
        """How dear this bid is against the market, as a logarithm."""
        market, item = self._history.market, self._bid.rows.item
        excess = self._excess[~market.lump[item] & (market.jobs[item] > 0)]
        return float(np.median(excess)) * len(excess) / (len(excess) + LEVEL_WEIGHT) if len(excess) else 0

    @cached_property
    def _forecast(self) -> Floats | None:
        """A bid that lies far off the whole market is unlike anything that was learned from."""
        return None if abs(self._level) > math.log(OFF_THE_MARKET) else self._history.forecast(self._bid.rows)

    def _earlier(self, line: Line) -> PriceEvidence | None:
        if (row := self._bid.row_of.get(line.id)) is None:
            return None
        history, market, rows, match = self._history, self._history.market, self._bid.rows, self._bid.matches[line.id]
        item, jobs, own = match.item, round(market.jobs[match.item]), math.log(own_rate(line))
        is_penny, usual = self._excess[row] < math.log(PENNY), own - self._excess[row]
        forecast = None if is_penny else self._forecast
        whole = rows.quantity[row] == 1 and np.count_nonzero(rows.item == item) == 1
        if not jobs or (market.lump[item] and not (forecast is not None and whole and history.tracks_the_job(item))):
            return None
        per, count = float(line.per), len(history.table.of_item(item))
        key = "usual_lump_sum" if market.lump[item] else "usual" if count > 1 else "listed"
        said = [
            say(key, count=count, jobs=jobs, rate=ranges.tidy(math.exp(usual) * per, 3)),
            say(f"by_{match.by}", item=" ".join(history.table.items[item][:2]).strip()),
            say("dear_bid" if self._level >= 0 else "cheap_bid", share=percent(abs(math.expm1(self._level)))),
        ]
        # A penny bid says nothing of the job.
        rates = ranges.from_market(usual if is_penny else own, usual + self._level, market.spread[item], jobs)
        if forecast is not None:
            rates = forecast[row] * own_rate(line)
        trial = history.forecaster.trial if history.forecaster and forecast is not None and jobs >= LEAST_JOBS else None
        if trial:
            said.append(say("tested", lines=trial.lines, projects=trial.projects, held=percent(trial.coverage)))
        else:
            said.append(say("untested"))
        shown = history.comparables(item, self._size[row], per, self._bid.total)
        return _evidence(line, rates, joined(said), shown, matched_by=match.by, count=count, calibrated=bool(trial))

    def _offers(self, line: Line) -> PriceEvidence | None:
        if not (offers := self._rivals(line, is_estimate=False)):
            return None
        rates = [float(offer.unit_cost / line.per) for offer in offers]
        low, high = min(offer.unit_cost for offer in offers), max(offer.unit_cost for offer in offers)
        said = say("rivals" if len(offers) > 1 else "rival", count=len(offers), low=low, high=high)
        return _evidence(line, ranges.from_rivals(rates), said, offers, matched_by="rival", count=len(offers))

    def _estimate(self, line: Line) -> PriceEvidence | None:
        if not (estimates := self._rivals(line, is_estimate=True)[:1]):
            return None
        rate = estimates[0].unit_cost
        rates = ranges.from_market(math.log(own_rate(line)), math.log(rate / line.per), bases.UNKNOWN_SPREAD, 1)
        return _evidence(line, rates, say("estimate", rate=rate), estimates, matched_by="rival", count=1)

    def _rivals(self, line: Line, *, is_estimate: bool) -> tuple[Comparable, ...]:
        least = max(PENNY * own_rate(line) * float(line.per), 1e-9)
        return tuple(
            Comparable(quantity=line.quantity, unit_cost=rate, source=rival.name)
            for rival in self._schedule.rivals
            if rival.is_estimate == is_estimate and least <= (rate := rival.unit_costs.get(line.id, 0)) < 1e15
        )


def _evidence(
    line: Line, rates: Floats, explanation: Text, comparables: tuple[Comparable, ...], **fields: object
) -> PriceEvidence:
    spread = ranges.as_spread(rates * float(line.per))
    named = {"code": line.code, "description": line.description, "unit": line.unit, "calibrated": False}
    rate = ranges.expected(spread, own_rate(line) * float(line.per))
    shown = {"unit_cost": rate, "spread": spread, "comparables": comparables, "explanation": explanation}
    return PriceEvidence.model_validate(named | shown | fields)
