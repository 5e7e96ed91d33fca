"""What each released format stored still opens, whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from portfolio_optimiser import Result
from portfolio_optimiser._agents import planner
from tests.model_server import ModelServer
from tests.released.make import PLACE, relocate, write_profile


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda folder: folder.name, autouse=True)
def server(request, tmp_path, home):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    with ModelServer() as server:
        relocate(tmp_path, PLACE, tmp_path.as_posix())
        home.mkdir()
        write_profile(home, server)
        with closing(sqlite3.connect(home / "store.sqlite")) as database:
            database.executescript((tmp_path / "store.sql").read_text(encoding="utf-8"))
        yield server


def holds(new, old):
    """Later versions may add fields, and nothing else."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_a_finished_run_opens_from_the_database_and_from_the_outbox(cli):
    text = Path("outbox/done/result.json").read_text(encoding="utf-8")
    assert holds(cli("resume", "done", "--json").json, json.loads(text))
    assert holds(Result.model_validate_json(text).model_dump(mode="json"), json.loads(text))


def test_verdicts_still_rule_new_runs_and_the_ledger(cli):
    findings = {f["kind"]: f for f in cli("propose", "project.toml", "ideas.toml", "--json").json["findings"]}
    assert (findings["amount"]["status"], findings["substitute"]["saving"]["mean"]) == ("rejected", "80000.00")
    assert "80000" in cli("report", "--json").out


def test_a_parked_run_takes_its_answer_and_finishes_however_the_planner_is_asked_now(cli, server, monkeypatch):
    monkeypatch.setattr(planner, "MOST_PLANNED", planner.MOST_PLANNED + 1)
    asked = json.loads(Path("outbox/parked/review-request.json").read_text(encoding="utf-8"))
    assert asked["request_id"] in cli("pending", "--json").out
    done = cli("resume", "parked", "--decision", "approve", "--request-id", asked["request_id"], "--json")
    assert (done.code, done.json["status"], len(done.json["reviews"])) == (0, "completed", 1)
    assert done.json["usage"]["requests"] == len(server.requests) + 1
    assert "planner" not in {request.role for request in server.requests}


def test_an_old_workbook_can_be_returned(cli):
    book = openpyxl.load_workbook("outbox/done/findings.xlsx")
    sheet = book["Findings"]
    headings = next(row for row in sheet.iter_rows() if "Decision" in [cell.value for cell in row])
    for cell in headings:
        if written := {"Decision": "rejected", "Reason for the decision": "Not now"}.get(cell.value):
            sheet.cell(cell.row + 1, cell.column, written)
    book.save("returned.xlsx")
    assert len(cli("verdicts", "--import", "returned.xlsx", "--reviewer", "test", "--json").json["verdicts"]) == 1


def test_a_bundle_takes_a_new_ingest_and_its_promoted_measure_applies(cli):
    assert cli("ingest", "documents", "--bundle-dir", "bundle", "--json").json["warnings"] == []
    fits = cli("measure", "check", "bundle", "--cost-baseline", "bid.csv", "--json").json["fits"]
    assert list(fits.values()) == [["81.5 Oak decking"]]
