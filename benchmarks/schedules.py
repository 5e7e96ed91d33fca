"""Reading a clean XLSX schedule beside calamine's bare read, and reference prices beside the csv module's.

Each reading runs in a process of its own, which reports its CPU time and its peak memory.
"""

import csv
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import xlsxwriter
from python_calamine import CalamineWorkbook

from benchmarks.data import DATA
from portfolio_optimiser._schedules import read_price_rows, read_schedule

WORKS = ("Excavation in soil", "Crushed rock sub-base", "Storm drain", "Asphalt binder course", "Granite kerb")


def write(path: Path, lines: int) -> None:
    """Every code and description differs, so that no cache helps."""
    chance, total = random.Random(1), 0.0
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Code", "Description", "Unit", "Quantity", "Unit price", "Amount"])
        for row in range(1, lines + 1):
            quantity, price = chance.randint(1, 50_000) / 10, chance.randint(100, 200_000) / 100
            total += (amount := round(quantity * price, 2))
            words = [f"{row // 100}.{row % 100}", f"{chance.choice(WORKS)}, chainage {row}", chance.choice(("m", "m2"))]
            sheet.write_row(row, 0, [*words, quantity, price, amount])
        sheet.write_row(lines + 1, 1, ["Total", "", "", "", total])


def bare_workbook(path: Path) -> int:
    return len(CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()) - 2


def schedule(path: Path) -> int:
    read = read_schedule(path)
    assert not read.warnings, read.warnings
    return len(read.lines)


def bare_history(folder: Path) -> int:
    return sum(len(list(csv.reader(path.read_text().splitlines()))) - 1 for path in folder.glob("*.csv"))


def history(folder: Path) -> int:
    return sum(len(read_price_rows(path)) for path in folder.glob("*.csv"))


def timed(read: Callable[[Path], int], path: Path) -> tuple[float, float, int]:
    start = time.process_time()
    count = read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.process_time() - start, peak, count


def apart(job: Callable, *arguments: object):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job, arguments)


def compare(name: str, ours: Callable[[Path], int], peer: Callable[[Path], int], path: Path, repeats: int) -> None:
    runs = [(apart(timed, ours, path), apart(timed, peer, path)) for _ in range(repeats)]
    (seconds, peak, count), (bare, bare_peak, _) = map(min, zip(*runs, strict=True))
    print(
        f"{name}, {count:,} rows: {seconds:.2f} s and {peak:.0f} MB "
        f"(bare read: {bare:.2f} s and {bare_peak:.0f} MB), {seconds / bare:.1f} times"
    )


def main(sizes: tuple[int, ...] = (100_000, 1_000_000)) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for lines in sizes:
            apart(write, path := Path(folder) / f"{lines}.xlsx", lines)
            compare("XLSX schedule", schedule, bare_workbook, path, 3 if lines <= 100_000 else 1)
    if (bids := DATA / "indiana" / "history").is_dir():
        compare("Indiana bids as CSV", history, bare_history, bids, 1)


if __name__ == "__main__":
    main()
