"""What a run is asked to look for, and what became of each approach."""

from datetime import datetime
from typing import Literal

from pydantic import Field, field_validator

from portfolio_optimiser._domain.base import Record
from portfolio_optimiser._domain.finding import Stage


class Approach(Record):
    id: str = Field(default="", max_length=60)
    """Given by the run if empty."""
    title: str = Field(min_length=1, max_length=200)
    description: str = Field(default="", max_length=2000)
    lines: tuple[str, ...] = ()
    """Ids or codes of lines to start from."""


class Mandate(Record):
    objective: str = Field(default="", max_length=2000)
    approaches: tuple[Approach, ...] = Field(default=(), max_length=100)


class ApproachOutcome(Record):
    approach: Approach
    outcome: Literal["validated", "conditional", "rejected", "declined", "not_reached"]
    reason: str = ""
    stage: Stage | None = None
    """Where it was rejected."""
    finding_id: str = ""
    rounds: int = 0
    tokens: int = 0
    unknown_lines: int = 0
    """Lines it named that the schedule lacks, over all its drafts."""
    guessed_paths: int = 0
    """Concepts or folders it asked for that do not exist."""


class Delivery(Record):
    """What an evidence pack holds of the bundles, and what it leaves out."""

    bundle_hashes: dict[str, str]
    delivered: int
    withheld: dict[str, int]
    """Counts by reason."""
    rest_reachable: bool


class Review(Record):
    """A person's answer to a mandate."""

    request_id: str
    decision: Literal["approve", "revise", "reject"]
    text: str = Field(default="", max_length=2000)
    reviewer: str = ""
    at: datetime | None = None

    @field_validator("request_id", "decision", mode="before")
    @classmethod
    def _as_typed(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value
