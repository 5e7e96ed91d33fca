"""Sums of findings. They share cost drivers, so a total is simulated, never a sum of percentiles."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

import numpy as np

from portfolio_optimiser._domain.base import cents
from portfolio_optimiser._domain.finding import Finding, Range
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._valuation.sampling import SAMPLES, Samples, draw, percentiles, range_of


@dataclass(frozen=True)
class Outlook:
    samples: Samples
    mean: Decimal
    """The exact sum of the findings' means."""

    @property
    def range(self) -> Range:
        return range_of(self.samples).model_copy(update={"mean": self.mean})

    def percentile(self, p: float) -> Decimal:
        """The amount that the total falls below with probability `p`, from 0 to 1."""
        return cents(percentiles(self.samples, p)[0])

    def chance_of(self, amount: Decimal) -> float:
        """Of saving at least this much."""
        return float(np.mean(self.samples.round(2) >= float(amount)))


def _accumulate(findings: Iterable[Finding], policy: Policy) -> Iterator[Outlook]:
    total = Outlook(np.zeros(SAMPLES), Decimal(0))
    yield total
    for finding in findings:
        samples: Samples | float = float(finding.saving.mean)
        if valuation := finding.valuation:
            samples = draw(valuation.spread, finding.id, valuation.driver, float(policy.driver_correlation))
        total = Outlook(total.samples + samples, total.mean + finding.saving.mean)
        yield total


def running_totals(findings: Iterable[Finding], policy: Policy) -> Iterator[Outlook]:
    """The total after the first finding, after the second, and so on."""
    return islice(_accumulate(findings, policy), 1, None)


def simulate_total(findings: Iterable[Finding], policy: Policy) -> Outlook:
    return deque(_accumulate(sorted(findings, key=lambda finding: finding.id), policy), maxlen=1)[0]
