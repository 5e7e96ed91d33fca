"""What takes a finding's arithmetic to the saving that is counted after verdicts."""

from dataclasses import dataclass
from decimal import Decimal

from portfolio_optimiser._domain.finding import Finding
from portfolio_optimiser._reports.arithmetic import line_steps


@dataclass(frozen=True)
class Adjustment:
    worth: Decimal
    """A present value, negative where the saving is lowered."""
    reduction: Decimal
    """The same as the schedule shows it: one year's share, on annual lines."""
    in_schedule: bool
    """Not where the finding cuts no line, or also saves outside the schedule."""


def adjustment_of(finding: Finding) -> Adjustment | None:
    """None unless an approval, or verdicts on similar findings, have set the amount."""
    approved = any(ruling.same_finding and ruling.decision != "rejected" for ruling in finding.rulings)
    moved = finding.before_verdicts and finding.before_verdicts.saving.mean != finding.saving.mean
    if not (finding.valuation and (approved or moved) and (worth := finding.saving.mean - finding.valuation.nominal)):
        return None
    cut = sum(((line.amount or 0) - effect.amount for line, effect in line_steps(finding) if effect), Decimal(0))
    value = sum(effect.saving for effect in finding.valuation.lines)
    if cut <= 0 or value <= 0 or any(change.action == "add_saving" for change in finding.changes):
        return Adjustment(worth, worth, in_schedule=False)
    return Adjustment(worth, worth * cut / value, in_schedule=True)
