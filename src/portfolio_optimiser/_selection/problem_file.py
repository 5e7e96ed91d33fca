"""A selection problem written as JSON."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from portfolio_optimiser._domain.base import Number, Record
from portfolio_optimiser._domain.files import read_record
from portfolio_optimiser._selection.solver import Candidate, Selection, solve

Bounded = Annotated[Number, Field(ge=-(10**14), le=10**14)]


class _Open(Record):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class _Option(_Open):
    id: str
    value: Bounded
    uses: dict[str, Bounded] = {}


class _Problem(_Open):
    candidates: tuple[_Option, ...] = Field(max_length=100_000)
    budgets: dict[str, Annotated[Bounded, Field(ge=0)]] = {}
    conflicts: tuple[tuple[str, ...], ...] = ()
    requires: tuple[tuple[str, str], ...] = ()

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        ids = Counter(candidate.id for candidate in self.candidates)
        if repeated := [name for name, count in ids.items() if count > 1]:
            raise ValueError(f"the candidate id {repeated[0]!r} is used more than once")
        if unknown := [name for group in (*self.conflicts, *self.requires) for name in group if name not in ids]:
            raise ValueError(f"conflicts or requires name {unknown[0]!r}, which is no candidate")
        if unknown := [name for candidate in self.candidates for name in candidate.uses if name not in self.budgets]:
            raise ValueError(f"a candidate uses {unknown[0]!r}, which is not among the budgets")
        return self


def solve_file(path: Path, time_limit: float) -> Selection:
    problem = read_record(path, _Problem)
    candidates = [Candidate(option.id, option.value, option.uses) for option in problem.candidates]
    return solve(candidates, problem.budgets, problem.conflicts, problem.requires, time_limit)
