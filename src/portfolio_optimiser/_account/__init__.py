"""What each finding is worth now, given the verdicts and the latest revision. Pure, and the source of all totals."""

from portfolio_optimiser._account.account import Account, ProjectHistory, draw_up
from portfolio_optimiser._account.agreed_rates import at_agreed_rate
from portfolio_optimiser._account.binding import FindingIndex, Successions, in_force
from portfolio_optimiser._account.choosing import Chosen, Limits, choose
from portfolio_optimiser._account.comparison import compare, with_approved
from portfolio_optimiser._account.delivery import Succession, name_when_gone, rebased
from portfolio_optimiser._account.stacking import Saving
from portfolio_optimiser._account.totals import against_goal

__all__ = [
    "Account",
    "Chosen",
    "FindingIndex",
    "Limits",
    "ProjectHistory",
    "Saving",
    "Succession",
    "Successions",
    "against_goal",
    "at_agreed_rate",
    "choose",
    "compare",
    "draw_up",
    "in_force",
    "name_when_gone",
    "rebased",
    "with_approved",
]
