"""Picks the best set that fits the budgets, and counts no line twice."""

from portfolio_optimiser._selection.findings import choose, mark_counted, touched_by
from portfolio_optimiser._selection.problem_file import solve_file
from portfolio_optimiser._selection.solver import Candidate, Selection, solve

__all__ = ["Candidate", "Selection", "choose", "mark_counted", "solve", "solve_file", "touched_by"]
