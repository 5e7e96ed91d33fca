"""Removes what a page's margins left in extracted text: line numbers, running heads and page numbers.

Nothing goes for its looks alone. It must also be part of a series that counts or repeats through the document.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from portfolio_optimiser._ingest.words import WORDS, any_of

EDGE_LINES = 4
"""How far into a page a running head or foot may reach."""
PAGE_LABEL = re.compile(
    rf"(?:^|\s){any_of(WORDS['page'])}:? (\d{{1,4}})(?: ?(?:{any_of(WORDS['of'])}|/) ?\d{{1,4}})?$"
    r"|^[-–] ?(\d{1,4}) ?[-–]$"
)

_PAGE_NUMBER = re.compile(r"\d{1,4}(?: ?/ ?\d{1,4})?")
_GUIDE_AND_PAGE = re.compile(
    r"(?P<guide>\d{3}\.\d\d(?:\.\d)?) *\n(?P<page>\d{1,4}?)(?: |$|(?=[A-Za-z(]|\d{3}\.\d\d ))", re.M
)
_AT_THE_RIGHT = re.compile(r"(?<!\S)\d{0,4}[05](?= *$|  )", re.M)
_AT_THE_LEFT = re.compile(r"^ *\d{0,4}[05](?=\s|$)", re.M)
_STEP = 5
_USUAL_GAP = 300
"""Characters in five printed lines."""


def running_lines(pages: Sequence[Sequence[str]]) -> set[tuple[int, int]]:
    """The page and line of each running head, foot and page number. The lines are in order from the top."""
    places: dict[tuple[object, ...], list[tuple[int, int]]] = defaultdict(list)
    for page, lines in enumerate(pages):
        for at in {*range(len(lines))[:EDGE_LINES], *range(len(lines))[-EDGE_LINES:]}:
            text = " ".join(lines[at].split())
            places[(text,)].append((page, at))
            # Lines that differ only in a number which keeps step with the page.
            for number in re.finditer(r"(?<![\d.,])\d{1,4}(?![.,]?\d)", text):
                around = (text[: number.start()], text[number.end() :])
                places[(*around, int(number[0]) - page)].append((page, at))
    found = set()
    for key, where in places.items():
        on = sorted({page for page, _ in where})
        text = " ".join(pages[where[0][0]][where[0][1]].split())
        counts = len(key) > 1 and bool(PAGE_LABEL.search(text) or _PAGE_NUMBER.fullmatch(text))
        steady = len(on) >= 0.4 * (on[-1] - on[0] + 1) and len(where) < 1.5 * len(on)
        if text and steady and len(on) >= (2 if counts else max(2, min(3, len(pages)), min(5, len(pages) // 3))):
            found.update(where)
    return {(page, at) for page, at in found if _reaches_edge(found, page, at, len(pages[page]))}


def _reaches_edge(found: set[tuple[int, int]], page: int, at: int, count: int) -> bool:
    """At most one changing line, such as the chapter's name, lies between it and the edge."""
    above, below = range(at), range(at + 1, count)
    return any(sum((page, line) not in found for line in side) <= (at in (1, count - 2)) for side in (above, below))


def split_at_guides(text: str) -> list[tuple[int, str]]:
    """Pages and their printed numbers, where each is headed by a clause number and the page's number."""
    marks = _GUIDE_AND_PAGE.finditer(text)
    runs: list[list[re.Match[str]]] = []
    for mark in marks:
        before = [run for run in runs[-20:] if 0 < int(mark["page"]) - int(run[-1]["page"]) <= 8]
        if before:
            max(before, key=len).append(mark)
        else:
            runs.append([mark])
    run = max(runs, key=len, default=[])
    if len(run) == 1:
        mark = run[0]
        is_a_clause = re.search(rf"{re.escape(mark['guide'])} +[A-Z]", text)
        in_a_sentence = re.search(r"[a-z,] $", text[max(0, mark.start() - 2) : mark.start()])
        if not line_numbers(text) or (int(mark["page"]) < 100 and (in_a_sentence or not is_a_clause)):
            return []
    # Rows of a table can also end in a decimal and start with a count, but they stand closer than pages do.
    if not run or run[-1].start() - run[0].start() < 500 * (len(run) - 1):
        return []
    pages = [(max(1, int(run[0]["page"]) - 1), text[: run[0].start()])]
    ends = [mark.start() for mark in run[1:]] + [len(text)]
    return pages + [(int(mark["page"]), text[mark.end() : end]) for mark, end in zip(run, ends, strict=True)]


def line_numbers(text: str) -> list[tuple[int, int]]:
    """Where the margin's numbers 5, 10, 15 ... stand, if the text has such a series."""
    series = max((_best_series(text, pattern) for pattern in (_AT_THE_RIGHT, _AT_THE_LEFT)), key=len)
    if len(series) < 3:
        return []
    first, last = series[0], series[-1]
    steps = (int(last[0]) - int(first[0])) // _STEP
    gap = (last.start() - first.start()) / steps
    lines = text.count("\n", first.start(), last.start()) / steps
    covers = len(series) > 12 or last.start() - first.start() + 3 * gap > 0.6 * len(text)
    # A table's column can count in fives too, but it does so on every row.
    if (
        covers
        and gap > 80
        and lines > 1.5
        and len(series) > 0.5 * steps
        and (len(series) > 5 or int(first[0]) == _STEP)
    ):
        return [mark.span() for mark in series]
    return []


def _best_series(text: str, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    """Of two equal numbers, the margin's is the one that is evenly spaced and stands apart from the words."""
    marks = [mark for mark in pattern.finditer(text) if int(mark[0])]
    by_value: dict[int, list[int]] = defaultdict(list)
    scores: list[float] = []
    previous: list[int | None] = []
    for index, mark in enumerate(marks):
        value = int(mark[0])
        options: list[tuple[float, int | None]] = [(0.0 if value <= 2 * _STEP else -1.0, None)]
        for steps in range(1, 9):
            for earlier in by_value[value - steps * _STEP][-4:]:
                gap = (mark.start() - marks[earlier].start()) / steps
                uneven = min(0.6, abs(gap - _USUAL_GAP) / (3 * _USUAL_GAP))
                if gap < 25 * _USUAL_GAP:
                    options.append((scores[earlier] - uneven - 0.2 * (steps - 1), earlier))
        score, source = max(options, key=lambda option: option[0])
        before = text[max(0, mark.start() - 4) : mark.start()]
        apart = bool(re.search(r"(\n *|  |[a-z)][.:] )$", before)) and not before.endswith("No. ")
        ends_line = not text[mark.end() : mark.end() + 40].partition("\n")[0].strip()
        scores.append(score + 0.8 + 0.3 * apart + 0.4 * ends_line)
        previous.append(source)
        by_value[value].append(index)
    series = []
    last = max(range(len(marks)), key=scores.__getitem__, default=None)
    while last is not None:
        series.append(marks[last])
        last = previous[last]
    return series[::-1]


def without_line_numbers(text: str) -> str:
    kept, start = [], 0
    for begin, end in line_numbers(text):
        kept.append(text[start:begin])
        start = end
    return "".join(kept) + text[start:]
