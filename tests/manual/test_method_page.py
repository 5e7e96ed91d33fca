import re
from pathlib import Path
from typing import get_args

import pytest

from portfolio_optimiser._domain.draft import EstimatedChange, Idea
from portfolio_optimiser._domain.figure import Basis
from portfolio_optimiser._domain.files import read_record
from portfolio_optimiser._domain.finding import Stage, Status
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import Category, Claim

PAGE = (Path(__file__).parents[2] / "docs" / "method.md").read_text(encoding="utf-8")


def rows(heading):
    table = re.search(rf"^\| {heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", PAGE, re.MULTILINE)[1]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()]


def names(heading):
    return [name for row in rows(heading) for name in re.findall(r"`(\w+)`", row[0])]


def test_the_page_lists_the_gates_stages_in_order():
    after_the_gate = re.search(r"refused by the `(\w+)` or by an `(\w+)`", PAGE).groups()
    assert (*names("Stage"), *after_the_gate) == get_args(Stage)


@pytest.mark.parametrize(
    ("heading", "real"),
    [
        ("Status", get_args(Status)),
        ("Category", get_args(Category)),
        ("Basis", get_args(Basis)),
        ("Field of an idea", Idea.model_fields),
        ("Field of a change", EstimatedChange.model_fields),
        ("Field of a claim", Claim.model_fields),
    ],
)
def test_the_page_lists_exactly_the_real_names(heading, real):
    assert sorted(names(heading)) == sorted(real)


def test_the_documented_policy_is_the_default(tmp_path):
    (tmp_path / "policy.toml").write_text("\n".join(f"{row[0]} = {row[1]}" for row in rows("Setting")).replace("`", ""))
    assert names("Setting") == list(Policy.model_fields)
    assert read_record(tmp_path / "policy.toml", Policy) == Policy()
