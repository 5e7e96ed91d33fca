"""A project's priced lines."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from portfolio_optimiser._domain.base import Number, Record, canonical, digest

Timing = Literal["one_off", "annual"]
Role = Literal["normal", "provisional", "alternative", "markup"]
ColumnName = Literal["code", "description", "unit", "quantity", "price", "per", "amount", "section", "timing"]


@dataclass(frozen=True, slots=True)
class Line:
    """One row of a schedule. Files leave out almost any field."""

    id: str
    code: str = ""
    description: str = ""
    unit: str = ""
    quantity: Number | None = None
    unit_cost: Number | None = None
    amount: Number | None = None
    """The file's own amount where it gives one, else quantity times unit cost."""
    per: Number = Decimal(1)
    """The quantity that the unit cost is for."""
    section: str = ""
    timing: Timing = "one_off"
    role: Role = "normal"
    in_total: bool = True
    source: str = ""
    """The cell or element it was read from."""

    @property
    def fingerprint(self) -> str:
        """Follows the line's content, wherever the row is moved."""
        numbers = map(canonical, (self.quantity, self.unit_cost, self.per, self.amount))
        return digest(self.code, self.description, self.unit, self.section, self.timing, self.role, *numbers)

    @property
    def label(self) -> str:
        return f"{self.code} {self.description}".strip() or self.id


class Reading(Record):
    """The user's choices on how to read a schedule file."""

    sheets: tuple[str, ...] = ()
    """The sheets to read; by default the reader decides, or refuses if it cannot."""
    columns: dict[ColumnName, str] = {}
    """Column letters that override detection."""
    decimal_mark: Literal[".", ","] | None = None
    currency: str = ""
    timing: Timing | None = None
    """The timing of lines that do not state their own."""


@dataclass(frozen=True)
class RivalBid:
    """Another bidder's unit costs on the same schedule."""

    name: str
    unit_costs: dict[str, Decimal]
    """By line id."""
    is_estimate: bool = False
    """The owner's estimate, not an offer."""


@dataclass(frozen=True)
class Schedule:
    lines: tuple[Line, ...]
    currency: str = ""
    """An ISO 4217 code, or empty where neither the file nor the user names one."""
    warnings: tuple[str, ...] = ()
    rivals: tuple[RivalBid, ...] = ()
    understood: tuple[str, ...] = ()
    """How the file was read: sheet, header row, columns, number style."""

    @cached_property
    def total(self) -> Decimal:
        return sum((line.amount for line in self.lines if line.in_total and line.amount), Decimal(0))

    @cached_property
    def by_id(self) -> dict[str, Line]:
        return {line.id: line for line in self.lines}

    @cached_property
    def by_code(self) -> dict[str, list[Line]]:
        grouped = defaultdict(list)
        for line in self.lines:
            if line.code:
                grouped[line.code].append(line)
        return dict(grouped)

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each line id, a name that outlasts reordering: the fingerprint, numbered where rows are identical."""
        seen: Counter[str] = Counter()
        keys = {}
        for line in self.lines:
            seen[fingerprint := line.fingerprint] += 1
            keys[line.id] = f"{fingerprint}-{seen[fingerprint]}"
        return keys

    def matching(self, name: str) -> list[Line]:
        """The line with this id, else the lines with this code."""
        return [self.by_id[name]] if name in self.by_id else self.by_code.get(name, [])

    def nearest(self, name: str, most: int) -> list[Line]:
        """The lines whose code or description is most like the name."""
        from rapidfuzz import fuzz, process, utils

        names = [line.code or line.id for line in self.lines], [line.description for line in self.lines]
        scores: dict[int, float] = {}
        for choices in names:
            found = process.extract(name[:200], choices, scorer=fuzz.ratio, processor=utils.default_process, limit=most)
            for _, score, index in found:
                scores[index] = max(score, scores.get(index, 0))
        return [self.lines[index] for index in sorted(scores, key=lambda i: (-scores[i], i))[:most]]
