import json
from pathlib import Path

import pytest

import portfolio_optimiser

BID = "Code,Description,Unit,Quantity,Rate,Amount\nE01,Power,kWh,300000,1.00,300000\nE02,Bolts,each,100,50,50000\n"
CLAIM = {
    "measure": "LED retrofit",
    "affected_items": [{"code": "E01", "quantity": 300000, "unit_cost": 1.0}],
    "claimed_saving": 30000,
    "assumptions": {"E01": [0.70, 1.40]},
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bid.csv").write_text(BID)
    Path("claim.json").write_text(json.dumps(CLAIM))


def test_the_demo_studies_both_examples_and_stays_out_of_the_ledger(cli):
    runs = cli("demo", "--outbox-dir", "out", "--json").json["runs"]
    for run in runs:
        statuses = {finding["status"] for finding in run["findings"]}
        assert (run["baseline"]["invented"], {"validated", "conditional"} <= statuses) == (True, True)
        assert {path.name for path in Path("out", run["run_id"]).iterdir()} >= {"report.html", "result.json"}
    assert all(f["citations"] for f in runs[0]["findings"] if f["category"] == "design")
    assert (len(runs), cli("runs", "--json").json["runs"]) == (2, [])


def test_init_never_overwrites(cli):
    assert cli("init", "start").code == 0
    Path("start/road/project.toml").write_text("mine")
    assert (cli("init", "start").code, Path("start/road/project.toml").read_text()) == (2, "mine")


def test_the_same_input_gives_the_same_findings_and_the_printed_result_is_the_stored_one(cli):
    first, second = (cli("run", "bid.csv", "--run-id", name, "--json").json for name in ("a", "b"))
    assert first["findings"] == second["findings"] != []
    assert json.loads(Path("outbox/a/result.json").read_text(encoding="utf-8")) == first
    assert len(first["provenance"]["inputs"][str(Path("bid.csv").resolve())]) == 64


def test_a_bundle_with_a_cost_baseline_is_a_project_and_the_baseline_can_be_replaced(cli):
    Path("kb").mkdir()
    Path("kb/cost-baseline.json").write_text(json.dumps({"lines": CLAIM["affected_items"]}))
    Path("kb/power.md").write_text("---\ntype: Requirement\n---\nPower is metered.\n")
    assert float(cli("run", "kb", "--json").json["baseline"]["total"]) == 300000
    assert float(cli("run", "kb", "--cost-baseline", "bid.csv", "--json").json["baseline"]["total"]) == 350000


def test_validate_exits_0_or_1_with_the_feasible_range(cli):
    done = cli("validate", "claim.json", "--cost-baseline", "bid.csv", "--json")
    assert (done.code, done.json["status"], float(done.json["feasible"]["nominal"])) == (0, "validated", 90000)
    Path("claim.json").write_text(json.dumps(CLAIM | {"claimed_saving": 100000}))
    done = cli("validate", "claim.json", "--cost-baseline", "bid.csv", "--json")
    assert (done.code, done.json["problems"][0]["stage"]) == (1, "feasibility")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["missing.csv"], "missing.csv"),
        (["claim.json"], "claim.json"),
        (["bad.toml"], "colour"),
        (["unpriced.csv"], "unpriced"),
        (["bid.csv", "--bundle-dir", "nowhere"], "nowhere"),
        (["bid.csv", "--docs-dir", "nowhere"], "nowhere"),
        (["bid.csv", "--reference-prices", "nowhere"], "nowhere"),
        (["bid.csv", "--policy", "bad.toml"], "bad.toml"),
        (["bid.csv", "--explore", "Why?"], "--model"),
        (["bid.csv", "--max-tokens", "0"], "max_tokens"),
        (["bid.csv", "--run-id", "../up"], "--run-id"),
        (["bid.csv", "--language", "fr"], "language"),
        (["bid.csv", "--outbox-dir", "bid.csv"], "bid.csv"),
    ],
)
def test_bad_input_exits_2_with_its_name_and_writes_nothing(cli, arguments, named):
    Path("bad.toml").write_text('schedule = "bid.csv"\ncolour = "red"\n')
    Path("unpriced.csv").write_text("Code,Description,Unit,Quantity,Rate\n1,Bolts,each,5,\n2,Nuts,each,5,\n")
    done = cli("run", *arguments)
    assert (done.code, named in done.err, done.out, Path("outbox").exists()) == (2, True, "", False)


def test_a_dry_run_checks_the_inputs_and_stores_nothing(cli):
    done = cli("run", "bid.csv", "--dry-run", "--json")
    assert (done.code, done.json["lines"], Path("outbox").exists()) == (0, 2, False)


def test_the_python_api_does_the_main_job():
    assert portfolio_optimiser.read_schedule("bid.csv").total == 350000
    assert portfolio_optimiser.validate(CLAIM, "bid.csv").status == "validated"
    with pytest.raises(portfolio_optimiser.InputError, match=r"absent\.json: cannot be read"):
        portfolio_optimiser.validate("absent.json", "bid.csv")
    result = portfolio_optimiser.run("bid.csv", run_id="api")
    assert portfolio_optimiser.resume("api") == result
    [finding] = result.findings
    portfolio_optimiser.record_verdict("api", finding.id, "rejected", rationale="Meant", reviewer="reviewer-1")
    assert portfolio_optimiser.run("bid.csv").totals.validated.findings == 0
    with pytest.raises(portfolio_optimiser.InputError, match="no such file"):
        portfolio_optimiser.run("missing.csv")


def test_a_project_file_with_a_blank_name_goes_by_its_schedule(cli):
    Path("bid.csv").write_text("Description,Unit,Quantity,Rate\nKerb,m,100,900\n")
    Path("project.toml").write_text('name = ""\nschedule = "bid.csv"\n')
    assert cli("run", "project.toml", "--json").json["baseline"]["name"] == "bid"
