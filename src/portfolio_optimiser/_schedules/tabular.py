"""Sheets to a schedule."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.schedule import Line, Reading, RivalBid, Schedule, Timing
from portfolio_optimiser._schedules.cells import is_annual
from portfolio_optimiser._schedules.choices import Ambiguous, Choice
from portfolio_optimiser._schedules.entries import RESAVE, Entry, EntryReader
from portfolio_optimiser._schedules.layout import Table, body_of, no_table, tables_in
from portfolio_optimiser._schedules.notes import Notes
from portfolio_optimiser._schedules.numbers import Mark, number_in, values_of
from portfolio_optimiser._schedules.offers import Offer, is_gross
from portfolio_optimiser._schedules.outline import assign_sections, join_descriptions, mark_alternatives
from portfolio_optimiser._schedules.sheet import Sheet, letter, listed, text_of
from portfolio_optimiser._schedules.style import currency_of, decimal_mark
from portfolio_optimiser._schedules.sums import Sums
from portfolio_optimiser._schedules.words import says

_STYLES = {".": "Numbers have a decimal point.", ",": "Numbers have a decimal comma."}


@dataclass
class _Part:
    """One table as it was read."""

    table: Table
    offer: Offer
    entries: list[Entry]
    sums_checked: int
    first_id: int = 0


def schedule_from(sheets: list[Sheet], reading: Reading, place: str) -> Schedule:
    notes = Notes()
    priced = [
        pair for tables in _choose_sheets(sheets, reading, place, notes) for pair in _offers(tables, reading, notes)
    ]
    mark = decimal_mark(
        [(table, o) for table, offer in priced for o in (offer, *_rivals(table, offer))], reading, place
    )
    lines: list[Line] = []
    rivals: dict[str, RivalBid] = {}
    understood = []
    for table, offer in priced:
        part = _read(table, offer, mark or ".", notes)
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


def _choose_sheets(sheets: list[Sheet], reading: Reading, place: str, notes: Notes) -> list[list[Table]]:
    if reading.sheets or len(sheets) == 1:
        found = [tables_in(sheet, reading) for sheet in sheets]
        for sheet, tables in zip(sheets, found, strict=True):
            if not tables:
                raise _nothing_in([sheet], sheet.place)
        return found
    # Letters mean something only in the sheet they were meant for, so sheets are compared without them.
    found = [tables for sheet in sheets if (tables := tables_in(sheet, Reading()))]
    if not (found := found or [[table] for sheet in sheets if sheet.rows for table in tables_in(sheet, reading)[:1]]):
        raise _nothing_in(sheets, place)
    best = [tables for tables in found if _standing(tables) == max(map(_standing, found))]
    if len(best) > 1:
        names = [tables[0].sheet.name for tables in best]
        choices = [Choice(name, reading.model_copy(update={"sheets": (name,)})) for name in names]
        choices.append(Choice("All of these, added up", reading.model_copy(update={"sheets": tuple(names)})))
        quoted = ", ".join(f'"{name}"' for name in names)
        what = "hold prices" if _standing(best[0])[0] else "could be the schedule, and all seem unpriced"
        fix = f'Choose with --sheet "{names[0]}". Repeat the option to add sheets up.'
        raise Ambiguous(place, f"{len(names)} sheets {what}: {quoted}.", fix, choices)
    for tables in found:
        if tables is not best[0] and any(table.offers for table in tables):
            notes.add("other_sheets", f'"{tables[0].sheet.name}"' + (" (hidden)" if tables[0].sheet.hidden else ""))
    return [tables_in(best[0][0].sheet, reading) if reading.columns else best[0]]


def _standing(tables: list[Table]) -> tuple[bool, bool, bool]:
    """Priced before unpriced, shown before hidden, and quantities before a mere summary."""
    sheet = tables[0].sheet
    offers = [offer for table in tables for offer in table.offers if table.header.strength or offer.amount is not None]
    measured = any(offer.quantity is not None for offer in offers) if offers else tables[0].header.strength > 3
    return (
        not sheet.hidden and (bool(offers) or (measured and bool(sheet.unsaved) and not tables[0].fallback)),
        not sheet.hidden,
        measured,
    )


def _nothing_in(sheets: list[Sheet], place: str) -> InputError:
    if any(sheet.unsaved for sheet in sheets):
        return InputError(place, "its formulas were saved without values, and no table was found.", RESAVE)
    if not any(any(row) for sheet in sheets for row in sheet.rows):
        return InputError(place, "is empty.", "Check that this is the priced schedule.")
    return no_table(place)


def _offers(tables: list[Table], reading: Reading, notes: Notes) -> Iterator[tuple[Table, Offer]]:
    first = tables[0]
    if len(tables) > 1 and not first.offers and not first.chosen and any(table.offers for table in tables):
        first = next(table for table in tables if table.offers)
    offer = first.choose(reading)
    yield first, offer
    for table in tables[tables.index(first) + 1 :]:
        # A later table without quantities, under one that has them, is a summary of it.
        is_detail = len(table.offers) == 1 and (table.offers[0].quantity is not None or offer.quantity is None)
        if is_detail and len(first.offers) <= 1:
            yield table, table.offers[0]
        elif table.offers or table.unexplained:
            notes.say("other_tables", place=table.sheet.cell(table.header.top, 0))


def _read(table: Table, offer: Offer, mark: Mark, notes: Notes) -> _Part:
    sheet = table.sheet
    _check_table(table, offer, notes)
    entries = join_descriptions(EntryReader(table, offer, mark, notes).entries())
    mark_alternatives(entries)
    column = offer.column if offer.amount is None else offer.amount
    sums = Sums(entries, lambda entry: sheet.cell(entry.row, column), notes)
    sums.settle()
    assign_sections(entries, "section" in table.columns)
    lines = [entry for entry in entries if entry.kind == "line"]
    is_priced = any(entry.amount for entry in lines)
    for entry in lines:
        if entry.amount is None and entry.price is None and is_priced:
            notes.add("no_price", sheet.cell(entry.row, offer.column))
        elif entry.amount == 0 and entry.quantity and entry.price:
            notes.add("zero_amount", sheet.cell(entry.row, column))
        elif entry.role == "alternative" and entry.in_total and entry.amount:
            notes.add("alternatives", sheet.cell(entry.row, column))
    return _Part(table, offer, lines, sums.checked)


def _check_table(table: Table, offer: Offer, notes: Notes) -> None:
    sheet, header = table.sheet, table.header
    rows = sheet.rows[header.start : table.end]
    for text in table.warnings:
        notes.say("layout", text=text)
    for title in (header.titles[column] for column in (offer.price, offer.amount) if column is not None):
        if is_gross(title):
            notes.say("gross", title=title)
        if says("thousands", title) and "per" not in title.casefold():
            notes.say("scaled", title=title)
    for role in ("project", "bidder"):
        if (column := table.columns.get(role)) is None:
            continue
        names = sorted({text_of(row[column]) for row in rows if any(values_of(row[offer.column]))} - {""})
        if len(names) > 1 and role == "project":
            notes.say("projects", count=len(names))
        elif len(names) > 1 and _repeats_items(table, offer, column):
            found = f"column {letter(column)} names {len(names):,} bidders, one to a row: {listed(names)}."
            fix = "Keep one bidder's rows as the schedule, and give this file as --reference-prices."
            raise InputError(sheet.place, found, fix)
    if (code := table.columns.get("code")) is not None:
        for at in (at for at, row in enumerate(rows, header.start) if isinstance(row[code], date)):
            notes.add("date_codes", sheet.cell(at, code))
    figures = [column for column in (offer.quantity, offer.price, offer.amount) if column is not None]
    for at in range(max(0, header.top - 200), header.top) if len(figures) > 1 and table.is_first else ():
        if sum(any(values_of(sheet.rows[at][column])) for column in figures) == len(figures):
            notes.add("above_header", sheet.cell(at, offer.column))


def _repeats_items(table: Table, offer: Offer, bidder: int) -> bool:
    """Whether one item is priced by several bidders, as against each trade having its own contractor."""
    named = [table.columns[role] for role in ("code", "description") if role in table.columns]
    rows = [table.sheet.rows[at] for at in body_of(table) if any(values_of(table.sheet.rows[at][offer.column]))]
    items = {tuple(row[column] for column in named) for row in rows}
    return len({(row[bidder], *(row[column] for column in named)) for row in rows}) > len(items)


def _timing(table: Table, offer: Offer) -> Timing:
    titles = [table.header.titles[c] for c in (offer.quantity, offer.price, offer.amount) if c is not None]
    # A yearly rate times a number of years is one sum, so the price's heading decides only where it stands alone.
    if offer.price is not None and offer.amount is not None and offer.quantity is not None:
        del titles[1]
    return "annual" if any(map(is_annual, titles)) else "one_off"


def _lines(part: _Part, timing: Timing, section: str) -> list[Line]:
    columns = part.table.columns
    start = part.table.sheet.prefix + letter(columns.get("code", columns.get("description", part.offer.column)))
    return [
        Line(
            f"L{number}", e.code, e.description, e.unit, e.quantity, e.price, e.amount, e.per,
            e.section or section, e.timing or timing, e.role, e.in_total, f"{start}{e.row + 1}",
        )
        for number, e in enumerate(part.entries, part.first_id)
    ]  # fmt: skip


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
        yield f"Prices: {table.name_of(offer)}."
    if timing == "annual":
        yield "The lines are yearly costs."
    if part.sums_checked:
        yield f"Sums in the file that agree with its lines: {part.sums_checked}."
