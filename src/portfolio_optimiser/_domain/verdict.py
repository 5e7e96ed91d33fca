"""An expert's ruling on a finding, and what later runs learn from it."""

from datetime import datetime
from decimal import Decimal
from typing import Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from portfolio_optimiser._domain.base import Number, Record
from portfolio_optimiser._domain.finding import Decision, Finding
from portfolio_optimiser._domain.proposal import Category, Substitute

LONGEST_RATIONALE = 2000


class Features(Record):
    """A finding's structure, with none of its wording."""

    kind: str
    category: Category
    actions: tuple[str, ...]
    codes: tuple[str, ...]
    substitutes: tuple[str, ...] = ()
    """The codes of the items that would take over."""
    line_keys: tuple[str, ...]
    saving: Number
    """The expected saving that the expert saw."""
    nominal: Number
    """The saving by the arithmetic alone, which learning never moves."""
    affected_cost: Number

    @classmethod
    def of(cls, finding: Finding) -> "Features":
        valuation = finding.valuation
        return cls(
            kind=finding.kind,
            category=finding.category,
            actions=tuple(sorted({change.action for change in finding.changes})),
            codes=tuple(sorted({line.code for line in finding.lines if line.code})),
            substitutes=tuple(sorted({c.code for c in finding.changes if isinstance(c, Substitute)})),
            line_keys=finding.line_keys,
            saving=finding.saving.mean,
            nominal=valuation.nominal if valuation else finding.saving.mean,
            affected_cost=valuation.affected_cost if valuation else finding.at_stake or finding.saving.mean,
        )


class Verdict(Record):
    id: str
    project: str
    run_id: str
    finding_id: str
    decision: Decision
    rationale: str = Field(min_length=1, max_length=LONGEST_RATIONALE)
    reviewer: str = Field(min_length=1, max_length=200)
    at: datetime
    features: Features
    currency: str = ""
    adjusted_saving: Number | None = None
    realised_saving: Number | None = None
    """What was saved in the end."""

    @model_validator(mode="after")
    def _amounts_fit_the_decision(self) -> Self:
        if (self.decision == "approved_with_adjustment") != (self.adjusted_saving is not None):
            raise ValueError("an adjusted saving goes with approved_with_adjustment, and only with it")
        if self.decision == "rejected" and self.realised_saving is not None:
            raise ValueError("a rejected finding has no realised saving")
        return self

    @property
    def outcome(self) -> Decimal:
        """The best-known saving: realised, else adjusted, else as the expert saw it."""
        return next(s for s in (self.realised_saving, self.adjusted_saving, self.features.saving) if s is not None)


class WrittenVerdict(Record):
    """A verdict as it stands in an inbox file or a returned workbook."""

    model_config = ConfigDict(str_strip_whitespace=True)

    run_id: str = Field(max_length=200)
    finding_id: str = Field(max_length=200)
    decision: Decision
    rationale: str = Field(min_length=1, max_length=LONGEST_RATIONALE)
    reviewer: str = Field(default="", max_length=200)
    at: datetime | None = None
    adjusted_saving: Number | None = None
    realised_saving: Number | None = None

    @field_validator("adjusted_saving", "realised_saving")
    @classmethod
    def _is_clear(cls, amount: Decimal | None) -> Decimal | None:
        if amount and amount.as_tuple().exponent == -3 and 1 <= amount < 1000:
            raise ValueError(f"{amount} could mean {amount * 1000:.0f}; write it with no mark between the thousands")
        return amount


class Lesson(Record):
    """A verdict, cut down to what a model may see."""

    verdict_id: str
    decision: Decision
    kind: str
    codes: tuple[str, ...]
    rationale: str
    """Bounded, and still untrusted text."""
    same_project: bool
