"""What a revision of the schedule has made of an approved saving. It is judged on the field that the saving changes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from portfolio_optimiser._account.stacking import changes_by_line
from portfolio_optimiser._domain.base import cents, digest
from portfolio_optimiser._domain.codes import is_row_number
from portfolio_optimiser._domain.finding import Finding
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import (
    Addition,
    Change,
    Correction,
    LineChange,
    Removal,
    Substitute,
)
from portfolio_optimiser._domain.schedule import Line, Schedule
from portfolio_optimiser._domain.units import unit_name
from portfolio_optimiser._schedules.matching import SURE, LinePair, alike, heirs_of, match_lines
from portfolio_optimiser._valuation import misstated_by, rate_of, stated_value, value

NEARLY_ALL = Decimal("0.98")
"""A figure that has moved this share of the way is taken to have arrived, since people round what they agree."""


class Succession:
    """How the lines of one revision became those of another."""

    def __init__(
        self, old: Schedule, new: Schedule, *, complete: bool = True, files: tuple[str, str] = ("", "")
    ) -> None:
        """Where only some of the new revision's lines are known, it is not `complete`, and no line counts as gone."""
        self.old, self.new, self.complete, self._files = old, new, complete, files

    @cached_property
    def former_bidder(self) -> str:
        """The old schedule's bidder, where the new one is a rival's bid and no revision of its own."""
        old, new = (
            side.bidder or Path(file).stem for side, file in zip((self.old, self.new), self._files, strict=True)
        )
        are_rivals = any(_names(new, rival.name) for rival in self.old.rivals if not rival.is_estimate) or any(
            _names(old, rival.name) for rival in self.new.rivals if not rival.is_estimate
        )
        return old if are_rivals and not _names(new, old) and not _names(old, new) else ""

    @cached_property
    def pairs(self) -> list[LinePair]:
        return match_lines(self.old.lines, self.new.lines)

    @cached_property
    def _by_key(self) -> dict[str, LinePair]:
        return {self.old.keys[pair.old.id]: pair for pair in self.pairs if pair.old}

    @cached_property
    def _grown(self) -> list[tuple[Line, Decimal]]:
        gains = ((pair.new, _size(pair.new) - _size(pair.old)) for pair in self.pairs if pair.new)
        return [(line, gain) for line, gain in gains if gain > 0]

    @cached_property
    def heirs(self) -> dict[str, list[Line]]:
        """Of each line that is gone, by its id."""
        gone = [pair.old for pair in self.pairs if pair.old and not pair.new and self.complete]
        dearer = (pair.new for pair in self.pairs if pair.new and counted(pair.new) > counted(pair.old))
        return heirs_of(gone, list(dearer)) if gone else {}

    def became(self, line: Line, key: str) -> tuple[Line | None, str, bool]:
        """The line as it is now, its key, and whether the match is doubtful. One that no longer counts is gone."""
        pair = self._by_key.get(key)
        if pair and pair.new and pair.new.in_total:
            return pair.new, self.new.keys[pair.new.id], pair.doubtful
        return (None, "", False) if pair and self.complete else (line, key, False)

    def old_id(self, key: str) -> str:
        return pair.old.id if (pair := self._by_key.get(key)) and pair.old else ""

    def taking_over(self, change: Substitute, old: Line) -> tuple[Line, Decimal] | None:
        """The substitute's own line, if it is new or has grown, and the quantity that it has gained."""
        return next(((line, gain) for line, gain in self._grown if _is_substitute(line, change, old)), None)


@dataclass(frozen=True)
class LineProgress:
    old: Line
    old_key: str
    new: Line | None
    new_key: str
    doubtful: bool
    extent: Decimal | None
    """How far its fields have moved as agreed, from 0 to 1. None where one has moved another way."""
    fields: frozenset[str]
    """Those that have moved as agreed."""
    taken_over_by: Line | None = None
    heirs: tuple[Line, ...] = ()
    """If it is gone and nothing is delivered: the lines that it seems to be split into or joined with."""


@dataclass(frozen=True)
class Followed:
    finding: Finding
    """On the lines as they would now stand without it. It has no valuation if all of them are gone."""
    extent: Decimal
    """The share of it that is delivered."""
    carried_out: tuple[tuple[str, str, float], ...]
    """See `Saving.carried_out`."""


def progress_of(finding: Finding, succession: Succession) -> list[LineProgress]:
    changes = changes_by_line(finding)
    return [
        _progress(line, key, changes[line.id], succession)
        for line, key in zip(finding.lines, finding.line_keys, strict=True)
    ]


