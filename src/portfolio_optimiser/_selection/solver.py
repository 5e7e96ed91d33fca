"""The choice as a binary programme, solved by HiGHS."""

import math
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

LARGEST_EXPONENT = 17
HALF_A_CENT, FLOAT_NOISE = 0.005, 1e-13

Amount = Decimal | float
Row = tuple[dict[int, Decimal], Decimal]
"""Coefficients by candidate, and the most that the chosen ones may add up to."""


@dataclass(frozen=True)
class Candidate:
    id: str
    value: Amount
    uses: Mapping[str, Amount] = field(default_factory=dict)


@dataclass(frozen=True)
class Selection:
    selected: tuple[str, ...]
    value: Decimal
    gap: float
    """The most by which the best set could be worth more, as a share of that bound."""
    optimal: bool


def solve(
    candidates: Sequence[Candidate],
    budgets: Mapping[str, Amount],
    conflicts: Iterable[Collection[str]] = (),
    requires: Iterable[tuple[str, str]] = (),
    time_limit: float = 60,
    sums: Iterable[tuple[Mapping[str, int], int]] = (),
) -> Selection:
    """Of each conflict at most one is chosen; of each pair in `requires`, the first only with the second.

    Each of `sums` gives weights, and the most that those of the chosen candidates may add up to.
    Budgets are not negative. An id that is no candidate is never chosen.
    """
    place = {candidate.id: index for index, candidate in enumerate(candidates)}
    values = [_exact(candidate.value) for candidate in candidates]
    one = Decimal(1)
    rows: list[Row] = [
        ({i: _exact(c.uses[name]) for i, c in enumerate(candidates) if c.uses.get(name)}, _exact(limit))
        for name, limit in budgets.items()
    ]
    rows += [({place[name]: one for name in group if name in place}, one) for group in conflicts]
    rows += [
        ({place[name]: one} | ({place[needed]: -one} if needed in place else {}), Decimal(0))
        for name, needed in requires
        if name in place and name != needed
    ]
    rows += [({place[name]: Decimal(each) for name, each in weights.items()}, Decimal(most)) for weights, most in sums]
    chosen = {index for index, value in enumerate(values) if value > 0}
    bound, optimal = float(sum(values[index] for index in chosen)), True
    if _broken(rows, chosen):
        chosen, solver_bound, optimal = _search(values, rows, time_limit)
        bound = min(bound, solver_bound)
    value = sum((values[index] for index in chosen), Decimal(0))
    gap = 0.0 if optimal else max(1 - float(value) / bound, 0)
    return Selection(tuple(candidates[index].id for index in sorted(chosen)), value, gap, optimal)


def _exact(amount: Amount) -> Decimal:
    return Decimal(str(amount))


def _broken(rows: list[Row], chosen: set[int]) -> bool:
    return any(sum(weight for i, weight in row.items() if i in chosen) > most for row, most in rows)


def _scale(amounts: Iterable[Amount]) -> float:
    """The solver's tolerances are absolute, and fail on large amounts. A power of two changes no digit."""
    largest = max((abs(float(amount)) for amount in amounts), default=0)
    return 2.0 ** min(LARGEST_EXPONENT - math.frexp(largest)[1], 0)


def _search(values: list[Decimal], rows: list[Row], time_limit: float) -> tuple[set[int], float, bool]:
    import highspy
    import numpy as np

    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    options = {
        "output_flag": False,
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "time_limit": float(time_limit),
        "threads": 1,
    }
    for name, setting in options.items():
        solver.setOptionValue(name, setting)
    count, everyone = len(values), np.arange(len(values), dtype=np.int32)
    solver.addVars(count, np.zeros(count), np.ones(count))
    worth = _scale(values)
    solver.changeColsCost(count, everyone, np.array(values, dtype=float) * worth)
    solver.changeColsIntegrality(count, everyone, np.ones(count, dtype=np.uint8))
    solver.changeObjectiveSense(highspy.ObjSense.kMaximize)

    def constrain(row: Mapping[int, Amount], most: Amount) -> None:
        indices, weights = np.array(list(row), dtype=np.int32), np.array(list(row.values()), dtype=float)
        scale = _scale(row.values())
        solver.addRow(-highspy.kHighsInf, float(most) * scale, len(row), indices, weights * scale)

    for row, most in rows:
        constrain(row, most)
    best, found, deadline = set[int](), Decimal(0), time.monotonic() + time_limit
    while True:
        solver.run()
        status, solution = solver.getModelStatus(), solver.getSolution()
        if status == highspy.HighsModelStatus.kInfeasible:  # every set has been looked at
            return best, float(found), True
        chosen = {i for i, taken in enumerate(solution.col_value) if taken > 0.5} if solution.value_valid else set()
        if (value := sum((values[i] for i in chosen), Decimal(0))) > found and not _broken(rows, chosen):
            best, found = chosen, value
        bound, has_ended = solver.getInfo().mip_dual_bound / worth, status == highspy.HighsModelStatus.kOptimal
        is_proved = has_ended and bound <= float(found) + max(HALF_A_CENT, bound * FLOAT_NOISE)
        if is_proved or not has_ended or (seconds_left := deadline - time.monotonic()) <= 0:
            return best, max(bound, float(found)), is_proved
        # The solver's tolerance let this set pass a budget, or seem worth more, by a hair. Rule it out and look again.
        constrain({i: 1 if i in chosen else -1 for i in range(count)}, len(chosen) - 1)
        solver.setOptionValue("time_limit", seconds_left)
