"""Sheets to a schedule."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from decimal import Decimal
from operator import attrgetter

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.schedule import Line, Reading, RivalBid, Schedule, Timing
from portfolio_optimiser._schedules.alternatives import mark_alternatives
from portfolio_optimiser._schedules.cells import is_annual
from portfolio_optimiser._schedules.doubts import check_lines, check_table, check_unvouched
from portfolio_optimiser._schedules.entries import EntryReader
from portfolio_optimiser._schedules.labels import Entry
from portfolio_optimiser._schedules.layout import Table
from portfolio_optimiser._schedules.meant import tables_meant
from portfolio_optimiser._schedules.notes import Notes, figure
from portfolio_optimiser._schedules.numbers import Mark, number_in, values_of
from portfolio_optimiser._schedules.offers import Offer
from portfolio_optimiser._schedules.outline import assign_sections, join_descriptions
from portfolio_optimiser._schedules.sheet import Sheet, letter, text_of
from portfolio_optimiser._schedules.style import currency_of, decimal_mark
from portfolio_optimiser._schedules.sums import Sums
from portfolio_optimiser._schedules.tally import ZERO, total_of
from portfolio_optimiser._schedules.words import says

_STYLES = {".": "Numbers have a decimal point.", ",": "Numbers have a decimal comma."}


@dataclass
class _Part:
    """One table as it was read."""

    table: Table
    offer: Offer
    entries: list[Entry]
    sums_checked: int
    vat: Decimal
    first_id: int = 0


def schedule_from(sheets: list[Sheet], reading: Reading, place: str) -> Schedule:
    notes = Notes()
    priced = tables_meant(sheets, reading, place, notes)
    mark = decimal_mark(
        [(table, o) for table, offer in priced for o in (offer, *_rivals(table, offer))], reading, place
    )
    lines: list[Line] = []
    rivals: dict[str, RivalBid] = {}
    understood: list[str] = []
    earlier = ZERO
    for table, offer in priced:
        part = _read(table, offer, reading, mark or ".", notes, earlier)
        if table is not priced[-1][0]:
            earlier += total_of(entry for entry in part.entries if entry.in_total)
        part.first_id = len(lines) + 1
        timing = reading.timing or _timing(table, offer)
        lines += _lines(part, timing, table.sheet.name if len({id(t.sheet) for t, _ in priced}) > 1 else "")
        _add_rivals(part, mark or ".", rivals)
        understood += _understood(part, timing)
    if not lines:
        raise InputError(place, "has a header but no lines below it.", "Check that this is the priced schedule.")
    understood += [_STYLES[mark]] if mark else []
    currency = currency_of(priced, reading, place)
    return Schedule(tuple(lines), currency, notes.sentences(), tuple(rivals.values()), tuple(understood))


def _read(table: Table, offer: Offer, reading: Reading, mark: Mark, notes: Notes, earlier: Decimal) -> _Part:
    sheet = table.sheet
    check_table(table, offer, reading, notes)
    entries = join_descriptions(EntryReader(table, offer, mark, notes).entries())
    mark_alternatives(entries, table)
    column = offer.column if offer.amount is None else offer.amount
    sums = Sums(entries, lambda entry: sheet.cell(entry.row, column), notes, earlier)
    sums.settle()
    assign_sections(entries, "section" in table.columns)
    lines = [entry for entry in entries if entry.kind == "line"]
    check_lines(table, offer, lines, notes)
    if not sums.vouch_for_lines:
        check_unvouched(table, offer, lines, notes)
    return _Part(table, offer, lines, sums.checked, sums.vat)


def _timing(table: Table, offer: Offer) -> Timing:
    titles = [table.header.titles[c] for c in (offer.quantity, offer.price, offer.amount) if c is not None]
    # A yearly rate times a number of years is one sum, so the price's heading decides only where it stands alone.
    if offer.price is not None and offer.amount is not None and offer.quantity is not None:
        del titles[1]
    above = [text_of(cell) for row in table.sheet.rows[: table.header.top][-10:] for cell in row if cell]
    is_titled = any(says("annual_costs", text) and len(text) < 100 for text in (table.sheet.name, *above))
    return "annual" if is_titled or any(map(is_annual, titles)) else "one_off"


def _lines(part: _Part, timing: Timing, section: str) -> list[Line]:
    columns = part.table.columns
    start = part.table.sheet.prefix + letter(columns.get("code", columns.get("description", part.offer.column)))
    entries = part.entries
    same = ("code", "description", "unit", "quantity", "amount", "per", "role", "in_total")
    values: dict[str, Iterable[object]] = {name: map(attrgetter(name), entries) for name in same}
    values["id"] = [f"L{number}" for number in range(part.first_id, part.first_id + len(entries))]
    values["unit_cost"] = [entry.price for entry in entries]
    values["section"] = [entry.section or section for entry in entries]
    values["timing"] = [entry.timing or timing for entry in entries]
    values["source"] = [f"{start}{entry.row + 1}" for entry in entries]
    # Filling the slots a column at a time takes half the time of a frozen class's own constructor.
    lines = [object.__new__(Line) for _ in entries]
    for field in fields(Line):
        deque(map(getattr(Line, field.name).__set__, lines, values[field.name]), maxlen=0)
    return lines


def _rivals(table: Table, offer: Offer) -> list[Offer]:
    """Other prices for the same items. A block with other quantities is a variation, not a bid."""
    rows = table.sheet.rows[table.header.start : table.end]

    def is_same_job(other: Offer) -> bool:
        if other.quantity is None or offer.quantity is None or other.quantity == offer.quantity:
            return True
        return all(row[other.quantity] == row[offer.quantity] for row in rows if values_of(row[other.column]))

    others = (other for other in table.offers if other.price not in (None, offer.price))
    return [other for other in others if (other.amount is None or other.amount != offer.amount) and is_same_job(other)]


def _add_rivals(part: _Part, mark: Mark, rivals: dict[str, RivalBid]) -> None:
    table = part.table
    others = _rivals(table, part.offer)
    names = [table.name_of(other) for other in others]
    for other, name in zip(others, names, strict=True):
        name += f" ({letter(other.column)})" if names.count(name) > 1 else ""
        prices: dict[str, Decimal] = {}
        for number, entry in enumerate(part.entries, part.first_id):
            if price := number_in(table.sheet.rows[entry.row][other.column], mark):
                prices[f"L{number}"] = price
        rivals.setdefault(name, RivalBid(name, {}, says("estimate", name))).unit_costs.update(prices)


def _understood(part: _Part, timing: Timing) -> Iterator[str]:
    table, offer, header = part.table, part.offer, part.table.header
    rows = {
        0: "No header",
        1: f"Header in row {header.start}",
        2: f"Header in rows {header.top + 1} and {header.start}",
    }
    yield rows[header.start - header.top] + (f' of sheet "{table.sheet.name}".' if table.sheet.name else ".")
    figures = {"quantity": offer.quantity, "price": offer.price, "amount": offer.amount}
    used = {
        r: c for r, c in (table.columns | figures).items() if c is not None and r not in ("project", "bidder", "date")
    }
    named = (
        f"{role} {letter(column)}" + (f' ("{header.titles[column]}")' if header.titles[column] else "")
        for role, column in sorted(used.items(), key=lambda pair: pair[1])
    )
    yield f"Columns: {', '.join(named)}."
    if offer.parts:
        yield f"The unit price is the sum of columns {', '.join(map(letter, offer.parts))}."
    if len(table.offers) > 1:
        yield f'The prices are those of "{table.name_of(offer)}".'
    if timing == "annual":
        yield "The lines are yearly costs."
    if part.vat:
        yield f"VAT of {figure(part.vat)} is not in the total."
    if part.sums_checked:
        yield f"Sums in the file that agree with its lines: {part.sums_checked}."