def delivered_fields(progress: Iterable[LineProgress]) -> dict[str, set[str]]:
    """By a line's old key. Savings that were delivered together are stacked on the line as it was before them all."""
    fields: defaultdict[str, set[str]] = defaultdict(set)
    for step in progress:
        fields[step.old_key] |= step.fields
    return fields


def follow(finding: Finding, progress: Sequence[LineProgress], undone: dict[str, set[str]], policy: Policy) -> Followed:
    """`undone` are the fields to put back as they were, on each line."""
    assert finding.valuation
    steps = [step for step in progress if step.new or step.extent]
    lines = {step.old.id: _without_delivery(step, undone.get(step.old_key, set())) for step in steps}
    keys = tuple(_pot(step, undone) for step in steps)
    before = {step.old.id: step.old for step in steps}
    changes = tuple(_moved(finding.changes, before, lines))
    placed = {"lines": tuple(lines.values()), "line_keys": keys, "changes": changes}
    if not steps and finding.lines:
        return Followed(finding.model_copy(update={"valuation": None}), Decimal(0), ())
    valuation, saving = finding.valuation, finding.saving
    if len(steps) == len(progress) and all(_figures(before[name]) == _figures(line) for name, line in lines.items()):
        effects = tuple(effect.model_copy(update={"line": lines[effect.line].id}) for effect in valuation.lines)
        valuation = valuation.model_copy(update={"lines": effects})
    else:
        schedule = Schedule(tuple(lines.values()))
        valuation, saving = value(changes, schedule, policy, redesigned=valuation.redesign > 0, driver=valuation.driver)
    extents = {lines[step.old.id].id: step.extent or Decimal(0) for step in steps}
    weights = {effect.line: max(effect.saving, Decimal(0)) for effect in valuation.lines}
    extent = sum((weights[line] * extents[line] for line in weights), Decimal(0)) / (sum(weights.values()) or 1)
    carried_out = tuple(
        (key, step.new_key, float(step.extent or 0))
        for key, step in zip(keys, steps, strict=True)
        if key != step.new_key
    )
    return Followed(finding.model_copy(update=placed | {"valuation": valuation, "saving": saving}), extent, carried_out)


def name_when_gone(line: Line) -> str:
    """What a change calls a line that a revision has removed, so that the gate's refusal says which it was."""
    return f"“{line.label}”"


def counted(line: Line | None) -> Decimal:
    return line.amount or Decimal(0) if line and line.in_total else Decimal(0)


def _names(name: str, other: str) -> bool:
    """As "Tilbud_Berg rev 2" names "Tilbud Berg"."""
    ours, theirs = (set(re.findall(r"[^\W_]+", each.casefold())) for each in (name, other))
    return bool(theirs) and theirs <= ours


def _size(line: Line | None) -> Decimal:
    return Decimal(0) if line is None or not line.in_total else Decimal(1) if line.quantity is None else line.quantity


def _figures(line: Line) -> tuple[object, ...]:
    return line.quantity, line.unit_cost, line.amount, line.per, line.timing


def _is_substitute(line: Line, change: Substitute, old: Line) -> bool:
    if change.code != old.code and not is_row_number(change.code) and line.code == change.code:
        return True
    ours, theirs = alike(line.description, change.description), alike(line.description, old.description)
    named = bool(change.description) and change.description.casefold() in line.description.casefold()
    return line.description != old.description and (named or (ours >= SURE and ours > theirs))


def _progress(old: Line, key: str, changes: Sequence[LineChange], succession: Succession) -> LineProgress:
    new, new_key, doubtful = succession.became(old, key)
    step = LineProgress(old, key, new, new_key, doubtful, Decimal(0), frozenset())
    if new and (unit_name(new.unit), new.per, new.timing) != (unit_name(old.unit), old.per, old.timing):
        return replace(step, extent=None)
    extents, fields, taker = [], set[str](), None
    for change in changes:
        if isinstance(change, Substitute):
            extent, moved, taker = _swapped(change, old, new, succession)
        else:
            extent, moved = _extent(change, old, new), _FIELDS[change.action]
        if extent is None:
            return replace(step, extent=None)
        extents.append(extent)
        fields.update(moved if extent else ())
    mean = sum(extents, Decimal(0)) / (len(extents) or 1)
    if new is None and not mean and (heirs := succession.heirs.get(succession.old_id(key))):
        return replace(step, extent=None, heirs=tuple(heirs))
    return replace(step, extent=mean, fields=frozenset(fields), taken_over_by=taker, doubtful=doubtful and not taker)


_FIELDS = {
    "quantity": ("quantity",),
    "unit_cost": ("rate",),
    "remove": ("quantity", "rate"),
    "correct_amount": ("amount",),
}


