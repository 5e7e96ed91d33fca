import json
import random
from decimal import Decimal as D
from itertools import combinations

import pytest

from portfolio_optimiser._selection import Candidate, solve


def test_the_best_set_beats_ranking_by_ratio():
    candidates = [Candidate("a", 7, {"money": 6}), Candidate("b", 5, {"money": 5}), Candidate("c", 5, {"money": 5})]
    chosen = solve(candidates, {"money": 10})
    assert (chosen.selected, chosen.value, chosen.optimal, chosen.gap) == (("b", "c"), 10, True, 0)


def test_a_dependency_brings_its_cost_and_a_missing_one_rules_it_out():
    candidates = [Candidate("a", 7), Candidate("enabler", -2), Candidate("b", 4), Candidate("orphan", 9)]
    chosen = solve(candidates, {}, conflicts=[("a", "b", "absent")], requires=[("a", "enabler"), ("orphan", "absent")])
    assert (chosen.selected, chosen.value) == (("a", "enabler"), 5)


def test_a_budget_is_not_passed_by_a_hair():
    candidates = [Candidate("a", 5, {"m": D("0.50000000001")}), Candidate("b", 4, {"m": D("0.5")})]
    assert solve(candidates, {"m": 1}).selected == ("a",)


def test_past_the_time_limit_the_gap_is_reported():
    rng = random.Random(1)
    candidates = [
        Candidate(str(n), rng.randint(90, 99), {b: rng.randint(1, 99) for b in "abcdefgh"}) for n in range(400)
    ]
    chosen = solve(candidates, dict.fromkeys("abcdefgh", 5000), time_limit=0)
    assert not chosen.optimal
    assert 0 < chosen.gap <= 1


def test_select_reaches_the_published_optima(cli, data):
    problems = sorted((data / "selection").glob("*.json"))
    assert len(problems) == 21
    for path in problems:
        assert float(cli("select", path, "--json").json["value"]) == json.loads(path.read_text())["published_optimum"]


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ({"candidates": [{"id": "a", "value": 1}, {"id": "a", "value": 2}]}, "'a' is used more than once"),
        ({"candidates": [{"id": "a", "value": 1}], "conflicts": [["a", "z"]]}, "'z', which is no candidate"),
        ({"candidates": [{"id": "a", "value": 1, "uses": {"b": 1}}]}, "'b', which is not among the budgets"),
        ({"candidates": [], "budgets": {"b": -1}}, "budgets.b"),
    ],
)
def test_a_faulty_problem_file_is_named(cli, tmp_path, problem, words):
    (tmp_path / "p.json").write_text(json.dumps(problem))
    done = cli("select", "p.json")
    assert done.code == 2
    assert words in done.err


@pytest.mark.parametrize(("least", "count", "problems"), [(10**9, 9, 40), (10**10 - 1000, 6, 15)])
def test_amounts_near_ten_thousand_million_reach_the_optimum(least, count, problems):
    rng = random.Random(7)
    for _ in range(problems):
        options = [(rng.randint(least, 10**10), rng.randint(least, 10**10)) for _ in range(count)]
        budget = sum(cost for _, cost in options) // 2
        sets = (group for size in range(10) for group in combinations(options, size))
        best = max(sum(value for value, _ in group) for group in sets if sum(cost for _, cost in group) <= budget)
        chosen = solve([Candidate(str(n), v, {"m": cost}) for n, (v, cost) in enumerate(options)], {"m": budget})
        assert (chosen.value, chosen.optimal) == (best, True)
