"""Tables with no vertical rules, found by the gutters that run down between their columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from portfolio_optimiser._ingest.numbers import read_number
from portfolio_optimiser._ingest.pdf_pages import Word

Span = tuple[float, float]
GUTTER = 1.2
"""The least gap between columns, in font sizes."""
LONGEST_HEADER = 16
_MARKER = re.compile(r"\W|\(?\w{1,3}[.)]")


def aligned_tables(lines: Sequence[list[Word]]) -> Iterator[list[list[list[Word]]]]:
    """The words of each cell of each table."""
    cells = [_cells(line) for line in lines]
    free = 0
    for is_row, group in groupby(range(len(lines)), key=lambda at: _is_row(cells[at])):
        run = list(group)
        if not is_row or len(run) < 2:
            continue
        columns = _columns([cell for at in run for cell in cells[at]])
        if len(columns) < 2 or (len(run) < 3 and len(columns) < 3):
            continue
        header: list[list[Word]] = [[] for _ in columns]
        top = min(word.box[1] for word in lines[run[0]])
        for at in range(run[0] - 1, max(free, run[0] - LONGEST_HEADER) - 1, -1):
            if len(columns) < 3 or not _heads(lines[at], columns, top):
                break
            top = min(top, lines[at][0].box[1])
            for cell in cells[at]:
                for column in _under(cell, columns):
                    header[column][:0] = cell
        rows = [header]
        for at in run:
            rows.append([[] for _ in columns])
            for cell in cells[at]:
                rows[-1][_under(cell, columns)[0]] += cell
        free = run[-1] + 1
        yield rows


def _cells(line: list[Word]) -> list[list[Word]]:
    cells = [[line[0]]]
    for word in line[1:]:
        if word.box[0] - cells[-1][-1].box[2] > GUTTER * word.size:
            cells.append([])
        cells[-1].append(word)
    return cells


def _is_row(cells: list[list[Word]]) -> bool:
    """List items and numbered headings have a gap too, after their marker."""
    if len(cells) < 2 or max(map(len, cells)) > 10:
        return False
    number = read_number(" ".join(word.text for cell in cells for word in cell))
    if number and (number.kind != "decimal" or (len(cells) < 4 and number.rest[:1].isupper())):
        return False
    return len(cells) > 2 or len(cells[0]) > 1 or not _MARKER.fullmatch(cells[0][0].text)


def _columns(cells: list[list[Word]]) -> list[Span]:
    columns: list[Span] = []
    for left, right in sorted((cell[0].box[0], cell[-1].box[2]) for cell in cells):
        if columns and left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    return columns


def _under(cell: list[Word], columns: list[Span]) -> list[int]:
    left, right = cell[0].box[0], cell[-1].box[2]
    gaps = [max(0.0, start - right, left - end) for start, end in columns]
    return [at for at, gap in enumerate(gaps) if gap == min(gaps)]


def _heads(line: list[Word], columns: list[Span], top: float) -> bool:
    """A header's cells are often written one by one, each over several short lines."""
    narrow = line[-1].box[2] - line[0].box[0] < 0.3 * (columns[-1][1] - columns[0][0])
    near = top - line[0].box[3] < 2.5 * line[0].size
    return narrow and near and line[0].box[0] > columns[0][1] and not read_number(" ".join(w.text for w in line))
