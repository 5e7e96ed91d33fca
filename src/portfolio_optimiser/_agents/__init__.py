"""Models at work: planning, proposing and checking, within a hard budget. The only importer of Pydantic AI."""

from portfolio_optimiser._agents.doctor import probe
from portfolio_optimiser._agents.preparation import preview
from portfolio_optimiser._agents.team import Team

__all__ = ["Team", "preview", "probe"]
