"""How this bid stands in total against the others in its own file."""

from decimal import Decimal
from typing import NamedTuple

from portfolio_optimiser._domain.schedule import RivalBid, Schedule
from portfolio_optimiser._domain.text import Text, money, shorten
from portfolio_optimiser._prices.table import LARGEST
from portfolio_optimiser._prices.wording import say


class Totals(NamedTuple):
    """Over the lines that both price."""

    name: str
    ours: Decimal
    theirs: Decimal
    left_out: int


def standing(schedule: Schedule) -> list[Text]:
    """A bidder who is dear on one line may have made up for it on the others."""
    both = [(rival, _totals(schedule, rival)) for rival in schedule.rivals]
    said = []
    for is_estimate in (False, True):
        if known := [t for rival, t in both if rival.is_estimate == is_estimate and min(t.ours, t.theirs) > 0]:
            name, ours, theirs, left_out = min(known, key=lambda t: (t.left_out > 0, t.theirs / t.ours))
            key = "total_estimate" if is_estimate else "total_lowest" if ours <= theirs else "total_undercut"
            said.append(say(key, name=shorten(name, 60), ours=money(ours), theirs=money(theirs)))
            said += [say("total_in_part", count=left_out)] if left_out else []
    return said


def _totals(schedule: Schedule, rival: RivalBid) -> Totals:
    lines = [line for line in schedule.lines if line.in_total and line.amount and line.per > 0]
    shared = [line for line in lines if line.id in rival.unit_costs and abs(rival.unit_costs[line.id]) < LARGEST]
    ours = sum((line.amount or Decimal(0) for line in shared), Decimal(0))
    theirs = sum((rival.unit_costs[line.id] * (line.quantity or 1) / line.per for line in shared), Decimal(0))
    return Totals(rival.name, ours, theirs, len(lines) - len(shared))
