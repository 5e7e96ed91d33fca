"""Everything that a proposal may rest on."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.project import Project
from portfolio_optimiser._domain.schedule import Line, Schedule
from portfolio_optimiser._domain.verdict import Verdict
from portfolio_optimiser._knowledge import Library
from portfolio_optimiser._prices import JobPrices


@dataclass(frozen=True)
class Evidence:
    project: Project
    schedule: Schedule
    library: Library
    prices: JobPrices
    now: datetime
    verdicts: tuple[Verdict, ...] = ()

    @property
    def policy(self) -> Policy:
        return self.project.policy

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The lines that count in the total and lie within the run's scope."""
        return tuple(line for line in self.schedule.lines if line.in_total and self.project.scope.holds_line(line))
