"""Stored runs and verdicts, made without studying anything."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path

from portfolio_optimiser._domain.budget import Budget
from portfolio_optimiser._domain.figure import Spread
from portfolio_optimiser._domain.finding import Finding, Range, Valuation
from portfolio_optimiser._domain.options import RunOptions
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.portfolio import Member
from portfolio_optimiser._domain.project import Project
from portfolio_optimiser._domain.result import Baseline, Provenance, Result
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._domain.verdict import Features, Verdict
from portfolio_optimiser._store import Lease

MORNING = datetime(2025, 3, 1, 9, tzinfo=UTC)
_numbers = count(1)


def member(project="road", **caps):
    return Member(
        project=Project(id=project, name=project.title(), schedule=Path("/schedule.csv")),
        options=RunOptions(outbox_dir=Path("/outbox"), budget=Budget(**caps)),
    )


def finding(name, mean=100, *, on=None, description="", quantity=1, status="validated", investment=0):
    """It saves from half to one and a half times the mean, on the line with the code `on`."""
    line, mean = Line("L1", on or name, description, quantity=Decimal(quantity)), Decimal(mean)
    spread = Spread.through(mean / 2, mean * 3 / 2)
    return Finding(
        id=name,
        heading=Text(en=name),
        kind="rate",
        category="price",
        status=status,
        origin="analyser",
        reason=Text(en=""),
        lines=(line,),
        line_keys=(line.fingerprint,),
        saving=Range(mean=mean, p10=mean * Decimal("0.6"), p50=mean, p90=mean * Decimal("1.4")),
        valuation=Valuation(
            nominal=mean, affected_cost=mean * 5, investment=investment, chance=1, spread=spread, driver=name
        ),
    )


def result(run_id, *findings, project="road", currency="NOK", status="completed", goal=None):
    sums = {"total": 10_000, "annual": 0, "present_value": 10_000}
    return Result(
        run_id=run_id,
        status=status,
        baseline=Baseline(
            project=project, name=project.title(), stage="tender", currency=currency, lines=1, groups=(), **sums
        ),
        goal=goal,
        findings=findings,
        provenance=Provenance(version="0", started_at=MORNING, inputs={}, policy=Policy(), seed=1),
    )


def studied(store, *findings, project="road", **fields):
    run_id, made = f"run{next(_numbers)}", member(project)
    store.add_run(run_id, made.project, made.options, "holder")
    store.finish(Lease(run_id, 1), result(run_id, *findings, project=project, **fields))
    return run_id


def ruled(store, run_id, finding_id, decision="approved", *, day=0, **amounts):
    baseline = store.overview(run_id).baseline
    verdict = Verdict(
        id=f"verdict{next(_numbers)}",
        project=baseline.project,
        run_id=run_id,
        finding_id=finding_id,
        decision=decision,
        rationale="As discussed.",
        reviewer="reviewer",
        at=MORNING + timedelta(days=day),
        features=Features.of(store.finding(run_id, finding_id)),
        currency=baseline.currency,
        **amounts,
    )
    assert store.add_verdict(verdict)
    return verdict
