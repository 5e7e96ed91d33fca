"""How long `--help` takes, beside an interpreter that only imports the command-line library."""

import subprocess
import sys
import time
from statistics import median


def seconds(*arguments: str) -> float:
    times = []
    for _ in range(15):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    ours, peer = seconds("-m", "portfolio_optimiser", "--help"), seconds("-c", "import typer")
    print(f"--help: {ours:.2f} s, the median of 15 (importing Typer alone: {peer:.2f} s)")


if __name__ == "__main__":
    main()
