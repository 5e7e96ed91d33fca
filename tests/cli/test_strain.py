"""What the command line does when the machine around it fails."""

import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest

from portfolio_optimiser._cli.app import TASKS
from tests.model_server import ModelServer, sensible
from tests.runs.processes import bodies, launched, model, write_mandate, write_portfolio, write_schedule
from tests.surface import commands


@pytest.fixture
def bid(tmp_path):
    return write_schedule(tmp_path / "bid.csv")


def test_help_lists_every_command_under_one_task():
    listed = [name for names in TASKS.values() for name in names]
    assert {name.split()[0] for name in commands()} <= set(listed)
    assert len(listed) == len(set(listed))


@pytest.mark.parametrize("more", [(), ("--json",)])
def test_a_reader_that_leaves_early_gives_a_quiet_end(bid, more):
    reading, writing = os.pipe()
    os.close(reading)
    with launched("schedule", bid, *more, stdout=writing, stderr=subprocess.PIPE) as process:
        assert (process.communicate()[1], process.returncode) == ("", 0)
    os.close(writing)


def test_output_to_a_full_disk_is_a_message(bid):
    with Path("/dev/full").open("w") as full, launched("schedule", bid, stdout=full, stderr=subprocess.PIPE) as process:
        said = process.communicate()[1]
    assert (process.returncode, said.splitlines()[0]) == (2, "No space left on device.")


def test_a_disk_that_fills_during_a_model_run_is_named_and_the_run_can_go_on(cli, bid, tmp_path):
    trace = tmp_path / "outbox" / "run" / "trace.jsonl"
    one_by_one = "--mandate", write_mandate(tmp_path, 1), "--concurrency", 1

    def fill_the_disk(request):
        trace.unlink()
        trace.symlink_to("/dev/full")
        return sensible(request)

    with ModelServer(fill_the_disk) as server:
        failed = cli("run", bid, *model(server), "--run-id", "run", *one_by_one)
        assert (failed.code, "trace.jsonl: cannot be written, because the disk is full" in failed.err) == (2, True)
        assert "portfolio-optimiser resume run" in failed.err
        trace.unlink()
        server.script = sensible
        assert cli("resume", "run").code == 0
    first, *later = bodies(server.requests)
    assert first not in later, "the reply that could not be traced was kept"


def test_resume_writes_again_what_is_gone_from_the_outbox_and_leaves_the_rest(cli, bid):
    cli("run", bid, "--run-id", "run")
    folder = Path("outbox/run")
    result, names = (folder / "result.json").read_text(), sorted(folder.iterdir())
    shutil.rmtree("outbox")
    assert cli("resume", "run").code == 0
    assert ((folder / "result.json").read_text(), sorted(folder.iterdir())) == (result, names)
    (folder / "report.html").unlink()
    (folder / "findings.xlsx").write_text("typed in")
    cli("resume", "run")
    assert ((folder / "findings.xlsx").read_text(), sorted(folder.iterdir())) == ("typed in", names)


def test_resume_writes_again_the_question_of_a_parked_run_and_the_projects_of_a_portfolio(cli, bid, tmp_path):
    with ModelServer() as server:
        assert cli("run", bid, *model(server), "--run-id", "run", "--explore", "Why?", "--review-plan").code == 4
    cli("portfolio", write_portfolio(tmp_path, 2), "--run-id", "all")
    written = set(Path("outbox").rglob("*")) - {Path("outbox/run/trace.jsonl")}
    shutil.rmtree("outbox")
    assert (cli("resume", "run").code, cli("resume", "all").code) == (4, 0)
    assert set(Path("outbox").rglob("*")) == written


def test_a_workbook_that_is_open_in_excel_is_named_and_nothing_is_lost(cli, bid, monkeypatch):
    cli("run", bid, "--run-id", "run")
    before = {file: file.read_bytes() for file in Path("outbox/run").iterdir()}
    replace = os.replace

    def as_on_windows(old, new):
        if str(new).endswith(".xlsx"):
            raise PermissionError(errno.EACCES, "Access is denied", str(old), None, str(new))
        replace(old, new)

    monkeypatch.setattr(os, "replace", as_on_windows)
    refused = cli("report", "--run", "run")
    assert (refused.code, "findings.xlsx: cannot be replaced. It may be open in Excel" in refused.err) == (2, True)
    assert {file: file.read_bytes() for file in Path("outbox/run").iterdir()} == before


@pytest.mark.parametrize("locked", ["from the start", "during a model's work"])
def test_a_locked_database_is_announced_and_ctrl_c_ends_the_wait(store, home, bid, tmp_path, locked):
    """Had the wait run out instead, the exit code would be 2."""
    holder, once = sqlite3.connect(home / "store.sqlite", check_same_thread=False), threading.Lock()

    def lock(request=None):
        if once.acquire(blocking=False):
            holder.execute("BEGIN EXCLUSIVE")
        return request and sensible(request)

    with closing(holder), ModelServer(lock) as server:
        if locked == "from the start":
            lock()
        with launched("run", bid, *model(server), cwd=tmp_path, stderr=subprocess.PIPE) as process:
            assert any("has locked the database" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            said = process.communicate()[1]
    assert (process.returncode, "Traceback" in said) == (130, False), said


@pytest.mark.parametrize("left", [b"", b"minutes of the meeting " * 999])
def test_a_damaged_queue_is_made_again(cli, home, tmp_path, left):
    home.mkdir(exist_ok=True)
    (home / "store.queue.sqlite").write_bytes(left)
    done = cli("portfolio", write_portfolio(tmp_path, 1))
    assert (done.code, (home / "store.queue.sqlite").read_bytes()[:6]) == (0, b"SQLite"), done.err


def test_an_outbox_under_a_file_is_named_as_such(cli, bid):
    Path("notes").write_text("mine")
    failed = cli("run", bid, "--outbox-dir", "notes/outbox")
    assert (failed.code, "cannot be written" in failed.err, "review-request" in failed.err) == (2, True, False)
