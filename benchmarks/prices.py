"""Price findings beside the usual rule, and the cost of fitting, at the usual size and at ten times."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.data import DATA

INDIANA = DATA / "indiana"


def call(home: Path, *arguments: object) -> tuple[dict, str]:
    """The command's JSON, and what it cost."""
    command = [sys.executable, "-m", "portfolio_optimiser", *map(str, arguments), "--json"]
    start, settings = time.perf_counter(), os.environ | {"PORTFOLIO_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=settings) as process:
        printed = process.stdout.read()
        *_, used = os.wait4(process.pid, 0)
    seconds, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
    return json.loads(printed), f"{seconds:.1f} s ({cpu:.1f} s CPU), {used.ru_maxrss / 1024:,.0f} MB"


def repeated(history: Path, folder: Path, times: int) -> Path:
    """The same bids again under other project names."""
    folder.mkdir()
    for path in history.glob("*.csv"):
        header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        for copy in range(times):
            with (folder / f"{copy}-{path.name}").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([header, *([f"{row[0]} {copy}", *row[1:]] for row in rows)])
    return folder


def speed(scratch: Path) -> None:
    run = "run", INDIANA / "contracts/widening.csv", "--outbox-dir", scratch / "out"
    print(f"A run with no reference prices: {call(scratch, *run)[1]}")
    tenfold = repeated(INDIANA / "history", scratch / "tenfold", 10)
    for name, history in (("230,000 rows", INDIANA / "history"), ("2,300,000 rows", tenfold)):
        for state in ("first run, with the fit", "cached"):
            print(f"{name}, {state}: {call(scratch, *run, '--reference-prices', history)[1]}", flush=True)


def accuracy(scratch: Path) -> None:
    found, cost = call(scratch, "backtest", INDIANA / "history", INDIANA / "bids-2025.csv", "--since", "2025-01-01")
    print(f"Backtest on {found['tenders']} tenders of 2025: {cost}")
    for name in ("validated", "conditional", "usual_rule"):
        if (score := found[name])["findings"]:
            print(
                f"  {name}: {score['findings']} findings, precision {score['precision']:.3f}, claimed/confirmed "
                f"{float(score['claimed']) / float(score['confirmed']):.2f}, coverage {score['coverage']:.2f}, "
                f"skill {score['skill']:.2f}, yield {score['share_of_value']:.2%}",
                flush=True,
            )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        accuracy(Path(scratch))
        speed(Path(scratch))


if __name__ == "__main__":
    main()
