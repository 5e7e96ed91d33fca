"""Which siblings code may put forward on its own. A model or a person can still propose the rest."""

import numpy as np

from portfolio_optimiser._domain.figure import PriceEvidence
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._prices.bases import like_for_like
from portfolio_optimiser._prices.bid import own_rate
from portfolio_optimiser._prices.history import History
from portfolio_optimiser._prices.siblings import differ_by_label

WORTH_A_CHANGE = 0.9
ANOTHER_THING = 0.5
"""A type at less than this share of the price is not the same work."""
RARE = 0.1
"""Of the projects that use the line's own item."""
WELL_KNOWN = 20
"""If an item on this many projects is not priced beside another type, their prices are from different kinds of job."""
MISSED = 3
"""By chance alone, an item that was due on this many projects is on none of them one time in twenty."""


def is_credible(
    line: Line, other: PriceEvidence, history: History, item: int | None, own_item: int | None, in_this_bid: bool
) -> bool:
    """`item` and `own_item` are the places in the history of the sibling and of the line's own item."""
    jobs = 0 if own_item is None or history.market.lump[own_item] else history.market.jobs[own_item]
    if item is not None and not in_this_bid and (history.market.jobs[item] < RARE * jobs or _is_retired(history, item)):
        return False
    ratio, is_weak = float(other.unit_cost / line.per) / own_rate(line), False
    if item is not None and own_item is not None and jobs:
        # Held against the line's own rate, every sibling of an overpriced line would look cheap.
        ratio, is_paired = like_for_like(line, history, item, own_item)
        is_weak = jobs >= WELL_KNOWN and not (is_paired or in_this_bid)
    if not differ_by_label(line.description, other.description):
        return ratio <= WORTH_A_CHANGE
    # Among things that are counted, such as signs and inlets, a type letter mostly names a size.
    return unit_name(line.unit) != "each" and not is_weak and ANOTHER_THING <= ratio <= WORTH_A_CHANGE


def _is_retired(history: History, item: int) -> bool:
    """A superseded item is missing from the newest projects, on which its earlier use would have put it."""
    days, lettings = history.table.of_item(item).day, history.job_days
    if np.isnan(days).any():
        return False
    share = (history.market.jobs[item] - 1) / np.count_nonzero((lettings >= days.min()) & (lettings <= days.max()))
    return bool(share * np.count_nonzero(lettings > days.max()) >= MISSED)
