import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from portfolio_optimiser._domain.home import Home
from portfolio_optimiser._store import Store
from portfolio_optimiser._store.records import LibraryEntry
from tests.store.records import MORNING

BID = "Code,Description,Unit,Quantity,Rate,Amount\n81.5,Oak,m2,1000,400,400000\n81.6,Bolts,each,100,50,50000\n"
SIGNED = "--rationale", "Checked", "--reviewer", "reviewer-1"


def work(cli, run_id="first"):
    """A study of a file that was sent to the app, with its error of 45,000 approved."""
    bid = Home.from_environment().uploads / run_id / "schedule" / "bid.csv"
    bid.parent.mkdir(parents=True)
    bid.write_text(BID)
    found = cli("run", bid, "--currency", "NOK", "--run-id", run_id, "--json").json["findings"]
    error = next(each for each in found if each["kind"] == "amount")
    assert cli("verdict", run_id, error["id"], "approved", *SIGNED).code == 0


def approved(cli):
    return [float(ledger["approved"]) for ledger in cli("report", "--json").json["ledgers"]]


@pytest.mark.parametrize(("source", "target"), [("home", "home"), ("home", "postgres"), ("postgres", "home")])
def test_a_backup_opens_on_a_new_machine_with_either_database(request, cli, home, monkeypatch, source, target):
    request.getfixturevalue(source)
    work(cli)
    (home / "profiles.toml").write_text("[mine]")
    verdicts = cli("verdicts", "--json").json
    with Store.open(Home.from_environment()).presence():  # as while a server runs
        assert cli("backup", "all.zip", "--json").json == {"projects": 1, "runs": 1, "verdicts": 1, "files": 2}
    shutil.rmtree(home)
    monkeypatch.delenv("PORTFOLIO_DATABASE_URL", raising=False)
    monkeypatch.setenv("PORTFOLIO_HOME", str(new := home.with_name('ny "hjem" på disk')))
    request.getfixturevalue(target)
    assert cli("restore", "all.zip", "--json").json["replaced"] is None
    assert (approved(cli), len(cli("verdicts", "--json").json["verdicts"])) == ([45_000], len(verdicts["verdicts"]))
    schedule = Store.open(Home.from_environment()).run("first").project.schedule
    assert (schedule.is_relative_to(new), schedule.read_text()) == (True, BID)
    assert (new / "profiles.toml").read_text() == "[mine]"
    assert cli("run", schedule).code == 0
    assert approved(cli) == [45_000], "the file is still that project's"
    work(cli, "second")
    assert approved(cli) == [90_000]


def test_restoring_over_work_must_be_asked_for_and_can_be_undone(cli, either):
    work(cli)
    cli("backup", "all.zip")
    work(cli, "second")
    refused = cli("restore", "all.zip")
    assert (refused.code, "--replace" in refused.err, approved(cli)) == (2, True, [90_000])
    kept = cli("restore", "all.zip", "--replace", "--json").json["replaced"]
    assert approved(cli) == [45_000]
    cli("restore", kept, "--replace")
    assert approved(cli) == [90_000]


@pytest.mark.parametrize("left", [b"", b"minutes of the meeting " * 999])
def test_a_lost_database_is_named_and_a_backup_takes_its_place(cli, home, store, left):
    work(cli)
    cli("backup", "all.zip")
    store.database.close()
    (home / "store.sqlite").write_bytes(left)
    failed = cli("runs")
    assert (failed.code, "store.sqlite" in failed.err, "restore" in failed.err) == (2, True, True)
    assert (cli("backup", "worse.zip").code, cli("restore", "all.zip").code) == (2, 2)
    kept = Path(cli("restore", "all.zip", "--replace", "--json").json["replaced"])
    assert (approved(cli), (kept / "store.sqlite").read_bytes()) == ([45_000], left)


def test_nothing_is_restored_under_a_running_server(cli, either):
    work(cli)
    cli("backup", "all.zip")
    with either.presence():
        assert "Stop them" in cli("restore", "all.zip", "--replace").err


def test_a_backup_replaces_no_file_and_a_damaged_or_later_one_changes_nothing(cli):
    work(cli)
    cli("backup", "all.zip")
    whole = Path("all.zip").read_bytes()
    assert (cli("backup", "all.zip").code, Path("all.zip").read_bytes()) == (2, whole)
    Path("cut.zip").write_bytes(whole[: len(whole) // 2])
    Path("flipped.zip").write_bytes(whole[:900] + bytes(50) + whole[950:])
    with zipfile.ZipFile("all.zip") as old, zipfile.ZipFile("later.zip", "w") as new:
        new.writestr("backup.json", json.dumps(json.loads(old.read("backup.json")) | {"database_version": "9999"}))
        new.writestr("store.sqlite", old.read("store.sqlite"))
    for name, cause in {"cut": "damaged", "flipped": "damaged", "later": "later version", "none": "No such"}.items():
        refused = cli("restore", f"{name}.zip", "--replace")
        assert (refused.code, cause in refused.err) == (2, True), refused.err
    assert approved(cli) == [45_000]


def test_an_upgrade_first_keeps_the_old_store_as_a_backup_that_can_be_restored(cli, home, monkeypatch):
    home.mkdir()
    with closing(sqlite3.connect(home / "store.sqlite")) as database:
        database.executescript((Path(__file__).parents[1] / "released/format-1/store.sql").read_text(encoding="utf-8"))
    runs = cli("runs", "--json").json
    (copy,) = (home / "backups").iterdir()
    with closing(sqlite3.connect(zipfile.ZipFile(copy).extract("store.sqlite", "old"))) as old:
        assert old.execute("SELECT * FROM store_version").fetchall() == [("0001",)]
    monkeypatch.setenv("PORTFOLIO_HOME", str(home.with_name("new")))
    assert cli("restore", copy).code == 0
    assert cli("runs", "--json").json == runs


def with_a_hole(database):
    """Its first pages are whole, so it still opens."""
    return database[:20_480] + b"\xff" * 20_480 + database[40_960:]


def test_a_damaged_database_is_neither_backed_up_nor_restored(cli, home, store):
    work(cli)
    cli("backup", "all.zip")
    with zipfile.ZipFile("all.zip") as old, zipfile.ZipFile("holed.zip", "w") as new:
        new.writestr("backup.json", old.read("backup.json"))
        new.writestr("store.sqlite", holed := with_a_hole(old.read("store.sqlite")))
    refused = cli("restore", "holed.zip", "--replace")
    assert (refused.code, "it is damaged" in refused.err, approved(cli)) == (2, True, [45_000])
    store.database.close()
    (home / "store.sqlite").write_bytes(holed)
    refused = cli("backup", "worse.zip")
    assert (refused.code, "restore FILE" in refused.err, Path("worse.zip").exists()) == (2, True, False)


def test_a_library_entry_whose_files_are_gone_is_named(cli, home, store):
    for name in ("kept", "gone"):
        store.put_in_library(LibraryEntry(id=name, kind="prices", name=f"Prices, {name}", added_at=MORNING))
        (home / "uploads" / name / "prices").mkdir(parents=True)
    (home / "uploads" / "kept" / "prices" / "bids.csv").write_text(BID)
    for done in (cli("backup", "all.zip"), cli("restore", "all.zip", "--replace")):
        assert (done.code, "“Prices, gone”" in done.err, "Prices, kept" in done.err) == (0, True, False)
