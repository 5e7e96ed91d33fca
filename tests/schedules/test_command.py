import json
from decimal import Decimal

import pytest

from tests.schedules.files import HEADER


@pytest.fixture(autouse=True)
def _schedule(tmp_path):
    (tmp_path / "s.csv").write_text(f"{HEADER};Rate\n1;Dig \x1b[2J;m3;10;7;70;8\n;Total;;;;75;")


def test_the_command_shows_how_the_file_was_understood(cli):
    done = cli("schedule", "s.csv", "--price-column", "e")
    assert all(part in done.out for part in ('price E ("Unit price")', "Total: 70.00 in 1 line"))
    assert "75.00" in done.err
    assert "\x1b" not in done.out


def test_its_json_is_itself_a_schedule(cli, tmp_path):
    first = cli("schedule", "s.csv", "--price-column", "E", "--json")
    (tmp_path / "s.json").write_text(first.out)
    assert first.json["total"] == "70"
    assert cli("schedule", "s.json", "--json").json["lines"] == first.json["lines"]


def test_options_override_the_project_file(cli, tmp_path):
    (tmp_path / "p.toml").write_text('schedule = "s.csv"\n[reading]\ncurrency = "NOK"\ncolumns = { price = "G" }')
    own = cli("schedule", "p.toml", "--json").json
    changed = cli("schedule", "p.toml", "--column", "price=E", "--annual", "--json").json
    assert (own["lines"][0]["unit_cost"], changed["lines"][0]["unit_cost"]) == ("8", "7")
    assert (changed["currency"], changed["lines"][0]["timing"]) == ("NOK", "annual")


@pytest.mark.parametrize(
    "option",
    ["--price-column=5", "--price-column=Z", "--column=cost=E", "--decimal-mark=;", "--currency=kroner", "--sheet=A"],
)
def test_a_bad_option_is_bad_input(cli, option):
    assert cli("schedule", "s.csv", option).code == 2


def test_the_real_schedules_have_their_known_totals(cli, data):
    cases = [case for case in json.loads((data / "schedules/expected.json").read_text()) if "total" in case]
    totals = [
        cli("schedule", data / "schedules" / case["file"], *case["args"], "--json").json["total"] for case in cases
    ]
    assert list(map(Decimal, totals)) == pytest.approx([Decimal(case["total"]) for case in cases], abs=1)
