"""Finds the lines that a measure fits, and turns it into changes on them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from portfolio_optimiser._domain.concept import Concept
from portfolio_optimiser._domain.errors import faults
from portfolio_optimiser._domain.figure import Figure, Spread
from portfolio_optimiser._domain.measure import Bounds, Measure, Recipe
from portfolio_optimiser._domain.proposal import Addition, Change, NewQuantity, NewUnitCost
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Catalogue, Text, money, percent, shorten
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._evidence.evidence import Evidence
from portfolio_optimiser._prices import is_allowance
from portfolio_optimiser._valuation import stated_value

say = Catalogue(Path(__file__).with_name("measures.toml"))

ENERGY_PRICE = "energy_price"
TOKEN = 10
"""An amount up to this only holds a line's place in the contract."""
SHORTEST_PART_OF_A_COMPOUND = 6
"""A word this long also matches inside another, as "belysning" does in "utebelysning"."""


@dataclass(frozen=True)
class Fit:
    """One recipe of a measure, and the lines that it takes."""

    name: str
    concept: Concept
    measure: Measure
    recipe: Recipe
    lines: tuple[Line, ...]

    @property
    def conditions(self) -> tuple[Text, ...]:
        return (*self.measure.conditions, *([say("confirm_indicative")] if self.measure.indicative else []))


def read_measure(concept: Concept) -> Measure | list[str]:
    """The measure in a concept's frontmatter, or what is wrong with it."""
    if "measure" not in concept.fields:
        return ["the frontmatter has no `measure` with its `recipes`"]
    try:
        return Measure.model_validate(concept.fields["measure"])
    except ValidationError as error:
        return faults(error)


def fits(evidence: Evidence, lines: Sequence[Line] | None = None) -> Iterator[Fit]:
    """Every measure in the run's scope, on those of the lines that it fits."""
    read = [(concept, read_measure(concept)) for concept in evidence.library.of_type("Measure")]
    measures = [(concept, measure) for concept, measure in read if isinstance(measure, Measure)]
    # 25.1 is earthworks in one code system and floors in another, so codes count only once words bear them out.
    borne_out = {
        concept.bundle
        for concept, measure in measures
        for recipe in measure.recipes
        if any(_by_code(recipe, line) and _mentions(recipe.words, line) for line in evidence.schedule.lines)
    }
    for concept, measure in measures:
        free = [line for line in (evidence.lines if lines is None else lines) if (line.amount or 0) > TOKEN]
        for recipe in measure.recipes:
            if recipe.investment and recipe.investment.currency.upper() not in ("", evidence.schedule.currency):
                continue
            trusted = concept.bundle in borne_out or not recipe.words
            taken = {line.id: line for line in free if _takes(recipe, line, trusted)}
            if taken and _suits(recipe, evidence.schedule.lines):
                free = [line for line in free if line.id not in taken]
                yield Fit(evidence.library.name_of(concept), concept, measure, recipe, tuple(taken.values()))


def measure_kind(name: str) -> str:
    """The same in whichever bundle and folder the measure lies."""
    return f"measure:{re.split('[:/]', name)[-1]}"


def _takes(recipe: Recipe, line: Line, codes_trusted: bool) -> bool:
    if line.timing != recipe.timing or line.role == "markup":
        return False
    if not (((codes_trusted or not line.description) and _by_code(recipe, line)) or _mentions(recipe.words, line)):
        return False
    in_unit = not recipe.units or (bool(line.quantity) and unit_name(line.unit) in map(unit_name, recipe.units))
    return in_unit and not _mentions(recipe.unless, line) and not _is_set_aside(line)


def _is_set_aside(line: Line) -> bool:
    """No measure cuts a sum that the owner fixed. A running cost is real, even where its unit is money."""
    return line.timing == "one_off" and (line.role == "provisional" or is_allowance(line.description, line.unit))


def _suits(recipe: Recipe, lines: Sequence[Line]) -> bool:
    """The other lines show what kind of job it is, and what it does already."""
    if recipe.if_schedule_has and not any(_mentions(recipe.if_schedule_has, line) for line in lines):
        return False
    return not any(_mentions(recipe.unless_schedule_has, line) for line in lines)


def _by_code(recipe: Recipe, line: Line) -> bool:
    return line.code.startswith(recipe.codes)


def _mentions(phrases: tuple[str, ...], line: Line) -> bool:
    return bool(phrases) and _pattern(phrases).match(line.description[:300].casefold()) is not None


@lru_cache(maxsize=1024)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Matches where all the words of any one phrase stand, in any order."""

    def ahead(word: str) -> str:
        edge = "" if len(word) >= SHORTEST_PART_OF_A_COMPOUND else r"\b"
        return f"(?=.*{edge}{re.escape(word)}{edge})"

    each = ("".join(map(ahead, re.findall(r"\w+", phrase.casefold()))) or "(?!)" for phrase in phrases)
    return re.compile("|".join(each), re.DOTALL)


def missing_facts(fit: Fit, evidence: Evidence) -> list[str]:
    energy = fit.recipe.energy_saving
    needed = [name for name in (energy.per, ENERGY_PRICE) if name != "unit"] if energy else []
    return [name for name in needed if evidence.project.facts.get(name, 0) <= 0]


def changes_of(fit: Fit, facts: dict[str, Decimal]) -> list[Change]:
    """The whole recipe, so that nobody can take a measure's saving without its investment."""
    recipe, changes = fit.recipe, list(_effects(fit))
    quantity = sum((line.quantity or Decimal(0) for line in fit.lines), Decimal(0))
    if energy := recipe.energy_saving:
        size, price = quantity if energy.per == "unit" else facts[energy.per], facts[ENERGY_PRICE]
        note = say("energy", kwh=money(energy.likely * size), each=energy.likely, size=size, price=price)
        figure = _figure(fit, energy, size * price, note)
        saved = say("energy_saved", lines=shorten(", ".join(line.label for line in fit.lines), 120))
        changes.append(
            Addition(action="add_saving", description=saved, figure=figure, timing="annual", years=recipe.years)
        )
    if cost := recipe.investment:
        amount = sum((line.amount or Decimal(0) for line in fit.lines), Decimal(0))
        size = {"cost": amount, "unit": quantity, "project": Decimal(1)}[cost.per]
        note = say(f"investment_per_{cost.per}", each=cost.likely, share=percent(cost.likely), size=size)
        figure = _figure(fit, cost, size, note)
        changes.append(
            Addition(action="add_cost", description=say("investment"), figure=figure, service_life=cost.service_life)
        )
    return changes


def _effects(fit: Fit) -> Iterator[Change]:
    if (effect := fit.recipe.effect) is None:
        return
    shares = effect.low, effect.likely, effect.high
    note = say("effect", **dict(zip(("low", "likely", "high"), map(percent, shares), strict=True)))
    for line in fit.lines:
        kind = NewQuantity if effect.of == "quantity" and line.quantity else NewUnitCost
        before = stated_value(line, "quantity" if kind is NewQuantity else "unit_cost")
        after = [before * (1 - share) for share in shares]
        figure = Figure(value=after[1], basis="measure", source=fit.name, spread=Spread.through(*after), note=note)
        yield kind(line=line.id, figure=figure, years=fit.recipe.years if line.timing == "annual" else None)


def _figure(fit: Fit, bounds: Bounds, size: Decimal, note: Text) -> Figure:
    spread = Spread.through(bounds.low * size, bounds.likely * size, bounds.high * size)
    return Figure(value=bounds.likely * size, basis="measure", source=fit.name, spread=spread, note=note)
