"""Amounts that differ from quantity times rate by more than rounding explains."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from portfolio_optimiser._analysers.wording import named, say
from portfolio_optimiser._domain.figure import Figure
from portfolio_optimiser._domain.proposal import Correction, Proposal, Question
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import money
from portfolio_optimiser._evidence import Evidence
from portfolio_optimiser._valuation import misstated_by

FEWEST_IN_A_PATTERN = 3
MOST_SHOWN = 100
USUAL_FACTORS = tuple(map(Decimal, ("1.25", "1.19", "1.2", "1.21", "12")))
"""VAT in the countries whose headers are read, and twelve months."""


def misstated_amounts(evidence: Evidence) -> Iterator[Proposal | Question]:
    """Lines that are all off by one factor point to a missing column, such as months or VAT, and not to slips."""
    off = [(line, excess) for line in evidence.lines if (excess := misstated_by(line))]
    off.sort(key=lambda pair: (-abs(pair[1]), pair[0].fingerprint))
    factors = Counter(_factor(line, excess) for line, excess in off)
    patterns = [factor for factor, count in factors.items() if factor and count >= FEWEST_IN_A_PATTERN]
    for factor in patterns:
        yield _pattern(factor, [pair for pair in off if _factor(*pair) == factor])
    single = [pair for pair in off if _factor(*pair) not in patterns]
    for line, excess in single[:MOST_SHOWN]:
        yield _single(line, excess, len(single) > max(FEWEST_IN_A_PATTERN, len(evidence.lines) // 2))


def _factor(line: Line, excess: Decimal) -> Decimal | None:
    product = (line.amount or Decimal(0)) - excess
    return round((product + excess) / product, 3) if product else None


def _single(line: Line, excess: Decimal, most_are_off: bool) -> Proposal | Question:
    amount = line.amount or Decimal(0)
    product = amount - excess
    figures = {"quantity": line.quantity, "rate": line.unit_cost, "product": money(product, 2)}
    reason = say("misstated_reason", amount=money(amount, 2), **figures)
    if excess < 0 or product <= 0:
        title = say("understated" if excess < 0 else "unexplained", line=named(line))
        return Question(
            title=title, kind="amount", reason=reason, category="error", lines=(line.id,), at_stake=abs(excess)
        )
    doubts = [say("confirm_factor", factor=factor)] if (factor := _factor(line, excess)) in USUAL_FACTORS else []
    return Proposal(
        title=say("overstated", line=named(line)),
        kind="amount",
        reason=reason,
        changes=(Correction(line=line.id, figure=Figure(value=product, basis="schedule", source=line.id)),),
        origin="analyser",
        conditions=(*doubts, *([say("confirm_columns")] if most_are_off else [])),
    )


def _pattern(factor: Decimal, off: list[tuple[Line, Decimal]]) -> Question:
    return Question(
        title=say("one_factor", count=len(off), factor=factor),
        kind="amount-factor",
        reason=say("one_factor_reason"),
        category="error",
        lines=tuple(line.id for line, _ in off[:MOST_SHOWN]),
        at_stake=abs(sum((excess for _, excess in off), Decimal(0))),
    )
