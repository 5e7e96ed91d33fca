"""Settles a file's decimal mark and currency."""

import re
from collections.abc import Iterator, Sequence

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.schedule import Reading
from portfolio_optimiser._schedules.cells import figure_in
from portfolio_optimiser._schedules.choices import Ambiguous, Choice
from portfolio_optimiser._schedules.layout import Table, body_of
from portfolio_optimiser._schedules.numbers import Mark, number_in, readings
from portfolio_optimiser._schedules.offers import Offer
from portfolio_optimiser._schedules.sheet import text_of
from portfolio_optimiser._schedules.words import currencies_in

Priced = Sequence[tuple[Table, Offer]]
MARKS: tuple[Mark, Mark] = (".", ",")


_STATED_CURRENCY = re.compile(r"(?:\b(?i:in|i|en|currency|valuta|währung|moneda):? |\()([A-Z]{3})\b")
"""In a title, CAD alone may well mean drawings."""


def decimal_mark(priced: Priced, reading: Reading, place: str) -> Mark | None:
    """None where no figure depends on it."""
    if reading.decimal_mark:
        return reading.decimal_mark
    seen: dict[str, str] = {}
    for table, column in _columns(priced):
        rows = table.sheet.rows
        for at in body_of(table):
            if type(text := rows[at][column]) is str and ("." in text or "," in text):
                point, comma = readings(text)
                if point is None and comma is None:
                    point, comma = readings(figure_in(text)[0])
                kind = "." if comma is None else "," if point is None else "either"
                if point != comma and kind not in seen:
                    seen[kind] = f'"{text.strip()}" in {table.sheet.cell(at, column)}'
    if "." in seen and "," in seen:
        found = f"{seen['.']} has a decimal point, but {seen[',']} has a decimal comma."
        raise InputError(place, found, "Write all figures in one style.")
    if settled := next((mark for mark in MARKS if mark in seen), None):
        return settled
    if not seen:
        return None
    point_fits, comma_fits = (_products_that_hold(priced, mark) for mark in MARKS)
    if point_fits != comma_fits:
        return "." if point_fits > comma_fits else ","
    choices = [
        Choice(f"Decimal {name}", reading.model_copy(update={"decimal_mark": mark}))
        for name, mark in zip(("point", "comma"), MARKS, strict=True)
    ]
    found = f"{seen['either']} could have decimals or thousands, and no other figure shows which."
    raise Ambiguous(place, found, "Say which with --decimal-mark . or --decimal-mark ,", choices)


def _columns(priced: Priced) -> Iterator[tuple[Table, int]]:
    for table, offer in priced:
        for column in (offer.quantity, offer.price, offer.amount, *offer.parts):
            if column is not None:
                yield table, column


def _products_that_hold(priced: Priced, mark: Mark) -> int:
    count = 0
    for table, offer in priced:
        if offer.quantity is None or offer.price is None or offer.amount is None:
            continue
        for row in table.sheet.rows[table.header.start : table.end]:
            quantity, price, amount = (number_in(row[at], mark) for at in (offer.quantity, offer.price, offer.amount))
            if quantity and price and amount:
                count += abs(quantity * price - amount) * 200 <= abs(amount)
    return count


def currency_of(priced: Priced, reading: Reading, place: str) -> str:
    """The user's, else the one that the prices or their headings name, else the one in the title rows."""
    named: set[str] = set()
    titled: set[str] = set()
    for table, offer in priced:
        rows = table.sheet.rows
        for column in {offer.price, offer.amount}:
            if column is not None:
                texts = {cell for row in rows[table.header.start : table.end] if type(cell := row[column]) is str}
                marked = (text for text in texts if text.strip("0123456789., -") and readings(text) != (None, None))
                named |= currencies_in(" ".join([table.header.titles[column], *marked]))
        above = " ".join(text_of(cell) for row in rows[: table.header.top] for cell in row if cell)
        titled |= currencies_in(" ".join(_STATED_CURRENCY.findall(above)))
    if len(named) > 1:
        found = f"has prices in {' and '.join(sorted(named))}, which cannot be added up."
        raise InputError(place, found, "Convert them to one currency.")
    return stated_currency(next(iter(named), ""), reading, place) or (titled.pop() if len(titled) == 1 else "")


def stated_currency(own: str, reading: Reading, place: str) -> str:
    given = reading.currency.upper()
    if own and given and own != given:
        found = f"its prices are in {own}, not in {given}."
        raise InputError(place, found, "Correct the currency setting, or convert the prices.")
    return given or own
