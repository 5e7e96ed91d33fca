"""A finding's sum, step by step, and the basis of each figure in it."""

from dataclasses import dataclass
from decimal import Decimal

from portfolio_optimiser._domain.figure import Figure, PriceEvidence
from portfolio_optimiser._domain.finding import AddedEffect, Finding, LineEffect
from portfolio_optimiser._domain.proposal import Addition, Change, NewQuantity, NewUnitCost, Removal, Substitute
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._reports.wording import Words


@dataclass(frozen=True)
class Basis:
    """One change in words, and what its figure rests on."""

    line: str
    """The line's id; empty for an amount outside the schedule."""
    change: str
    name: str
    detail: str


def line_steps(finding: Finding) -> list[tuple[Line, LineEffect | None]]:
    effects = {effect.line: effect for effect in finding.valuation.lines} if finding.valuation else {}
    return [(line, effects.get(line.id)) for line in finding.lines]


def added_steps(finding: Finding) -> list[tuple[Addition, AddedEffect]]:
    additions = [change for change in finding.changes if isinstance(change, Addition)]
    return list(zip(additions, finding.valuation.additions, strict=True)) if finding.valuation else []


def price_evidence(finding: Finding) -> list[tuple[PriceEvidence, Line | None]]:
    """Each set of comparables once, with the line that is held against it."""
    lines = {line.id: line for line in finding.lines}
    found: dict[PriceEvidence, Line | None] = {}
    for change in finding.changes:
        if not isinstance(change, Removal | Addition) and change.figure.prices:
            found.setdefault(change.figure.prices, lines.get(change.line))
    if finding.prices:
        found.setdefault(finding.prices, next(iter(finding.lines), None))
    return list(found.items())


def bases(finding: Finding, say: Words) -> list[Basis]:
    return [basis_of(change, say) for change in finding.changes]


def basis_of(change: Change, say: Words) -> Basis:
    line = "" if isinstance(change, Addition) else change.line
    if isinstance(change, Removal):
        return Basis(line, say("change_remove"), "", "")
    figure = change.figure
    return Basis(line, _change(change, figure.value, say), say(f"basis_{figure.basis}"), _detail(figure, say))


def _change(change: Change, value: Decimal, say: Words) -> str:
    if isinstance(change, Addition):
        what = say(f"change_{change.timing}", what=say.text(change.description), value=say.whole(value))
        terms = [
            say("from_year", year=change.year) if change.year else "",
            say.count("for_years", change.years) if change.years else "",
            say("service_life", years=change.service_life) if change.service_life else "",
            say("residual", value=say.whole(change.residual)) if change.residual else "",
        ]
        return ", ".join(filter(None, [what, *terms]))
    if isinstance(change, NewQuantity):
        what = say("change_quantity", value=say.quantity(value))
    elif isinstance(change, NewUnitCost):
        what = say("change_unit_cost", value=say.rate(value))
    elif isinstance(change, Substitute):
        item, key = f"{change.code} {change.description}".strip(), "change_part" if change.share < 1 else "change_item"
        what = say(key, item=item, value=say.rate(value), share=say.percent(change.share))
    else:
        what = say("change_amount", value=say.whole(value))
    return f"{what}, {say.count('for_years', change.years)}" if change.years else what


def _detail(figure: Figure, say: Words) -> str:
    parts = []
    if ratio := figure.ratio:
        before, after = (f"{say.number(term.value)} {term.unit}" for term in (ratio.before, ratio.after))
        parts.append(say("ratio", property=ratio.property, before=before, after=after))
    if figure.citation:
        parts.append(say("quoted", quote=figure.citation.quote))
    if figure.note and not (figure.prices and figure.note == figure.prices.explanation):
        parts.append(say.text(figure.note))
    if figure.source and not figure.prices:
        parts.append(say("fetched_from", source=figure.source))
    if figure.basis == "estimate" and figure.spread:
        parts.append(say("own_range", low=say.rate(figure.spread.values[0]), high=say.rate(figure.spread.values[-1])))
    return " ".join(parts)
