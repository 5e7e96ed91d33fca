"""Which sheets, tables and prices of a file are meant."""

from collections.abc import Iterator

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.schedule import Reading
from portfolio_optimiser._schedules.choices import Ambiguous, Choice
from portfolio_optimiser._schedules.entries import RESAVE
from portfolio_optimiser._schedules.layout import Table, no_table, tables_in
from portfolio_optimiser._schedules.notes import Notes
from portfolio_optimiser._schedules.offers import Offer
from portfolio_optimiser._schedules.sheet import Sheet


def tables_meant(sheets: list[Sheet], reading: Reading, place: str, notes: Notes) -> list[tuple[Table, Offer]]:
    return [
        pair for tables in _choose_sheets(sheets, reading, place, notes) for pair in _offers(tables, reading, notes)
    ]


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
        if tables is not best[0] and any(t.offers or (t.unexplained and t.header.strength) for t in tables):
            notes.add("other_sheets", f'"{tables[0].sheet.name}"' + (" (hidden)" if tables[0].sheet.hidden else ""))
    return [tables_in(best[0][0].sheet, reading) if reading.columns else best[0]]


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


def _standing(tables: list[Table]) -> tuple[bool, bool, bool]:
    """Priced before unpriced, shown before hidden, and quantities before a mere summary."""
    first = tables[0]
    offers = [offer for table in tables for offer in table.offers if table.header.strength or offer.amount is not None]
    is_measured = any(offer.quantity is not None for offer in offers) if offers else first.header.strength > 3
    prices = first.header.columns("price")
    lacks_values = any(column in prices for _, column in first.sheet.unsaved)
    is_shown = not first.sheet.hidden
    return is_shown and (bool(offers) or lacks_values), is_shown, is_measured
