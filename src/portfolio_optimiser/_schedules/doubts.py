"""What a person should know about a table before trusting its total."""

import re
from operator import attrgetter

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.schedule import Reading
from portfolio_optimiser._schedules.labels import Entry
from portfolio_optimiser._schedules.layout import Table, body_of
from portfolio_optimiser._schedules.notes import Notes
from portfolio_optimiser._schedules.numbers import values_of
from portfolio_optimiser._schedules.offers import Offer, is_gross
from portfolio_optimiser._schedules.sheet import letter, listed, text_of
from portfolio_optimiser._schedules.words import fold, opens_with, says

ROWS_COMPARED = 200

_DATE = re.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d(?:T.*)?|[0-3]\d/[0-3]\d/20\d\d")


def check_table(table: Table, offer: Offer, reading: Reading, notes: Notes) -> None:
    _check_headings(table, offer, reading, notes)
    _check_one_bid(table, offer, notes)
    _check_later_amounts(table, offer, reading, notes)
    _check_other_factors(table, offer, reading, notes)
    sheet, header = table.sheet, table.header
    figures = [column for column in (offer.quantity, offer.price, offer.amount) if column is not None]
    for at in range(header.top) if len(figures) > 1 and table.is_first else ():
        if all(any(values_of(sheet.rows[at][column])) for column in figures):
            notes.add("above_header", sheet.cell(at, offer.column))


def _check_headings(table: Table, offer: Offer, reading: Reading, notes: Notes) -> None:
    header = table.header
    for title in (header.titles[column] for column in (offer.price, offer.amount) if column is not None):
        if is_gross(title):
            notes.say("gross", title=title)
        if says("thousands", title) and "per" not in fold(title).split():
            notes.say("scaled", title=title)
    for column in (column for column in header.columns("other") if offer.amount is None):
        if says("discount", header.titles[column]):
            notes.say("unused_discount", title=header.titles[column])
    if (offer.price is None or offer.quantity is None) and says("monthly", header.titles[offer.column]):
        notes.say("monthly", title=header.titles[offer.column])
    own = letter(offer.column)
    if offer.quantity is None and offer.price is not None and "amount" not in reading.columns:
        counts = [c for c in table.unexplained if c not in table.columns.values() and c != offer.price]
        if offer.amount is not None and offer.amount < offer.price:
            found = f"column {letter(offer.amount)} could hold amounts or quantities."
            fix = f"Say which with --column amount={letter(offer.amount)} or --column quantity={letter(offer.amount)}."
            raise InputError(table.sheet.place, found, fix)
        if offer.amount is None and counts:
            notes.say("unknown_quantity", price=own, other=letter(counts[0]))
    if offer.quantity is None or reading.columns.keys() & {"price", "amount"}:
        return
    if offer.amount is None and offer.price is not None and not any(header.titles):
        notes.say("no_header", quantity=letter(offer.quantity), price=own)
    if offer.price is None and not offer.parts and offer.amount in header.columns("cost") and table.offers:
        notes.say("cost_as_amount", title=header.titles[offer.column], column=own)


def _check_later_amounts(table: Table, offer: Offer, reading: Reading, notes: Notes) -> None:
    """Amounts further to the right may be the ones that count, after a discount or a remeasurement."""
    if offer.amount is None or len(table.offers) != 1 or "amount" in reading.columns:
        return
    header = table.header
    first_rows = table.sheet.rows[header.start : min(table.end, header.start + ROWS_COMPARED)]
    rows = [row for row in first_rows if any(values_of(row[offer.amount]))]
    for column in range(offer.amount + 1, len(header.titles)):
        if says("vat", title := header.titles[column]) and not says("excluding", title):
            return
        if column not in header.columns("amount", "cost") or is_gross(title):
            continue
        filled = [row for row in rows if any(values_of(row[column]))]
        if 2 * len(filled) > len(rows) and any(row[column] != row[offer.amount] for row in filled):
            notes.say("later_amounts", title=title, column=letter(column), own=letter(offer.amount))


