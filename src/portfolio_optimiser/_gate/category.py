"""What sort of saving a set of changes is. Code decides, whatever the proposer calls it."""

from collections.abc import Sequence

from portfolio_optimiser._domain.proposal import Addition, Category, Change, Removal
from portfolio_optimiser._domain.schedule import Schedule
from portfolio_optimiser._valuation import stated_value

_GRAVEST_FIRST: tuple[Category, ...] = ("scope", "design", "price", "error")


def category_of(changes: Sequence[Change], schedule: Schedule) -> Category:
    found = {_category(change, schedule) for change in changes}
    return next((category for category in _GRAVEST_FIRST if category in found), "design")


def _category(change: Change, schedule: Schedule) -> Category | None:
    if isinstance(change, Addition):
        return "design" if change.action == "add_saving" else None
    if isinstance(change, Removal) or change.figure.value == 0:
        return "scope"
    if change.action == "correct_amount":
        return "error"
    if change.action == "substitute" or change.figure.basis in ("ratio", "measure", "verdict"):
        return "design"
    if change.action == "unit_cost":
        return "price"
    # Using less each year is the same service for less. Building less, on nothing but a say-so, is not.
    line = schedule.by_id.get(change.line)
    builds_less = line and line.timing == "one_off" and change.figure.value < stated_value(line, "quantity")
    return "scope" if builds_less and change.figure.basis != "quote" else "design"
