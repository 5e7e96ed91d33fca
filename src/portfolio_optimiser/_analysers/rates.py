"""Rates that another bidder would probably have undercut, and rates so low that they are a risk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

import numpy as np

from portfolio_optimiser._analysers.wording import named
from portfolio_optimiser._domain.figure import Figure, PriceEvidence
from portfolio_optimiser._domain.proposal import NewUnitCost, Proposal, Question
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Catalogue, Text
from portfolio_optimiser._evidence import Evidence
from portfolio_optimiser._prices import tidy
from portfolio_optimiser._valuation import rate_of

say = Catalogue(Path(__file__).with_name("prices.toml"))

MOST_LINES = 100
MOST_UNCALIBRATED = 15
MOST_LOW = 5
SURE_ENOUGH = 0.75
UNLIKELY = 0.15
VERY_LOW = Decimal("0.6")
"""Of the expected rate."""


def rates(evidence: Evidence) -> Iterator[Proposal | Question]:
    if evidence.prices.is_empty:
        return
    high: list[tuple[Decimal, Sequence[Line], PriceEvidence]] = []
    low, smallest, floor = [], evidence.policy.smallest_saving, max(SURE_ENOUGH, least_chance(evidence))
    for lines in alike(evidence.lines):
        chance, rate, amount = evidence.prices.chance_of_lower(lines[0]), rate_of(lines[0]), amount_of(lines)
        if chance is None or (chance > UNLIKELY and (chance < floor or amount < smallest)):
            continue
        if (prices := evidence.prices.of_line(lines[0])) is None:
            continue
        gap = amount * (1 - prices.unit_cost / rate)
        if gap > 0 and chance >= floor:
            high.append((gap, lines, prices))
        elif rate <= VERY_LOW * prices.unit_cost and chance <= UNLIKELY:
            low.append(_low(lines, prices, -gap))
    high.sort(key=lambda found: (-found[0], found[1][0].fingerprint))
    yield from (_high(lines, prices) for _, lines, prices in high if prices.calibrated)
    yield from [_high(lines, prices) for _, lines, prices in high if not prices.calibrated][:MOST_UNCALIBRATED]
    yield from sorted(low, key=lambda question: (-question.at_stake, question.title.en))[:MOST_LOW]


def alike(lines: Sequence[Line]) -> list[list[Line]]:
    """The priced lines. Those of one item at one rate are one point to raise, and come together, largest first."""
    grouped = defaultdict(list)
    for line in lines:
        if (line.amount or 0) > 0 and rate_of(line) > 0:
            grouped[line.code, line.description, line.unit, rate_of(line), line.per, line.timing, line.role].append(
                line
            )
    return [
        sorted(group, key=lambda line: (-(line.amount or 0), line.fingerprint))[:MOST_LINES]
        for group in grouped.values()
    ]


def amount_of(lines: Sequence[Line]) -> Decimal:
    return sum((line.amount or Decimal(0) for line in lines), Decimal(0))


def least_chance(evidence: Evidence) -> float:
    """Just above the gate's floor, so that sampling never turns a finding into a refusal."""
    return float(evidence.policy.least_chance) + 0.01


def chance_below(prices: PriceEvidence, rate: Decimal) -> float:
    return float(np.interp(float(rate) * (1 - 1e-6), prices.spread.values, prices.spread.probabilities))


def reference(prices: PriceEvidence) -> Figure:
    return Figure(value=prices.unit_cost, basis="reference", source=prices.code, spread=prices.spread, prices=prices)


def _reason(key: str, rate: Decimal, prices: PriceEvidence) -> Text:
    """What the others offered, and their totals, are what a meeting asks for first."""
    reason = say(key, rate=rate, expected=tidy(prices.unit_cost))
    return say("with_basis", reason=reason, basis=prices.explanation) if prices.matched_by == "rival" else reason


def _high(lines: Sequence[Line], prices: PriceEvidence) -> Proposal:
    rate = rate_of(lines[0])
    return Proposal(
        title=say("high", line=named(lines[0]), rate=rate),
        kind="rate",
        reason=_reason("high_reason", rate, prices),
        changes=tuple(NewUnitCost(line=line.id, figure=reference(prices)) for line in lines),
        origin="analyser",
        conditions=(say("confirm_match"),) if prices.matched_by == "description" else (),
    )


def _low(lines: Sequence[Line], prices: PriceEvidence, exposure: Decimal) -> Question:
    return Question(
        title=say("low", line=named(lines[0])),
        kind="low-rate",
        reason=_reason("low_reason", rate_of(lines[0]), prices),
        category="price",
        lines=tuple(line.id for line in lines),
        at_stake=exposure,
        prices=prices,
    )
