"""Schedules and savings whose amounts can be worked out in the head."""

from dataclasses import replace
from decimal import Decimal

from portfolio_optimiser._domain.proposal import Question
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._gate import pose
from tests.proposals import added, case, finding, quantity, rate, substitute
from tests.samples import schedule

ROAD = schedule("A  1000 m  300", "B  1000 m  300", "C  100000 kWh  1/year", "D  1000 kWh  10/year")
OPEN = {"conditions": (Text(en="Ask"),)}


def exact(change, line, value, *more, on=ROAD, basis="reference", source="", **fields):
    """One change with no range, from code, so that it is validated unless it is given a condition."""
    fields = {"origin": "analyser", "kind": change.__name__} | fields
    return finding(on, change(line, value, basis, band=(value, value), source=source), *more, **fields)


def measure(name, to, *more, line="C"):
    return exact(quantity, line, to, *more, basis="measure", source=name, kind=f"measure:{name}")


def cost(amount):
    return added("add_cost", amount, band=(amount, amount))


def question(kind, at_stake, line="L1", on=ROAD):
    words = Text(en=kind)
    asked = Question(title=words, kind=kind, reason=words, category="error", lines=(line,), at_stake=at_stake)
    return pose(asked, None, case(on))


def per(count, lines):
    """The same work for the same money, with each rate given for that many units."""
    priced = (replace(line, per=Decimal(count), unit_cost=line.unit_cost * count) for line in lines.lines)
    return replace(lines, lines=tuple(priced))


STONE = "53.22  Crushed stone  100 m3  400"


def kerb(measured="2100 m  900", item="75.11  Granite kerb"):
    return schedule(STONE, f"{item}  {measured}")


TENDER = kerb()
SHORTER = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), title="Shorter")
CHEAPER = finding(TENDER, rate("L2", 800, band=(800, 800)), origin="analyser", kind="rate")
CONCRETE = finding(TENDER, substitute("L2", 500, description="Concrete kerb", code="75.12", band=(500, 500)))
