"""Small schedule files, written from text in the test."""

import xlsxwriter

HEADER = "Code;Description;Unit;Quantity;Unit price;Amount"
TITLES = HEADER.split(";")


def amounts(schedule):
    return [line.amount for line in schedule.lines if line.in_total]


def warned(schedule):
    return " ".join(schedule.warnings)


def workbook(path, sheets, then=None):
    """`then` gets the book and its first sheet, for merges and formats."""
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
        if then:
            then(book, book.worksheets()[0])
    return path
