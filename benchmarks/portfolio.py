"""A portfolio of the Indiana contracts of 2025: with no model, at ten times the size, and with a slow model."""

import csv
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import DATA
from tests.model_server import ModelServer

INDIANA = DATA / "indiana"
COLUMNS = ("Pay Item", "Description", "Unit", "Quantity", "Unit Price", "Extension")
SAMPLED = 5
DELAY, AT_ONCE = 2, 16


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} s CPU, {self.megabytes:,.0f} MB)"


def peak_memory(process: int) -> dict[int, int]:
    """In kB, for a Linux process and those that it has started."""
    try:
        peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text())
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return {}
    peaks = {process: int(peak[1])} if peak else {}
    for child in children:
        peaks |= peak_memory(int(child))
    return peaks


def measure(folder: Path, database: str, *arguments: object) -> Cost:
    """Every command has the same cache, and a database by that name."""
    settings = {"PORTFOLIO_HOME": str(folder), "PORTFOLIO_DATABASE_URL": f"sqlite:///{folder / database}.sqlite"}
    command = [sys.executable, "-m", "portfolio_optimiser", *map(str, arguments)]
    start = time.perf_counter()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | settings, stdout=log, stderr=log)
        peaks = {}
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peaks |= peak_memory(process.pid)
            time.sleep(0.1)
    _, status, usage = ended
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{(folder / 'log').read_text()[-3000:]}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, sum(peaks.values()) / 1024)


def write_contracts(folder: Path) -> list[Path]:
    """Each winning bid as a schedule."""
    bids = defaultdict(list)
    with (INDIANA / "bids-2025.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["Pos"] == "1":
                bids[row["ProjectID"]].append([row[column] for column in COLUMNS])
    folder.mkdir(parents=True)
    for name, rows in bids.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *rows])
    return sorted(folder.iterdir())


def write_portfolio(path: Path, pattern: str, run: str = "") -> Path:
    shared = f'bundles = ["specification"]\nreference_prices = [{json.dumps(str(INDIANA / "history"))}]'
    path.write_text(f'projects = ["{pattern}"]\n[goal]\npercent = 2\n[shared]\n{shared}\n[run]\n{run}')
    return path


def with_a_slow_model(folder: Path) -> None:
    settings = f"concurrency = {AT_ONCE}\nmax_tokens = 1000000000"
    file = write_portfolio(folder / "slow.toml", "bids/0/*.csv", settings)
    with ModelServer(delay=DELAY) as server:
        cost = measure(folder, "slow", "portfolio", file, "--model", "scripted", "--base-url", server.url)
    ideal = len(server.requests) * DELAY / AT_ONCE
    print(
        f"With a model that waits {DELAY} s, {len(server.requests):,} requests, {server.most_at_once} at once: {cost}"
    )
    print(f"  {cost.wall / ideal:.2f} times the ideal of {ideal:.1f} s")


def main(times: int = 10) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        contracts, *_ = (write_contracts(folder / "bids" / str(copy)) for copy in range(times))
        ingest = measure(folder, "apart", "ingest", INDIANA / "specification", "--bundle-dir", "specification")
        shared = "--bundle-dir", "specification", "--reference-prices", INDIANA / "history"
        first = measure(folder, "apart", "run", contracts[0], *shared)
        print(f"Once, before the rest: ingest {ingest}; index and learn the prices {first}", flush=True)
        sample = contracts[:: len(contracts) // SAMPLED][:SAMPLED]
        apart = sum(measure(folder, "apart", "run", contract, *shared).wall for contract in sample) / SAMPLED
        usual = measure(folder, "usual", "portfolio", write_portfolio(folder / "usual.toml", "bids/0/*.csv"))
        print(f"{len(contracts)} contracts: {usual}")
        print(f"  one `run` for each, scaled from {SAMPLED}: {apart * len(contracts):.0f} s", flush=True)
        with_a_slow_model(folder)
        large = measure(folder, "large", "portfolio", write_portfolio(folder / "large.toml", "bids/*/*.csv"))
        print(f"{len(contracts) * times:,} contracts: {large}")
        print(f"  {large.wall / usual.wall:.1f} times the time ({large.cpu / usual.cpu:.1f} times the CPU)")


if __name__ == "__main__":
    main()