def _way(before: Decimal, now: Decimal, agreed: Decimal) -> Decimal | None:
    """The share of the way from `before` to `agreed`, or None if the figure has gone the other way."""
    if now == before or agreed == before:
        return Decimal(0)
    share = (before - now) / (before - agreed)
    return None if share < 0 else Decimal(1) if share >= NEARLY_ALL else share


def _extent(change: LineChange, old: Line, new: Line | None) -> Decimal | None:
    agreed = Decimal(0) if isinstance(change, Removal) else change.figure.value
    if new is None or not new.amount:
        return Decimal(agreed == 0) if new is None or agreed == 0 else _way(old.amount or agreed, Decimal(0), agreed)
    if isinstance(change, Removal):
        return _way(_size(old), _size(new), agreed)
    if isinstance(change, Correction) and (excess := misstated_by(old)) > 0:
        if misstated_by(new) <= 0:  # the slip is gone, unless it was the quantity or the rate that was wrong
            return None if new.amount == old.amount else Decimal(1)
        if (new.quantity, new.unit_cost) != (old.quantity, old.unit_cost):
            return Decimal(0)
        return _way(excess, misstated_by(new), Decimal(0))
    return _way(stated_value(old, change.action), stated_value(new, change.action), agreed)


def _swapped(
    change: Substitute, old: Line, new: Line | None, succession: Succession
) -> tuple[Decimal | None, tuple[str, ...], Line | None]:
    """The field is the item. A new rate for the same item moves it only by coming all the way down."""
    before, agreed = rate_of(old), change.figure.value
    if new and _is_substitute(new, change, old):
        return _way(before, rate_of(new), agreed) or None, ("item", "rate"), new
    given_up = _size(old) - _size(new)
    if given_up > 0 and (found := succession.taking_over(change, old)):
        taker, gain = found
        replaced, rate = min(given_up, gain), rate_of(taker)
        if (unit_name(taker.unit), taker.per) != (unit_name(old.unit), old.per):  # then only the money compares
            replaced, rate = given_up, gain * rate / taker.per * old.per / given_up
        moved, cheaper = _way(Decimal(0), replaced, _size(old) * change.share), _way(before, rate, agreed)
        return (moved and cheaper and moved * cheaper) or None, ("item", "quantity"), taker
    arrived = new and _way(before, rate_of(new), before + (agreed - before) * change.share) == 1
    return Decimal(bool(arrived)), ("rate",), None


def _pot(step: LineProgress, undone: dict[str, set[str]]) -> str:
    return digest("before", step.old_key) if undone.get(step.old_key) else step.new_key


def _without_delivery(step: LineProgress, fields: set[str]) -> Line:
    """What is delivered is in the schedule already, so its line gets an id that the schedule does not have."""
    old, new = step.old, step.new
    if new and not fields:
        return new
    name = f"{old.id} before"
    if new is None or "amount" in fields or {"quantity", "rate"} <= fields:
        return replace(old, id=name)
    line = replace(old if "item" in fields else new, id=name, quantity=new.quantity, unit_cost=new.unit_cost)
    if "quantity" in fields:
        line = replace(line, quantity=old.quantity)
        same_rate = rate_of(new) == rate_of(old)
        return replace(line, amount=old.amount if same_rate else cents(_size(old) * rate_of(new) / new.per))
    amount = old.amount if _size(new) == _size(old) else cents(_size(new) * rate_of(old) / old.per)
    return replace(line, unit_cost=old.unit_cost, amount=amount)


def _moved(changes: Iterable[Change], before: dict[str, Line], lines: dict[str, Line]) -> Iterator[Change]:
    for change in changes:
        if isinstance(change, Addition):
            yield change
        elif line := lines.get(change.line):
            yield rebased(change, before[change.line], line)


def rebased(change: LineChange, old: Line, line: Line) -> LineChange:
    """The same change on a revised line. A figure that was a share of the old value keeps its share."""
    if isinstance(change, Removal):
        return change.model_copy(update={"line": line.id})
    figure, before, now = change.figure, stated_value(old, change.action), stated_value(line, change.action)
    if isinstance(change, Correction) and figure.basis == "schedule":
        figure = figure.model_copy(update={"value": now - misstated_by(line), "source": line.id})
    elif before and now != before and (figure.share or figure.basis in ("ratio", "measure", "verdict")):
        factor, spread = now / before, figure.spread
        spread = spread and spread.model_copy(update={"values": tuple(v * float(factor) for v in spread.values)})
        figure = figure.model_copy(update={"value": figure.value * factor, "spread": spread})
    return change.model_copy(update={"line": line.id, "figure": figure})
