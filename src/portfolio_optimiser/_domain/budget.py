"""What a run may spend on models, and the two books that every request passes through."""

from decimal import Decimal
from typing import Annotated, Protocol

from pydantic import Field

from portfolio_optimiser._domain.base import Number, Record

Dollars = Annotated[Number, Field(gt=0, le=10**9)]


class Budget(Record):
    max_tokens: int = Field(default=500_000, gt=0, le=10**12)
    max_cost: Dollars | None = None
    """In US dollars, for the whole run."""
    max_request_cost: Dollars | None = None
    max_rounds: int = Field(default=40, gt=0, le=10**6)
    """Attempts at a proposal, over all approaches."""
    concurrency: int = Field(default=4, gt=0, le=256)


class Usage(Record):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Number = Decimal(0)
    """In US dollars; zero where the model's price is unknown."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            requests=self.requests + other.requests,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=self.cost + other.cost,
        )


class Turn(Record):
    """Names one request within a run, the same on every attempt."""

    approach: str
    number: int
    request_hash: str


class Meter(Protocol):
    """One run's spending, over all its attempts, under its own caps and any portfolio's."""

    async def reserve(self, most: Usage) -> str:
        """Hold the most a request can cost, and name the reservation.

        Waits while requests in flight could make room; raises `BudgetExhausted` when none can.
        """

    def settle(self, reservation: str, used: Usage | None) -> None:
        """Charge what was used, or the whole reservation if that is not known."""

    def spent(self) -> Usage: ...


class Journal(Protocol):
    """One run's successful replies, as JSON text."""

    def recall(self, turn: Turn) -> str | None: ...

    def keep(self, turn: Turn, reply: str) -> None: ...
