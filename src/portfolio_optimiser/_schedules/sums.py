"""Tells sums from lines, and checks the lines against the file's own sums."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._schedules import words
from portfolio_optimiser._schedules.entries import Entry
from portfolio_optimiser._schedules.notes import Notes

ZERO = Decimal(0)
MOST_EDGES = 300
"""A sum is tried against the runs of lines that start at this many headings and sums, and against all lines."""
MOST_INQUIRIES = 50
"""How many sums that differ are searched for the lines they leave out."""


def agrees(stated: Decimal, counted: Decimal, lines: int) -> bool:
    """Equal, but for rounding the lines or the sum."""
    rounding = max(Decimal("0.005") * (lines + 1), min(Decimal("0.5") * lines, abs(stated) / 100_000))
    whole = stated == stated.to_integral_value() and abs(stated) >= 100
    return abs(stated - counted) <= rounding + (Decimal("0.5") if whole else 0)


@dataclass(slots=True)
class _Run:
    """The lines passed so far, or up to an edge where a run of lines may start."""

    amount: Decimal = ZERO
    lines: int = 0
    measured: int = 0
    coded: int = 0

    def add(self, entry: Entry) -> None:
        if entry.amount and entry.in_total:
            self.amount += entry.amount
            self.lines += 1
            self.measured += entry.kind == "line"
            self.coded += entry.code != ""

    def since(self, edge: "_Run") -> "_Run":
        return _Run(
            self.amount - edge.amount, self.lines - edge.lines, self.measured - edge.measured, self.coded - edge.coded
        )


class _Tally:
    def __init__(self) -> None:
        self.all = _Run()
        self._edges = [_Run()]

    def mark(self) -> None:
        if self._edges[-1].lines != self.all.lines:
            self._edges.append(self.all.since(_Run()))

    def matching(self, amount: Decimal) -> _Run | None:
        slack = abs(amount) / 100_000 + Decimal("0.005") * self.all.lines + 1
        target = self.all.amount - amount
        for edge in (*self._edges[: -MOST_EDGES - 1 : -1], self._edges[0]):
            if abs(edge.amount - target) <= slack:
                run = self.all.since(edge)
                if run.lines and agrees(amount, run.amount, run.lines):
                    return run
        return None

    def nearest(self, amount: Decimal, since_sum: _Run) -> Decimal:
        runs = (self.all, self.all.since(since_sum), self.all.since(self._edges[-1]))
        return min((run.amount for run in runs if run.lines), key=lambda sum_: abs(sum_ - amount), default=ZERO)


def _is_parent(code: str, child: str) -> bool:
    stem = code.rstrip(".")
    while stem.endswith((".0", ".00")):
        stem = stem.rpartition(".")[0]
    return (
        bool(stem)
        and child != code
        and child.startswith(stem)
        and not (child[len(stem) :][:1].isdigit() and child.isdigit() and len(child) - len(stem) > 2)
    )


def _stands_apart(entry: Entry, run: _Run) -> bool:
    """Whether the row is unlike the lines that it equals. Among like rows, 100, 200 and 300 are three lines."""
    return bool(run.measured) or (not entry.code and bool(run.coded))


class Sums:
    def __init__(self, entries: list[Entry], cell: Callable[[Entry], str], notes: Notes) -> None:
        self._entries, self._cell, self._notes = entries, cell, notes
        self.checked = 0
        """How many of the file's sums agree with its lines."""
        self._tally = _Tally()
        self._at_sum = _Run()
        self._stated: list[Decimal] = []
        self._known: set[Decimal] = set()
        self._pending: list[Entry] = []
        """Bare amounts since the last sum, with no measured line among them."""
        self._last_sum = -1
        self._vat: Decimal | None = None
        self._inquiries = 0
        self._opening: set[int] = set()

    def settle(self) -> None:
        """Afterwards every entry is a line, words or a sum."""
        if any(entry.kind not in ("line", "words") for entry in self._entries):
            self._find_opening_sums()
            self._walk()
        for entry in self._entries:
            if entry.kind == "bare":
                entry.kind = "line"
            elif entry.row in self._opening:
                entry.kind = "words"

    def _named(self, entry: Entry) -> str:
        return f'{self._cell(entry)} ("{shorten(entry.description or entry.code, 40)}")'

    def _find_opening_sums(self) -> None:
        """Headings that carry the sum of the lines below them. Found from the bottom, so that they can nest."""
        tally = _Tally()
        below: Entry | None = None
        first_line = next((entry.row for entry in self._entries if entry.kind in ("line", "bare")), 0)
        for entry in reversed(self._entries):
            is_candidate = entry.kind == "bare" or (entry.kind == "total" and entry.row < first_line)
            has_child = below is not None and _is_parent(entry.code, below.code)
            # A chapter may also be written as 1 lump sum, with its parts below.
            is_chapter = entry.kind == "line" and has_child and entry.quantity in (None, 1) and entry.price is None
            if entry.amount and (is_candidate or is_chapter) and below is not None:
                run = tally.matching(entry.amount)
                is_sure = has_child or entry.kind == "total" or not entry.description
                opens = bool(entry.code or entry.description or entry.section) and below.kind not in ("total", "vat")
                if run and opens and (is_sure or _stands_apart(entry, run)):
                    if not is_sure:
                        self._notes.add("by_arithmetic", self._named(entry))
                    self._open(entry)
                    self.checked += 1
                elif is_candidate and has_child and below.code[len(entry.code) :][:1] in ".-" and below.amount:
                    self._differs(entry, self._children(entry))
                    self._open(entry)
            if entry.kind in ("line", "bare"):
                if entry.kind == "bare" or (below and entry.section != below.section and entry.section):
                    tally.mark()
                tally.all.add(entry)
            if entry.kind != "line":
                tally.mark()
            below = entry if entry.kind != "words" else below

    def _open(self, entry: Entry) -> None:
        entry.kind = "sum"
        self._opening.add(entry.row)
        self._known.add(entry.amount or ZERO)

    def _children(self, parent: Entry) -> Decimal:
        self._inquiries += 1
        total = ZERO
        for entry in self._entries if self._inquiries <= MOST_INQUIRIES else ():
            if entry.row > parent.row and entry.kind in ("line", "bare") and _is_parent(parent.code, entry.code):
                total += entry.amount or 0
        return total

    def _walk(self) -> None:
        section = ""
        for index, entry in enumerate(self._entries):
            if entry.kind == "bare" and self._is_unlabelled_sum(entry):
                entry.kind = "total"
            if entry.kind == "total" and self._is_line_after_all(entry):
                entry.kind = "bare"
                self._notes.add("doubtful_line", self._named(entry))
            if entry.kind in ("line", "bare"):
                if entry.section and entry.section != section:
                    section = entry.section
                    self._tally.mark()
                self._tally.all.add(entry)
                if entry.kind == "bare" or entry.role == "markup" or entry.unit == "%":
                    self._pending.append(entry)
                elif entry.amount:
                    self._pending, self._vat = [], None
                continue
            if entry.kind == "vat":
                self._vat = (self._vat or ZERO) + (entry.amount or ZERO)
            elif entry.kind in ("total", "gross") and entry.amount:
                self._check(entry, index)
            self._tally.mark()
            if entry.kind != "words":
                entry.kind = "sum"
        self._close()

    def _is_unlabelled_sum(self, entry: Entry) -> bool:
        if not (entry.code or entry.description or entry.section):
            return True
        run = self._tally.matching(entry.amount or ZERO)
        if run and run.lines > 1 and _stands_apart(entry, run) and not (entry.code and entry.price):
            self._notes.add("by_arithmetic", self._named(entry))
            return True
        return False

    def _is_line_after_all(self, entry: Entry) -> bool:
        """Such as "3.4 Total renovation of the roof", which has a code and equals nothing."""
        if not entry.amount or not any(map(str.isdigit, entry.code)) or entry.amount in self._known:
            return False
        plain = words.only_says(entry.description, "total", "carried", "vat", "excluding", "filler")
        return not plain and not words.opens_with("total", entry.code) and not self._tally.matching(entry.amount)

    def _check(self, entry: Entry, index: int) -> None:
        stated = entry.amount or ZERO
        follows_sum = self._last_sum >= 0 and self._tally.all.since(self._at_sum).lines == len(self._pending)
        if entry.kind == "gross" or self._vat is not None:
            nets = (self._tally.all.amount, *self._stated[-3:])
            if any(agrees(stated, net + (self._vat or 0), self._tally.all.lines) for net in nets):
                if agrees(stated, nets[0] + (self._vat or 0), self._tally.all.lines):
                    self._passed(entry, index, follows_sum)
                return
            if entry.kind == "gross":
                if self._vat is not None and not self._stated:
                    self._differs(entry, self._tally.all.amount + self._vat)
                return
        if follows_sum and self._is_recap(stated):
            for repeated in self._pending:
                repeated.kind = "sum"
            self._recount(index)
            self._pending = []
        if self._tally.matching(stated) or self._explain(stated, index):
            self.checked += 1
        elif follows_sum and self._pending and self._builds_on_last_sum(stated):
            pass  # The earlier sum differed, and has had its warning.
        else:
            if follows_sum and self._pending:
                self._leave_out_remarks(index)
            if stated not in self._known and not self._tally.matching(stated):
                self._differs(entry, self._tally.nearest(stated, self._at_sum))
        self._passed(entry, index, follows_sum)

    def _passed(self, entry: Entry, index: int, follows_sum: bool) -> None:
        for added in self._pending:
            named = words.says("markup", added.description) or words.says("discount", added.description)
            if added.in_total and (named or (follows_sum and "%" in added.description + added.unit)):
                added.role = "markup"
        self._stated.append(entry.amount or ZERO)
        self._known.add(entry.amount or ZERO)
        self._at_sum, self._last_sum, self._pending = self._tally.all.since(_Run()), index, []

    def _builds_on_last_sum(self, stated: Decimal) -> bool:
        return agrees(stated, self._stated[-1] + sum(added.amount or 0 for added in self._pending), len(self._pending))

    def _is_recap(self, stated: Decimal) -> bool:
        """A summary that lists the sections' sums again."""
        amounts = [entry.amount for entry in self._pending if entry.amount]
        return (
            len(amounts) > 1
            and all(amount in self._known for amount in amounts)
            and (
                not agrees(stated, self._tally.all.amount, self._tally.all.lines)
                and agrees(stated, self._at_sum.amount, self._at_sum.lines)
            )
        )

    def _explain(self, stated: Decimal, index: int) -> bool:
        """Find the discounts that the sum subtracts, or the lines that it leaves out."""
        self._inquiries += 1
        if self._inquiries > MOST_INQUIRIES:
            return False
        for start in dict.fromkeys((self._last_sum + 1, 0)):
            lines = [e for e in self._entries[start:index] if e.kind in ("line", "bare") and e.in_total and e.amount]
            total = sum((line.amount or ZERO for line in lines), ZERO)
            discounts = [e for e in lines if (e.amount or 0) > 0 and words.opens_with("discount", e.description)]
            if discounts and agrees(stated, total - 2 * sum(e.amount or 0 for e in discounts), len(lines)):
                for discount in discounts:
                    discount.amount, discount.price, discount.role = -(discount.amount or ZERO), None, "markup"
                return self._recount(index)
            groups = [
                [line for line in lines if line.role == "alternative"],
                [line for line in lines if line.role == "provisional"],
                [line for line in lines if line.role == "normal" and line.is_computed],
                [
                    line
                    for line in lines
                    if line.role == "normal" and line.kind == "bare" and line.amount in self._known
                ],
            ]
            for size in (1, 2):
                for chosen in combinations(filter(None, groups), size):
                    out = list({line.row: line for group in chosen for line in group}.values())
                    if len(out) < len(lines) and agrees(stated, total - sum(e.amount or 0 for e in out), len(lines)):
                        for line in out:
                            line.in_total = False
                            self._notes.add("left_out", self._named(line))
                        return self._recount(index)
        return False

    def _leave_out_remarks(self, index: int) -> None:
        """Amounts below a sum, unlike the lines above it, that no later sum counts."""
        for entry in self._pending:
            named = words.says("markup", entry.description) or words.says("discount", entry.description)
            if named or (not entry.code and _stands_apart(entry, self._at_sum)) or entry.amount in self._known:
                entry.in_total = False
                entry.role = "markup" if named else entry.role
                self._notes.add("after_total", self._named(entry))
        self._inquiries += 1
        if self._inquiries <= MOST_INQUIRIES or index == len(self._entries):
            self._recount(index)
        else:
            self._tally.all.amount -= sum(entry.amount or 0 for entry in self._pending if not entry.in_total)

    def _recount(self, index: int) -> bool:
        self._tally = _Tally()
        for at, entry in enumerate(self._entries[:index]):
            if entry.kind in ("line", "bare"):
                self._tally.all.add(entry)
            else:
                self._tally.mark()
            if at == self._last_sum:
                self._at_sum = self._tally.all.since(_Run())
        return True

    def _close(self) -> None:
        if self._last_sum < 0:
            return
        if self._tally.all.since(self._at_sum).lines == len(self._pending):
            self._leave_out_remarks(len(self._entries))
        if (rest := self._tally.all.since(self._at_sum)).lines:
            first = next(e for e in self._entries[self._last_sum :] if e.kind in ("line", "bare") and e.in_total)
            self._notes.say("beyond_sums", amount=rest.amount, place=self._cell(first))

    def _differs(self, entry: Entry, counted: Decimal) -> None:
        label = f' "{shorten(entry.description, 40)}"' if entry.description else ""
        self._notes.say("differs", place=self._cell(entry), label=label, stated=entry.amount, counted=counted)
