"""Owns the tables: runs, findings, verdicts, reviews, the journal of replies and the meter of spending."""

from portfolio_optimiser._store.presence import Presence
from portfolio_optimiser._store.records import Frozen, Lease, LeaseLost, PendingReview, RunRecord, RunState
from portfolio_optimiser._store.store import Store

__all__ = ["Frozen", "Lease", "LeaseLost", "PendingReview", "Presence", "RunRecord", "RunState", "Store"]
