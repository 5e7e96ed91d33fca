"""What a revision of the schedule does to verdicts, and which revision is current."""

import re
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from portfolio_optimiser._projects.examples import EXAMPLES


def test_an_approved_substitute_is_valued_again_on_the_revised_quantity_and_flagged(road):
    kerb = road.finding("75.11", "substitute")
    road.rule(kerb, "approved")
    road.revise({"75.11": (300, 890)})
    now = road.finding("75.11", "substitute")
    assert float(road.approved) == pytest.approx(float(kerb.saving.mean) * 300 / 2100, rel=0.01)
    assert (now.standing, now.approved_before) == ("approved", kerb.saving.mean)


def test_an_adjusted_saving_lapses_with_its_line_and_is_named(road):
    road.rule(road.finding("75.23", "rate"), "approved_with_adjustment", "--adjusted-saving", "150000")
    assert road.approved == 150_000
    road.revise({"75.23": None})
    (gone,) = road.account.account.departures
    assert (road.approved, gone.amount, gone.was_approved) == (0, 150_000, True)
    assert road.finding("75.23", "rate").standing == "lapsed"


def test_a_rejection_holds_through_a_small_revision_until_someone_looks_again(road):
    road.rule(road.finding("75.11", "substitute"), "rejected", rationale="The street is listed")
    road.revise({"75.11": (2110, 890)})
    kerb = road.finding("75.11", "substitute")
    assert (kerb.status, kerb.counted, kerb.rulings[0].rationale) == ("rejected", False, "The street is listed")
    road.rule(kerb, "approved")
    assert road.approved == road.finding("75.11", "substitute").saving.mean > 800_000


def test_money_that_is_delivered_and_added_back_elsewhere_is_named(road):
    fewer = (
        {"action": "quantity", "line": "76.36", "value": 54},
        {"action": "quantity", "line": "74.51", "value": 10000},
    )
    road.study(("Fewer lights", fewer[0]), ("Less seeding", fewer[1]))
    for title in ("Fewer lights", "Less seeding"):
        road.rule(road.finding("", title), "approved")
    road.revise({"76.36": (54, 7850), "74.51": (10_000, 22), "14.1": (1, 880_000 + 78_500 + 44_000)})
    account = road.account.account
    assert road.approved == account.delivered == 122_500
    assert str(account.warning).startswith("Delivered, but 122,500 was added to 14.1 Trafikkavvikling")
    compared = road.call("compare", 1, 2, "--project", "example-road")
    assert [(each["standing"], Decimal(each["delivered"])) for each in compared["savings"]] == [
        ("delivered", 78_500),
        ("delivered", 44_000),
    ]
    assert (Decimal(compared["difference"]), [Decimal(each["amount"]) for each in compared["rises"]]) == (0, [122_500])


def test_studying_an_older_revision_again_leaves_the_newer_current_until_a_person_says_otherwise(road):
    def current():
        return [each["current"] for each in road.call("project", "show", "example-road")["revisions"]]

    road.revise({"75.11": (300, 890)})
    road.schedule.write_text(road.first_text, encoding="utf-8")
    account = road.study()["account"]
    assert (current(), account["revision"], account["current_revision"]) == ([False, True], 1, 2)
    road.call("project", "set-current", "example-road", 1)
    assert current() == [True, False]
    assert Decimal(road.call("report")["ledgers"][0]["baseline"]) == 31_526_650


def test_a_bare_schedule_under_a_projects_name_is_its_next_revision_with_its_settings(road):
    Path("new.csv").write_text(road.first_text.replace("Lysarmaturer;stk;64", "Lysarmaturer;stk;60"), encoding="utf-8")
    done = road.call("run", "new.csv", "--project", "Fv. 999 Granli–Bjørkås")
    (project,) = road.call("projects")["projects"]
    assert (project["id"], [each["file"] for each in project["revisions"]]) == (
        "example-road",
        ["tilbud.csv", "new.csv"],
    )
    assert (done["baseline"]["currency"], done["goal"] is not None) == ("NOK", True)
    assert "substitute" in {finding["kind"] for finding in done["findings"]}


def test_two_files_are_compared_with_the_difference_split_into_quantity_and_rate(cli):
    header = "Code,Description,Unit,Quantity,Rate\n"
    Path("old.csv").write_text(header + "10.1,Rock,m3,100,200\n10.2,Soil,m3,50,80\n20.1,Kerb,m,10,900\n")
    Path("new.csv").write_text(header + "20.1,Kerb,m,10,900\n30.1,Fence,m,5,100\n10.1,Rock,m3,120,190\n")
    compared = cli("compare", "old.csv", "new.csv", "--outbox-dir", "out", "--json").json
    effects = {
        (each["old"] or each["new"])["code"]: (Decimal(each["quantity_effect"]), Decimal(each["rate_effect"]))
        for each in compared["lines"]
    }
    assert effects == {"10.1": (4000, -1200), "10.2": (-4000, 0), "30.1": (500, 0)}
    assert Decimal(compared["difference"]) == -700
    assert sorted(path.suffix for path in Path("out").rglob("*.*")) == [".html", ".xlsx"]


def test_energy_that_a_measure_has_delivered_is_not_taken_off_the_new_bill_again(cli):
    def studied(run):
        result = cli("run", "building/project.toml", "--run-id", run, "--json").json
        report = Path("outbox", run, "report.html").read_text(encoding="utf-8")
        return result, re.search(r"from ([\d,]+) to ([\d,]+) kWh", report).groups()

    costs = Path(shutil.copytree(EXAMPLES / "building", "building"), "annual-costs.csv")
    first, before = studied("first")
    lights = next(each for each in first["findings"] if each["counted"] and each["lines"][0]["code"] == "E01")
    assert cli("verdict", "first", lights["id"], "approved", "--rationale", "Sound", "--reviewer", "QA").code == 0
    left = 300_000 - Decimal(lights["valuation"]["energy"])
    rows = costs.read_text().replace("300000,1.25,375000", f"{left},1.25,{left * Decimal('1.25')}").splitlines()
    costs.write_text("\n".join(rows[:-1]))
    second, after = studied("second")
    assert Decimal(second["overview"]["audit"]["energy_delivered"]) == 300_000 - left
    assert after == before
