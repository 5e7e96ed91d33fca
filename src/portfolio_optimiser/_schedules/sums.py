"""Tells sums from lines, and checks the lines against the file's own sums."""

from collections.abc import Callable
from decimal import Decimal

from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._schedules import words
from portfolio_optimiser._schedules.breakdowns import build_ups, group_heads
from portfolio_optimiser._schedules.labels import Entry
from portfolio_optimiser._schedules.notes import Notes
from portfolio_optimiser._schedules.omissions import left_out, subtracted
from portfolio_optimiser._schedules.openings import opening_sums
from portfolio_optimiser._schedules.summaries import restated, summary_on_top, sums_up
from portfolio_optimiser._schedules.tally import ZERO, Run, Tally, agrees, stands_apart, total_of

MOST_WITH_VAT = Decimal("1.3")
MOST_INQUIRIES = 50
"""How many sums that differ are searched for the lines they leave out."""


class Sums:
    def __init__(self, entries: list[Entry], cell: Callable[[Entry], str], notes: Notes, earlier: Decimal) -> None:
        """`earlier` is the total of the tables before this one, which its last sum may include."""
        self._entries, self._cell, self._notes, self._earlier = entries, cell, notes, earlier
        self.checked = 0
        """How many of the file's sums agree with its lines."""
        self._tally = Tally()
        self._at_sum = Run()
        self._stated: list[Decimal] = []
        self._wordings: set[str] = set()
        self._known: set[Decimal] = set()
        self._pending: list[Entry] = []
        """Bare amounts since the last sum, with no measured line among them."""
        self._last_sum = -1
        self._last_sure_sum = -1
        self._vat: Decimal | None = None
        self._final = -1
        self._inquiries = 0
        self._opening: set[int] = set()
        self._guessed: dict[int, tuple[Entry, str]] = {}
        """Rows taken out by arithmetic alone, each with its warning, if any. The file's own total can overrule that."""
        self.vat = ZERO

    def settle(self) -> None:
        """Afterwards every entry is a line, words or a sum."""
        rows, their_sums = summary_on_top(self._entries)
        for row in rows:
            self._guess(row)
        for row in their_sums:
            row.kind = "sum"
        for part in build_ups(self._entries):
            self._guess(part, "build_up")
        for opening, is_sure, counted in opening_sums(self._entries):
            self._opening.add(opening.row)
            self._known.add(opening.amount or ZERO)
            if not is_sure:
                self._guess(opening)
            if counted is None:
                self.checked += 1
            else:
                self._differs(opening, counted)
        for head in group_heads(self._entries):
            self._opening.add(head.row)
            self._guess(head)
        has_sums = any(entry.kind not in ("line", "words") or entry.is_sum_worded for entry in self._entries)
        if has_sums or any(entry.is_lump for entry in self._entries[-5:]):
            self._walk()
        for _, (entry, warning) in sorted(self._guessed.items()):
            if warning:
                self._notes.add(warning, self._named(entry))
        for entry in self._entries:
            if entry.kind == "bare":
                entry.kind = "line"
            elif entry.row in self._opening:
                entry.kind = "words"

    @property
    def vouch_for_lines(self) -> bool:
        """Whether the lines were checked against a sum below them, or one for the whole table above them."""
        return self._last_sum >= 0 or self._tally.all.amount in self._known

    def _guess(self, entry: Entry, warning: str = "by_arithmetic") -> None:
        entry.kind = "sum"
        self._guessed[entry.row] = entry, warning

    def _named(self, entry: Entry) -> str:
        return f'{self._cell(entry)} ("{shorten(entry.description or entry.code, 40)}")'

    def _walk(self) -> None:
        totals = (e for e in reversed(self._entries) if e.kind == "total" and e.amount)
        self._final = next((entry.row for entry in totals), -1)
        section = ""
        for index, entry in enumerate(self._entries):
            if not entry.quantity or entry.quantity == 1 or entry.is_sum_worded:
                self._look_closer(entry, index)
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
                self.vat += entry.amount or ZERO
            elif entry.kind in ("total", "gross") and entry.amount:
                self._check(entry, index)
            self._tally.mark()
            if entry.kind != "words":
                entry.kind = "sum"
        self._close()

    def _look_closer(self, entry: Entry, index: int) -> None:
        """A lump sum may be a sum whatever its words, and so may a measured line that is worded as one."""
        if entry.is_lump and index and not self._entries[index - 1].is_lump:
            for row in restated(self._entries, index, self._tally, self._known):
                self._guess(row, "" if row.amount in self._known else "by_arithmetic")
        if entry.kind not in ("line", "bare"):
            return
        if entry.kind == "bare" and self._vat and self._is_gross(entry.amount or ZERO):
            entry.kind = "gross"
        elif entry.kind == "bare" and not (entry.code or entry.description or entry.section):
            entry.kind = "total"
        elif sums_up(entry, self._tally):
            self._guess(entry)
            entry.kind = "total"
        elif entry.kind == "bare" and words.opens_with("of_which", entry.description):
            entry.in_total = False
            self._notes.add("of_which", self._named(entry))

    def _is_gross(self, amount: Decimal) -> bool:
        nets = (self._tally.all.amount, *self._stated[-3:])
        return any(agrees(amount, net + (self._vat or 0), self._tally.all.lines) for net in nets)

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
            if self._is_gross(stated):
                self._known.add(stated)
                if agrees(stated, self._tally.all.amount + (self._vat or 0), self._tally.all.lines):
                    self._passed(entry, index, follows_sum)
                    if self._vat is None:
                        self._notes.say("gross_lines", place=self._cell(entry))
                return
            if entry.kind == "gross":
                net = self._tally.all.amount
                if self._vat is not None or not net <= stated <= net * MOST_WITH_VAT:
                    self._differs(entry, net + (self._vat or 0))
                return
        if follows_sum and self._is_recap(stated):
            for repeated in self._pending:
                repeated.kind = "sum"
            self._recount(index)
            self._pending = []
        whole = self._tally.all
        is_for_all_tables = self._earlier and agrees(stated, self._earlier + whole.amount, whole.lines)
        run = whole if is_for_all_tables else self._tally.matching(stated)
        if run and run.lines < self._tally.all.lines and self._should_cover_all(entry):
            if not self._explain(stated, index):
                self._differs(entry, self._tally.all.amount)
        elif run or self._explain(stated, index):
            self.checked += 1
        elif follows_sum and self._pending and self._builds_on_last_sum(stated):
            pass  # The earlier sum differed, and has had its warning.
        else:
            if follows_sum and self._pending:
                self._leave_out_remarks(index)
            is_restated = stated in self._known and not self._should_cover_all(entry)
            if not is_restated and not any(map(self._tally.matching, {stated, stated - self.vat})):
                nearest = self._tally.nearest(stated, self._at_sum)
                self._differs(entry, self._tally.all.amount if self._should_cover_all(entry) else nearest)
        self._passed(entry, index, follows_sum)

    def _should_cover_all(self, entry: Entry) -> bool:
        """Whether this is the file's last sum, and its only one, named as the whole, or worded unlike the others."""
        if entry.row != self._final or not words.only_says(entry.description, "total", "vat", "excluding", "filler"):
            return False
        wording = words.fold(entry.description)
        is_unlike = bool(wording) and wording not in self._wordings and words.only_says(wording, "total")
        is_numbered = any(len(word) == 1 or word.isdigit() for word in wording.split() if word != "i")
        return not self._known or words.says("grand_total", wording) or (is_unlike and not is_numbered)

    def _passed(self, entry: Entry, index: int, follows_sum: bool) -> None:
        for added in self._pending:
            named = words.says("markup", added.description) or words.says("discount", added.description)
            if added.in_total and (named or (follows_sum and "%" in added.description + added.unit)):
                added.role = "markup"
                if not named:
                    self._notes.add("unnamed_markup", self._named(added))
        self._stated.append(entry.amount or ZERO)
        self._known.add(entry.amount or ZERO)
        self._wordings.add(words.fold(entry.description))
        if entry.row not in self._guessed:
            self._last_sure_sum = index
        self._at_sum, self._last_sum, self._pending = self._tally.all.since(Run()), index, []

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
        for start in dict.fromkeys((self._last_sum + 1, self._last_sure_sum + 1, 0)):
            lines = [e for e in self._entries[start:index] if e.kind in ("line", "bare") and e.in_total and e.amount]
            guessed = [e for e in self._entries[start:index] if e.row in self._guessed and e.kind == "sum"]
            if guessed and agrees(stated, total_of(lines + guessed), len(lines)):
                for line in guessed:
                    line.kind = "bare" if line.quantity is None else "line"
                    del self._guessed[line.row]
                    self._opening.discard(line.row)
            elif discounts := subtracted(stated, lines):
                for discount in discounts:
                    discount.amount, discount.price, discount.role = -(discount.amount or ZERO), None, "markup"
            elif out := left_out(stated, lines, self._known):
                self._leave_out(out)
            else:
                continue
            return self._recount(index)
        return False

    def _leave_out(self, lines: list[Entry]) -> None:
        for line in lines:
            line.in_total = False
            self._notes.add("left_out", self._named(line))

    def _leave_out_remarks(self, index: int) -> None:
        """Amounts below a sum, unlike the lines above it, that no later sum counts."""
        for entry in self._pending:
            named = words.says("markup", entry.description) or words.says("discount", entry.description)
            if named or (not entry.code and stands_apart(entry, self._at_sum)) or entry.amount in self._known:
                entry.in_total = False
                entry.role = "markup" if named else entry.role
                self._notes.add("after_total", self._named(entry))
        self._inquiries += 1
        if self._inquiries <= MOST_INQUIRIES or index == len(self._entries):
            self._recount(index)
        else:
            self._tally.all.amount -= sum(entry.amount or 0 for entry in self._pending if not entry.in_total)

    def _recount(self, index: int) -> bool:
        self._tally = Tally()
        for at, entry in enumerate(self._entries[:index]):
            if entry.kind in ("line", "bare"):
                self._tally.all.add(entry)
            else:
                self._tally.mark()
            if at == self._last_sum:
                self._at_sum = self._tally.all.since(Run())
        return True

    def _close(self) -> None:
        if self._last_sum < 0:
            return
        self._leave_out_alternatives()
        if self._pending and self._tally.all.since(self._at_sum).lines == len(self._pending):
            self._leave_out_remarks(len(self._entries))
            self._leave_out_alternatives()
        if (rest := self._tally.all.since(self._at_sum)).lines:
            first = next(e for e in self._entries[self._last_sum :] if e.kind in ("line", "bare") and e.in_total)
            self._notes.say("beyond_sums", amount=rest.amount, place=self._cell(first))

    def _leave_out_alternatives(self) -> None:
        """As where a base bid has its total, and the alternates follow with theirs."""
        lines = [e for e in self._entries if e.role == "alternative" and e.kind in ("line", "bare") and e.in_total]
        whole = self._tally.all
        base = whole.amount - sum(line.amount or 0 for line in lines)
        with_them, without = (any(agrees(s, sum_, whole.lines) for s in self._stated) for sum_ in (whole.amount, base))
        if without and not with_them:
            self._leave_out(lines)
            self._pending = [entry for entry in self._pending if entry.in_total]
            self._recount(len(self._entries))

    def _differs(self, entry: Entry, counted: Decimal) -> None:
        label = f' "{shorten(entry.description, 40)}"' if entry.description else ""
        self._notes.say("differs", place=self._cell(entry), label=label, stated=entry.amount, counted=counted)
