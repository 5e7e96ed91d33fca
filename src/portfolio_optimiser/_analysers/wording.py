"""The sentences of the analysers that need no reference prices."""

from pathlib import Path

from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Catalogue, shorten

say = Catalogue(Path(__file__).with_name("wording.toml"))


def named(line: Line) -> str:
    return shorten(line.label, 90)
