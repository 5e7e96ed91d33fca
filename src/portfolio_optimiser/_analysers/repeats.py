"""One item on several lines. That is usually meant, so these are only questions."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from portfolio_optimiser._analysers.wording import named, say
from portfolio_optimiser._domain.proposal import Question
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._evidence import Evidence
from portfolio_optimiser._valuation import rate_of

MOST_OF_A_KIND = 5
MOST_LINES = 20
LEAST_DIFFERENCE = Decimal("1.1")


def repeats(evidence: Evidence) -> Iterator[Question]:
    items = defaultdict(list)
    for line in evidence.lines:
        if (line.amount or 0) > 0 and (line.code or line.description) and line.role != "markup":
            words = " ".join(line.description.casefold().split())
            items[line.code, words, unit_name(line.unit), line.timing].append(line)
    repeated = [lines for lines in items.values() if len(lines) > 1]
    for finder in (_duplicates, _two_rates):
        found = [question for lines in repeated for question in finder(lines)]
        yield from sorted(found, key=lambda question: (-question.at_stake, question.title.en))[:MOST_OF_A_KIND]


def _duplicates(lines: list[Line]) -> Iterator[Question]:
    alike = defaultdict(list)
    for line in lines:
        alike[line.quantity, line.amount].append(line)
    for first, *others in alike.values():
        if others:
            yield Question(
                title=say("duplicate", line=named(first)),
                kind="duplicate",
                reason=say("duplicate_reason", count=len(others) + 1),
                category="error",
                lines=tuple(line.id for line in (first, *others)[:MOST_LINES]),
                at_stake=(first.amount or Decimal(0)) * len(others),
            )


def _two_rates(lines: list[Line]) -> Iterator[Question]:
    """A lump sum has no rate to compare, however it is written."""
    measured = [line for line in lines if (line.quantity or 0) > 0 and unit_name(line.unit) != "ls"]
    rates = {line: rate_of(line) / line.per for line in measured}
    if all(line.quantity == 1 for line in measured):
        return
    cheapest, *dearer = sorted(rates, key=lambda line: (rates[line], line.fingerprint))
    lowest = rates[cheapest]
    if lowest > 0 and (dearer := [line for line in dearer if rates[line] >= lowest * LEAST_DIFFERENCE]):
        yield Question(
            title=say("two_rates", line=named(cheapest)),
            kind="two-rates",
            reason=say("two_rates_reason", low=lowest, high=rates[dearer[-1]]),
            category="price",
            lines=tuple(line.id for line in (cheapest, *dearer[-MOST_LINES:])),
            at_stake=sum(((rates[line] - lowest) * (line.quantity or 0) for line in dearer), Decimal(0)),
        )
