"""What the other bidders offered for the same item on the same job."""

import numpy as np

from portfolio_optimiser._prices.table import Floats, Mask, Rows

WHOLE_BID = 0.7
"""A bid with fewer than this share of the fullest bid's items is a part, and its total ranks nothing."""


def rival_rates(rows: Rows) -> Floats:
    """For each row the median of the others, or NaN if there is none."""
    order = np.lexsort((rows.rate, rows.job, rows.item))
    item, job, rate = rows.item[order], rows.job[order], np.append(rows.rate[order], np.nan)
    first = np.ones(len(rows), dtype=np.bool_)
    first[1:] = (np.diff(item) != 0) | (np.diff(job) != 0)
    group = np.cumsum(first) - 1
    start, others = np.flatnonzero(first)[group], np.bincount(group)[group] - 1
    place = np.arange(len(rows)) - start
    low, high = (rate[start + middle + (middle >= place)] for middle in ((others - 1) // 2, others // 2))
    # Rows of one bid stand apart only where no bidder is named, and are then no rivals.
    contested = np.bincount(group, rows.bid[order] != rows.bid[order][start])[group] > 0
    found = np.empty(len(rows))
    found[order] = np.where(contested, (low + high) / 2, np.nan)
    return found


def in_lowest_bid(rows: Rows) -> Mask:
    jobs = rows.job.max(initial=0) + 1
    size, fullest, lowest = np.bincount(rows.bid)[rows.bid], np.zeros(jobs), np.full(jobs, np.inf)
    np.maximum.at(fullest, rows.job, size)
    total = np.where((size >= WHOLE_BID * fullest[rows.job]) & (rows.total > 0), rows.total, np.inf)
    np.minimum.at(lowest, rows.job, total)
    return np.asarray((total == lowest[rows.job]) & np.isfinite(total))
