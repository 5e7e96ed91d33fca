"""A proposal with its status and its value."""

from decimal import Decimal
from typing import Literal

from pydantic import ConfigDict, Field, computed_field

from portfolio_optimiser._domain.base import Number, Record
from portfolio_optimiser._domain.concept import Citation, Requirement
from portfolio_optimiser._domain.figure import PriceEvidence, Spread
from portfolio_optimiser._domain.proposal import Category, NewUnitCost, Origin, Removal, StoredChanges, Substitute
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Text

Status = Literal["validated", "conditional", "question", "rejected"]
Stage = Literal["shape", "baseline", "grounding", "requirement", "feasibility", "uncertainty", "checker", "expert"]
Decision = Literal["approved", "rejected", "approved_with_adjustment", "withdrawn"]
Standing = Literal["conditional", "validated", "approved", "delivered", "realised", "to_review", "lapsed"]
"""How far a saving has come. The last two are approvals that a revision of the schedule has overtaken."""
Money = Literal["error", "design", "rate", "rule_of_thumb"]
"""The four kinds of money. They differ in how sure they are, so no headline adds them up under one word."""


class Problem(Record):
    """One reason for a refusal: what was found, what is allowed, and the nearest valid choices."""

    model_config = ConfigDict(extra="ignore")  # `message` is written out, and derived again on reading

    stage: Stage
    rule: str
    """A stable name, such as `unknown_line`."""
    text: Text
    choices: tuple[str, ...] = ()
    line: str = Field(default="", exclude_if=lambda line: not line)
    """For `unknown_line`: the name that no line has."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        return self.text.en


class Range(Record):
    """An uncertain amount. Nine times in ten it is at least `p10`."""

    mean: Number = Decimal(0)
    p10: Number = Decimal(0)
    p50: Number = Decimal(0)
    p90: Number = Decimal(0)


class LineEffect(Record):
    """One line after a proposal's changes, at the figures' stated values."""

    line: str
    quantity: Number | None
    unit_cost: Number | None
    """For a part substituted, the average over the whole line."""
    amount: Number
    factor: Number
    """The present value of 1 on this line: 1 for a one-off line."""
    saving: Number
    """(The line's amount - `amount`) x `factor`."""


class AddedEffect(Record):
    """An amount outside the schedule. Its present value is negative for a cost."""

    description: Text
    amount: Number
    present_value: Number


class Valuation(Record):
    nominal: Number
    """The net present value at the figures' stated values: lines and additions, less redesign."""
    affected_cost: Number
    lines: tuple[LineEffect, ...] = ()
    additions: tuple[AddedEffect, ...] = ()
    redesign: Number = Decimal(0)
    investment: Number = Decimal(0)
    """What must be paid at the start, beyond what is saved then."""
    annual_saving: Number | None = None
    """In the first year."""
    energy: Number | None = None
    """The kWh saved a year, as far as they are known."""
    years: int | None = None
    savings_to_investment: Number | None = None
    payback_year: int | None = None
    discounted_payback_year: int | None = None
    owner_share: Number | None = None
    """The owner's part of the expected saving, where the contract splits it."""
    chance: float
    """Of any saving."""
    spread: Spread
    """The net saving's distribution; totals are simulated from it."""
    driver: str
    """Findings with the same cost driver tend to turn out high or low together."""
    range_notes: tuple[Text, ...] = ()
    """Ranges that the policy supplied."""


class Ruling(Record):
    """An expert's verdict, as shown with a finding."""

    verdict_id: str
    decision: Decision
    rationale: str
    reviewer: str
    project: str
    same_finding: bool
    """False when it was given on a similar finding."""


class Judged(Record):
    """The parts of a finding that verdicts can change, as the gate and the checker left them."""

    status: Status
    conditions: tuple[Text, ...]
    saving: Range
    valuation: Valuation | None
    notes: tuple[Text, ...]


class Finding(Record):
    model_config = ConfigDict(extra="ignore")  # `title` is written out, and derived again on reading

    id: str
    """Hashes project, kind and changes."""
    former_ids: tuple[str, ...] = ()
    """Other ids that it has had. They still name it, and verdicts given under them still bind."""
    heading: Text
    kind: str
    category: Category
    status: Status
    origin: Origin
    reason: Text
    problems: tuple[Problem, ...] = ()
    conditions: tuple[Text, ...] = ()
    lines: tuple[Line, ...] = ()
    """The baseline lines it changes, or asks about."""
    line_keys: tuple[str, ...] = ()
    """Their `Schedule.keys`, in the same order."""
    changes: StoredChanges = ()
    saving: Range = Range()
    """Zero for a question and for what the gate refused."""
    valuation: Valuation | None = None
    citations: tuple[Citation, ...] = ()
    """Every quote it rests on, the governing clause first."""
    requirement: Requirement | None = None
    prices: PriceEvidence | None = None
    at_stake: Number | None = None
    break_even: Number | None = None
    if_approved: Range | None = None
    """For a lead with arithmetic: the saving that counts once an expert approves it. It has a valuation too."""
    approach: str = ""
    checked: bool = False
    """Whether a checker has passed it. Only a model's proposal needs one."""
    counted: bool = False
    """Whether selection put it in the totals."""
    money: Money | None = None
    """Which kind of money a counted finding is."""
    overlaps: tuple[str, ...] = ()
    """The counted findings that keep it out of the totals."""
    rulings: tuple[Ruling, ...] = ()
    notes: tuple[Text, ...] = ()
    """Remarks that are not conditions, such as how earlier verdicts moved the estimate."""
    rank_weight: float = 1.0
    """Scales the expected saving when findings are ranked; verdicts on similar findings move it."""
    before_verdicts: Judged | None = None
    """Set where verdicts have changed its status or its amounts."""
    standing: Standing | None = None
    """A question, and what is rejected, has none."""
    verdict_id: str = ""
    """The latest verdict on it, even a withdrawal. The next one can name this as the one that it replaces."""
    approved_before: Number | None = None
    """The amount that was approved, where a revision has changed it since."""
    delivered: Number | None = None
    """The part of an approved saving that the revised schedule holds already."""
    alone: Number | None = None
    """The expected saving if it were the only one, where stacking has made it smaller."""
    stacked_on: tuple[str, ...] = ()
    """The counted findings that come before it on its lines."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def title(self) -> str:
        return self.heading.en

    @property
    def passed(self) -> bool:
        return self.status in ("validated", "conditional")

    @property
    def is_approved(self) -> bool:
        return self.standing in ("approved", "delivered", "realised")

    @property
    def negotiable_rate(self) -> NewUnitCost | Substitute | None:
        """The change that a verdict can agree a rate for. None if it sets no rate, or the rates of several items."""
        lines = {line.id: line for line in self.lines}
        items = {}
        for change in self.changes if self.valuation else ():
            if isinstance(change, NewUnitCost | Substitute):
                line = lines[change.line]
                item = change if isinstance(change, Substitute) else line
                items[item.code, item.description, line.unit, line.per] = change
        return items.popitem()[1] if len(items) == 1 else None

    @property
    def kind_of_money(self) -> Money:
        """What the saving rests on, whether or not it is counted."""
        if self.category == "error":
            return "error"
        if any(not isinstance(change, Removal) and change.figure.basis == "measure" for change in self.changes):
            return "rule_of_thumb"
        return "rate" if self.category == "price" else "design"
