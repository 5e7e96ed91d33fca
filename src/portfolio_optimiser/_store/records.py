"""What the store hands out, and how stored JSON becomes a record again."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from portfolio_optimiser._domain.base import Record
from portfolio_optimiser._domain.errors import InputError, faults
from portfolio_optimiser._domain.mandate import Mandate
from portfolio_optimiser._domain.options import RunOptions
from portfolio_optimiser._domain.project import Project

RunState = Literal["queued", "running", "completed", "stopped", "parked", "interrupted", "failed"]

R = TypeVar("R", bound=BaseModel)


class Frozen(Record):
    """What the first attempt saw, so that every later one asks the same questions."""

    now: datetime
    verdict_mark: int
    """Verdicts recorded after this one are not seen."""
    hashes: dict[str, str]
    warnings: tuple[str, ...] = ()


class RunRecord(Record):
    id: str
    project: Project
    options: RunOptions
    state: RunState
    progress: str
    error: str
    created_at: datetime
    attempt: int
    """How many have begun."""
    portfolio: str | None
    """The portfolio run whose budget it shares."""
    frozen: Frozen | None


class PendingReview(Record):
    run_id: str
    project_name: str
    request_id: str
    mandate: Mandate
    asked_at: datetime
    revisions_left: int


@dataclass(frozen=True)
class Lease:
    """One attempt's right to work on a run. It lapses when the attempt ends or its process is taken for dead."""

    run_id: str
    attempt: int


class LeaseLost(InputError):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id}", "another process has taken it over.", "See portfolio-optimiser runs.")


def parse(kind: type[R], stored: str, what: str) -> R:
    try:
        return kind.model_validate_json(stored)
    except ValidationError as error:
        raise unreadable(what, faults(error)[0]) from error


def unreadable(what: str, cause: str) -> InputError:
    return InputError(f"The stored {what}", f"cannot be read ({cause}).", "Restore the database from a backup.")
