"""The same work in another grade, material or source. Only an engineer can say that it will do."""

import math
import string
from collections.abc import Iterator, Sequence
from decimal import Decimal

from portfolio_optimiser._analysers.rates import alike, amount_of, chance_below, least_chance, reference, say
from portfolio_optimiser._analysers.wording import named
from portfolio_optimiser._domain.figure import PriceEvidence
from portfolio_optimiser._domain.proposal import Proposal, Question, Substitute
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Text, money, percent, shorten
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._evidence import Evidence
from portfolio_optimiser._prices import are_alternatives, closeness, differing_words
from portfolio_optimiser._valuation import rate_of

MOST_PRICED = 5
MOST_UNPRICED = 3
MOST_EXAMINED = 60
"""The costliest items."""
MOST_NAMED = 4
MOST_CHANGES = 200
SURE_ENOUGH = 0.75
WORTH_A_CHANGE = Decimal("0.9")


def substitutes(evidence: Evidence) -> Iterator[Proposal | Question]:
    groups = alike([line for line in evidence.lines if _is_measured(line)])
    groups.sort(key=lambda lines: (-amount_of(lines), lines[0].fingerprint))
    priced, unpriced = [], list[Question]()
    for lines in groups[:MOST_EXAMINED]:
        rate, floor = rate_of(lines[0]), max(SURE_ENOUGH, least_chance(evidence))
        offered = evidence.prices.credible_substitutes(lines[0])
        if cheaper := [o for o in offered if o.unit_cost <= rate * WORTH_A_CHANGE and chance_below(o, rate) >= floor]:
            # The cheapest sibling is often an oddity. The nearest, then the most used, is likeliest to be accepted.
            best = max(cheaper, key=lambda other: (closeness(lines[0].description, other.description), other.count))
            priced.append((amount_of(lines) * (1 - best.unit_cost / rate), lines, best, cheaper))
        elif len(unpriced) < MOST_UNPRICED and (names := _in_the_standard(lines[0], evidence)):
            unpriced.append(_question(lines, names, evidence.policy.smallest_saving))
    by_swap: dict[tuple[str, str], Proposal] = {}
    for _, lines, best, cheaper in sorted(priced, key=lambda found: -found[0]):
        swap = (lines[0].code, best.code)
        if any(swap[0] == adopted or swap[1] == dropped for dropped, adopted in by_swap):
            continue  # no finding brings in an item that a larger one throws out, nor the reverse
        proposal = _proposal(lines, best, cheaper, evidence.prices.sole_source(best.code, lines[0]))
        if larger := by_swap.get(swap):  # the same item at another rate
            proposal = larger.model_copy(update={"changes": (*larger.changes, *proposal.changes)[:MOST_CHANGES]})
        by_swap[swap] = proposal
    yield from list(by_swap.values())[:MOST_PRICED]
    yield from unpriced


def has_siblings(line: Line, evidence: Evidence) -> bool:
    return _is_measured(line) and bool(evidence.prices.substitutes(line) or _in_the_standard(line, evidence))


def _is_measured(line: Line) -> bool:
    return bool(line.code and line.quantity) and unit_name(line.unit) != "ls" and line.role == "normal"


def _in_the_standard(line: Line, evidence: Evidence) -> list[str]:
    """The line's siblings in the bundles, as far as they have no price."""
    library = evidence.library
    titles = [line.description, *(own.title for own in library.by_code(line.code) if own.code == line.code)]
    codes = [line.code[:-1] + digit for digit in string.digits]
    siblings = {code: other.title for code in codes for other in library.by_code(code) if other.code == code}
    return [
        f"{code} {_without(code, title)}"
        for code, title in sorted(siblings.items())
        if any(are_alternatives(line.code, _without(line.code, own), code, _without(code, title)) for own in titles)
        and evidence.prices.of_item(code, line) is None
    ]


def _without(code: str, title: str) -> str:
    return title.removeprefix(code).strip()


def _label(other: PriceEvidence) -> str:
    return shorten(f"{other.code} {other.description}", 90)


def _proposal(
    lines: Sequence[Line], best: PriceEvidence, cheaper: Sequence[PriceEvidence], source: Line | None
) -> Proposal:
    line, others = lines[0], "; ".join(_label(other) for other in cheaper if other is not best)
    key = "substitute_reason_and_others" if others else "substitute_reason"
    figure = reference(best)
    if source:
        figure = figure.model_copy(update={"basis": "schedule", "source": source.id})
    return Proposal(
        title=say("substitute", line=named(line), other=_label(best)),
        kind="substitute",
        reason=say(key, rate=rate_of(line), expected=best.unit_cost, basis=best.explanation, others=others),
        changes=tuple(
            Substitute(line=each.id, code=best.code, description=best.description, figure=figure) for each in lines
        ),
        origin="analyser",
        conditions=(say("confirm_substitute", other=_label(best), difference=_difference(line, best)),),
    )


def _difference(line: Line, other: PriceEvidence) -> Text:
    ours, theirs = differing_words(line.description, other.description)
    if ours and theirs:
        return say("words_differ", ours=ours, theirs=theirs)
    return say("words_dropped" if ours else "words_added" if theirs else "words_reordered", ours=ours, theirs=theirs)


def _question(lines: Sequence[Line], names: Sequence[str], smallest: Decimal) -> Question:
    """No saving is known, so it ranks by 1% of the line. A small line may take up to 10% to be worth showing."""
    line, amount = lines[0], amount_of(lines)
    share = min(Decimal(max(math.ceil(100 * smallest / amount), 1)) / 100, 1 - WORTH_A_CHANGE)
    others = "; ".join(shorten(name, 90) for name in names[:MOST_NAMED])
    return Question(
        title=say("unpriced", line=named(line)),
        kind="substitute",
        reason=say("unpriced_reason", others=others, rate=rate_of(line), share=percent(share), amount=money(amount)),
        category="design",
        lines=tuple(each.id for each in lines),
        at_stake=amount * share,
        break_even=rate_of(line),
    )
