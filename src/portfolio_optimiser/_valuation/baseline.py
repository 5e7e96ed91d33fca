"""Where a schedule's money is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from portfolio_optimiser._domain.base import cents
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._valuation.life_cycle import present_value, yearly

_CODE_START = re.compile(r"[^\W_]+")
FEWEST_GROUPS = 4
"""With fewer than this, a grouping says too little, and the next finer one is used."""


def _cost(lines: Iterable[Line]) -> Decimal:
    return sum((line.amount or Decimal(0) for line in lines), Decimal(0))


def baseline_value(lines: Sequence[Line], policy: Policy) -> Decimal:
    """One-off lines, plus annual lines over the study period."""
    factor = present_value(yearly(1, policy.study_period, policy.escalation), policy.discount_rate)
    annual = _cost(line for line in lines if line.timing == "annual")
    return cents(_cost(lines) + annual * (factor - 1))


def _code_start(line: Line) -> str:
    found = _CODE_START.match(line.code)
    return found[0] if found else line.section or line.label


def cost_groups(lines: Sequence[Line]) -> list[tuple[str, list[Line]]]:
    """Lines by section, else by the start of their code, else singly. Costliest first."""
    for key in (lambda line: line.section or _code_start(line), _code_start, lambda line: line.label):
        groups = defaultdict(list)
        for line in lines:
            groups[key(line)].append(line)
        if len(groups) >= FEWEST_GROUPS:
            break
    named = [(_name(name, members), members) for name, members in groups.items()]
    return sorted(named, key=lambda group: (-_cost(group[1]), group[0]))


def _name(key: str, lines: list[Line]) -> str:
    """A bare code says little, so it is shown with its costliest line."""
    costliest = max(lines, key=lambda line: (line.amount or 0, line.description))
    if key in (costliest.section, costliest.label):
        return shorten(key, 80)
    others = {line.description for line in lines} - {costliest.description}
    return f"{key} {shorten(costliest.description, 60)}".strip() + (f" (+{len(others)})" if others else "")
