"""Warnings, gathered by kind so that a thousand like rows give one sentence."""

import tomllib
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

from portfolio_optimiser._domain.base import cents
from portfolio_optimiser._schedules.sheet import listed

MOST_SINGLE = 20
_SENTENCES = tomllib.loads(Path(__file__).with_name("notes.toml").read_text(encoding="utf-8"))


def figure(amount: Decimal) -> str:
    return f"{cents(amount) if abs(amount) < 10**20 else amount:,f}"


class Notes:
    def __init__(self) -> None:
        self._single: dict[str, dict[str, None]] = defaultdict(dict)
        self._places: dict[str, list[str]] = defaultdict(list)

    def add(self, kind: str, place: str) -> None:
        """One more place where this holds."""
        self._places[kind].append(place)

    def say(self, kind: str, **values: object) -> None:
        worded = {name: figure(value) if isinstance(value, Decimal) else value for name, value in values.items()}
        self._single[kind][_SENTENCES[kind].format_map(worded)] = None

    def sentences(self, *ignored: str) -> tuple[str, ...]:
        said = []
        for sentences in self._single.values():
            said += list(sentences)[:MOST_SINGLE]
            if len(sentences) > MOST_SINGLE:
                said.append(_SENTENCES["more"].format(count=len(sentences) - MOST_SINGLE))
        said += [
            _SENTENCES[kind].format(places=listed(places))
            for kind, places in self._places.items()
            if kind not in ignored
        ]
        return tuple(dict.fromkeys(said))
