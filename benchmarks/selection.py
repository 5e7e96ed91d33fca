"""Selection against the published optima, beside ranking by ratio."""

import json
import time
from pathlib import Path

from benchmarks.data import DATA
from portfolio_optimiser._selection import solve_file


def by_ratio(problem: dict) -> float:
    left, taken, value = dict(problem["budgets"]), set(), 0.0

    def burden(candidate: dict) -> float:
        return sum(use / problem["budgets"][name] for name, use in candidate["uses"].items()) / candidate["value"]

    for candidate in sorted(problem["candidates"], key=burden):
        clashes = any(candidate["id"] in group and taken & set(group) for group in problem.get("conflicts", ()))
        if not clashes and all(use <= left[name] for name, use in candidate["uses"].items()):
            left = {name: room - candidate["uses"].get(name, 0) for name, room in left.items()}
            taken.add(candidate["id"])
            value += candidate["value"]
    return value


def main(folder: Path = DATA / "selection") -> None:
    files = sorted(folder.glob("*.json"))
    ours = peer = 0
    seconds = []
    for path in files:
        problem = json.loads(path.read_text())
        start = time.perf_counter()
        ours += abs(float(solve_file(path, 120).value) - problem["published_optimum"]) < 1e-6
        seconds.append(time.perf_counter() - start)
        peer += abs(by_ratio(problem) - problem["published_optimum"]) < 1e-6
    print(f"Optima reached: {ours} of {len(files)} (ranking by ratio: {peer})")
    print(f"Time: {sum(seconds):.1f} s in all, {max(seconds):.1f} s at most")


if __name__ == "__main__":
    main()