def _check_other_factors(table: Table, offer: Offer, reading: Reading, notes: Notes) -> None:
    """With no amounts to prove it, a second quantity or a number of weeks may belong in the product."""
    if offer.amount is not None or offer.quantity is None or offer.price is None or "quantity" in reading.columns:
        return
    header = table.header
    prices = {other.price for other in table.offers}
    between = [column for column in table.unexplained if offer.quantity < column < offer.price and column not in prices]
    others = [] if says("total", header.titles[offer.quantity]) else header.columns("quantity")
    rows = table.sheet.rows[header.start : min(table.end, header.start + ROWS_COMPARED)]
    for column in {*between, *others} - {other.quantity for other in (offer, *table.offers)}:
        if any(any(values_of(row[column])) and row[column] != row[offer.quantity] for row in rows):
            own = {"quantity": letter(offer.quantity), "price": letter(offer.price)}
            notes.say("unused_factor", column=letter(column), title=header.titles[column], **own)


def _check_one_bid(table: Table, offer: Offer, notes: Notes) -> None:
    for role in ("bidder", "project"):
        if (column := table.columns.get(role)) is None:
            continue
        rows = [row for at in body_of(table) if any(values_of((row := table.sheet.rows[at])[offer.column]))]
        names = sorted({text_of(row[column]) for row in rows} - {""})
        # Each trade may have its own contractor. Bidders price the same items.
        named = [table.columns[name] for name in ("code", "description") if name in table.columns]
        items = [tuple(row[at] for at in named) for row in rows]
        repeats = len({(row[column], item) for row, item in zip(rows, items, strict=True)}) > len(set(items))
        if len(names) > 1 and role == "project":
            notes.say("projects", count=len(names))
        elif len(names) > 1 and repeats:
            found = f"column {letter(column)} names {len(names):,} bidders, one to a row: {listed(names)}."
            fix = "Keep one bidder's rows as the schedule, and give this file as --reference-prices."
            raise InputError(table.sheet.place, found, fix)


def check_lines(table: Table, offer: Offer, lines: list[Entry], notes: Notes) -> None:
    sheet, code = table.sheet, table.columns.get("code")
    column = offer.column if offer.amount is None else offer.amount
    is_priced = any(line.amount for line in lines)
    if code is not None and len(lines) > 1 and all(line.code == "0" for line in lines):
        notes.say("zero_codes", column=letter(code))
    if again := _priced_again(lines):
        notes.say("priced_twice", place=sheet.cell(again.row, column))
    for line in lines:
        if line.amount is None and line.price is None and is_priced and not line.shares_amount:
            notes.add("no_price", sheet.cell(line.row, offer.column))
        elif line.amount == 0 and line.quantity and line.price:
            notes.add("zero_amount", sheet.cell(line.row, column))
        elif line.role == "alternative" and line.in_total and line.amount:
            notes.add("alternatives", sheet.cell(line.row, column))
        if line.row in sheet.hidden_rows and line.amount and line.in_total:
            notes.add("hidden", sheet.cell(line.row, column))
        if len(line.code) > 9 and code is not None and _DATE.fullmatch(line.code):
            notes.add("date_codes", sheet.cell(line.row, code))


def _priced_again(lines: list[Entry]) -> Entry | None:
    """Where all the items come round again at other prices, as when one bid stands below another."""
    item = attrgetter("code", "description", "quantity")
    for size in (size for size in range(3, len(lines) // 2 + 1) if len(lines) % size == 0):
        pairs = range(size, len(lines))
        if lines[0].description and all(item(lines[at]) == item(lines[at - size]) for at in pairs):
            is_repriced = any(lines[at].amount != lines[at - size].amount for at in pairs)
            return lines[size] if is_repriced else None
    return None


def check_unvouched(table: Table, offer: Offer, lines: list[Entry], notes: Notes) -> None:
    """The doubts that a sum in the file would have settled."""
    column = offer.column if offer.amount is None else offer.amount
    counted = [line for line in lines if line.amount and line.in_total]
    blank = [line for line in counted if line.is_computed and line.quantity is not None]
    for line in (
        blank if blank and any(line.price and not (line.is_computed or line.is_lump) for line in counted) else ()
    ):
        notes.add("blank_amount", table.sheet.cell(line.row, column))
    lumps = [line for line in counted if not line.quantity or line.quantity == 1]
    is_numbered = bool(lumps) and 2 * sum(bool(line.code and line.unit) for line in counted) > len(counted)
    for line in lumps:
        if (line.amount or 0) > 0 and opens_with("discount", line.description):
            notes.add("added_discount", table.sheet.cell(line.row, column))
        elif is_numbered and not (line.code or line.unit or line.quantity) and line.role == "normal":
            notes.add("maybe_sums", table.sheet.cell(line.row, column))
