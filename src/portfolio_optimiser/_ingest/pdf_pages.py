"""The words of a PDF page, with their places, and the ruled tables that hold some of them."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from portfolio_optimiser._ingest.characters import raised
from portfolio_optimiser._ingest.numbers import is_requirement

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left corner as the page is shown."""
THICKEST_RULE = 3
MOST_PATHS = 5_000
"""A page with more is a drawing."""
BROKEN_WORD = "\x02"
"""What pdfium puts for a hyphen at the end of a line."""


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    box: Box
    size: float
    bold: bool

    def inside(self, box: Box) -> bool:
        left, top, right, bottom = self.box
        return box[0] <= (left + right) / 2 < box[2] and box[1] <= (top + bottom) / 2 < box[3]


def lines_of(page: pdfium.PdfPage) -> list[list[Word]]:
    """In the order they were written, which keeps columns apart."""
    text = page.get_textpage()
    # One character for each index, which pdfium's own text does not promise.
    characters = "".join(chr(min(raw.FPDFText_GetUnicode(text, at), 0x10FFFF)) for at in range(text.count_chars()))
    frame, turn = page.get_mediabox(), page.get_rotation()
    font, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    lines: list[list[Word]] = []
    for found in re.finditer(rf"[^\s{BROKEN_WORD}]+{BROKEN_WORD}?", characters.replace("\ufffe", BROKEN_WORD)):
        start, end = found.span()
        first, last = (_shown(text.get_charbox(at, loose=True), frame, turn) for at in (start, end - 1))
        raw.FPDFText_GetFontInfo(text, start, font, len(font), None)
        raw.FPDFText_GetMatrix(text, start, matrix)
        size = raw.FPDFText_GetFontSize(text, start) * (matrix.c**2 + matrix.d**2) ** 0.5
        spelled = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace(BROKEN_WORD, "-")
        if spelled[-1].isdigit() and _is_raised(last, first):
            boxes = [_shown(text.get_charbox(at, loose=True), frame, turn) for at in range(start, end)]
            spelled = "".join(
                raised(c) if _is_raised(box, first) else c for c, box in zip(spelled, boxes, strict=False)
            )
        word = Word(spelled, (first[0], first[1], last[2], first[3]), size, b"bold" in font.value.lower())
        if lines and _same_line(lines[-1], word):
            before = lines[-1][-1]
            if spelled.isdigit() and _is_raised(word.box, before.box) and word.box[0] - before.box[2] < 2:
                lines[-1][-1] = Word(before.text + raised(spelled), before.box, before.size, before.bold)
            else:
                lines[-1].append(word)
        else:
            lines.append([word])
    text.close()
    return lines


def _is_raised(box: Box, base: Box) -> bool:
    height = base[3] - base[1]
    return box[3] - box[1] < 0.85 * height and box[3] < base[3] - 0.25 * height


def _same_line(line: list[Word], word: Word) -> bool:
    box = max(line[-3:], key=lambda one: one.size).box
    overlap = min(box[3], word.box[3]) - max(box[1], word.box[1])
    return overlap > 0.4 * min(box[3] - box[1], word.box[3] - word.box[1]) and word.box[2] > line[-1].box[0]


def _shown(box: Box, frame: Box, turn: int) -> Box:
    left, top, right, bottom = box[0] - frame[0], frame[3] - box[3], box[2] - frame[0], frame[3] - box[1]
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    for _ in range(turn // 90):
        left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
    return left, top, right, bottom


def survey(page: pdfium.PdfPage) -> tuple[int, float]:
    """How many paths the page draws, and the share of it that pictures cover."""
    paths, area = 0, 0.0
    for drawn in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]):
        if drawn.type == raw.FPDF_PAGEOBJ_PATH:
            paths += max(1, raw.FPDFPath_CountSegments(drawn) // 5)
        else:
            left, bottom, right, top = drawn.get_bounds()
            area += (right - left) * (top - bottom)
    return paths, area / max(1.0, page.get_width() * page.get_height())


def ruled_tables(page: Any, words: list[Word]) -> Iterator[list[list[list[Word]]]]:
    """The words of each cell of each table on a pdfplumber page. Only the grid is taken from pdfplumber."""
    ruled = page.filter(
        lambda drawn: (
            drawn["object_type"] in ("line", "rect")
            and (drawn.get("stroke") or min(drawn["width"], drawn["height"]) < THICKEST_RULE)
        )
    )
    for grid in ruled.find_tables():
        if max(cell[3] - cell[1] for cell in grid.cells) > 0.5 * page.height:
            continue  # A frame around the page's text.
        held = [word for word in words if word.inside(grid.bbox)]
        rows = [[[word for word in held if cell and word.inside(cell)] for cell in row.cells] for row in grid.rows]
        filled = [row for row in rows if any(row)]
        boxed = is_requirement(" ".join(word.text for word in held[:3]))
        if len(filled) > 1 and any(sum(map(bool, row)) > 1 for row in filled) and not boxed:
            yield filled
