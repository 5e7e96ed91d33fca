"""Opt-in: a real model, however weak, on a server that TEST_MODEL_URL names."""

import os
from decimal import Decimal

import pytest

from tests.agents.conftest import CONCEPTS

URL = os.environ.get("TEST_MODEL_URL")


@pytest.mark.skipif(not URL, reason="TEST_MODEL_URL is not set")
def test_a_real_model_completes_a_run_and_gets_nothing_invalid_validated(job, reports, cli):
    profile = job.profile(model=os.environ.get("TEST_MODEL", "small"), base_url=URL, max_output_tokens=600)
    mandate = job.mandate("Cheaper kerb than granite")
    run = job.command(None, "run", "project.toml", *profile, *mandate, "--concurrency", 1)
    assert (run.code, run.result["status"], list(run.outcomes)) == (0, "completed", ["a1", "own"])
    assert any(entry["event"] == "reply" for entry in run.trace)
    amounts = {line["id"]: Decimal(line["amount"]) for line in cli("schedule", "costs.csv", "--json").json["lines"]}
    for finding in run.findings:
        if finding["status"] != "rejected":
            assert 0 < Decimal(finding["saving"]["mean"]) <= sum(amounts[line["id"]] for line in finding["lines"])
            assert all(cited["quote"] in " ".join(CONCEPTS[cited["concept"]]) for cited in finding["citations"])
        if finding["status"] == "validated":
            assert finding["checked"]
            assert all(change["figure"]["basis"] != "assumption" for change in finding["changes"])
