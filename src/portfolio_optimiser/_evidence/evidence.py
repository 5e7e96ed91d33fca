"""Everything that a proposal may rest on."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from portfolio_optimiser._domain.estimate import Estimate, EstimatedLine
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.project import Project
from portfolio_optimiser._domain.schedule import Line, Schedule
from portfolio_optimiser._domain.verdict import Verdict
from portfolio_optimiser._knowledge import Library
from portfolio_optimiser._prices import JobPrices
from portfolio_optimiser._valuation import baseline_value


@dataclass(frozen=True)
class Evidence:
    project: Project
    schedule: Schedule
    library: Library
    prices: JobPrices
    now: datetime
    verdicts: tuple[Verdict, ...] = ()
    estimate: Estimate | None = None
    """Before the tender. There is no bid yet, so no rate is a saving."""

    @property
    def policy(self) -> Policy:
        return self.project.policy

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The lines that count in the total and lie within the run's scope."""
        return tuple(line for line in self.schedule.lines if line.in_total and self.project.scope.holds_line(line))

    @cached_property
    def known_companions(self) -> dict[Line, list[Line]]:
        """Each approach, tool and check of a study asks for those of the same few lines."""
        return {}

    @cached_property
    def estimated(self) -> dict[str, EstimatedLine]:
        """By line id."""
        return {line.id: line for line in self.estimate.lines} if self.estimate else {}

    @cached_property
    def smallest_saving(self) -> Decimal:
        """The least that is worth an engineer's time on a job of this size."""
        return self.policy.smallest_on(self._baseline)

    def smallest_of_kind(self, kind: str) -> Decimal:
        """Rates and errors have limits of their own."""
        if kind == "rate":
            return self.policy.smallest_rate_on(self._baseline)
        if kind == "duplicate":
            return self.policy.smallest_repeat_on(self._baseline)
        is_slip = kind in ("amount", "amount-factor", "sum")
        return self.policy.smallest_error_on(self._baseline) if is_slip else self.smallest_saving

    @cached_property
    def _baseline(self) -> Decimal:
        return baseline_value([line for line in self.schedule.lines if line.in_total], self.policy)
