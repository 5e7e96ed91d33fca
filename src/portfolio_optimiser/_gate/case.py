"""What the gate is given to judge by, and how it words a refusal."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path

from portfolio_optimiser._domain.concept import Concept, Scope
from portfolio_optimiser._domain.finding import Problem, Stage
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.project import ProjectStage
from portfolio_optimiser._domain.schedule import Schedule
from portfolio_optimiser._domain.text import Catalogue, shorten

MOST_CHOICES = 10
LONGEST_ECHO = 90
"""A refusal repeats this much of any text, however long the input."""

say = Catalogue(Path(__file__).with_name("messages.toml"))


@dataclass(frozen=True)
class Case:
    schedule: Schedule
    now: datetime
    project: str = ""
    stage: ProjectStage = "tender"
    policy: Policy = field(default_factory=Policy)
    scope: Scope = field(default_factory=Scope)
    concepts: Mapping[str, Concept] = field(default_factory=dict)
    """The cited concepts that exist, by the name they were cited under."""
    neighbours: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each cited name that does not, real names near it."""
    shown: Set[tuple[str, str]] | None = None
    """The bundle and path of each concept that a model was shown."""


def refuse(stage: Stage, rule: str, choices: Iterable[str] = (), **values: object) -> Problem:
    nearest = tuple(shorten(choice, LONGEST_ECHO) for choice in islice(choices, MOST_CHOICES))
    text = say(rule, **{k: shorten(v, LONGEST_ECHO) if isinstance(v, str) else v for k, v in values.items()})
    if nearest:
        text = say("with_choices", problem=text, choices="; ".join(nearest))
    return Problem(stage=stage, rule=rule, text=text, choices=nearest)
