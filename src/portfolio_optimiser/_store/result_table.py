"""Results, kept as an overview and one row a finding, so that a page reads only what it shows."""

from collections.abc import Collection

import sqlalchemy as sa

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.finding import Finding
from portfolio_optimiser._domain.project import Project
from portfolio_optimiser._domain.result import Result
from portfolio_optimiser._store.database import Database
from portfolio_optimiser._store.records import parse
from portfolio_optimiser._store.run_table import no_such_run
from portfolio_optimiser._store.tables import findings, runs


class ResultTable:
    database: Database

    def overview(self, run_id: str) -> Result | None:
        """The result without its findings; None until an attempt has ended with one."""
        with self.database.reading() as connection:
            row = connection.execute(sa.select(runs.c.overview).where(runs.c.id == run_id)).first()
        if row is None:
            raise no_such_run(run_id)
        return None if row.overview is None else parse(Result, row.overview, f"result of run {run_id}")

    def result(self, run_id: str) -> Result | None:
        overview = self.overview(run_id)
        return overview and overview.model_copy(update={"findings": tuple(self.findings(run_id))})

    def latest_runs(self) -> dict[str, str]:
        """For each project, its latest completed run, or failing that its latest with a partial result."""
        query = sa.select(runs.c.project_id, runs.c.id).where(runs.c.overview.is_not(None))
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(runs.c.state == "completed", runs.c.number))
            return {row.project_id: row.id for row in rows}

    def projects(self) -> list[Project]:
        """Each as it was last run with a result, in that order."""
        last = sa.select(sa.func.max(runs.c.number)).where(runs.c.overview.is_not(None)).group_by(runs.c.project_id)
        query = sa.select(runs.c.id, runs.c.project).where(runs.c.number.in_(last)).order_by(runs.c.number)
        with self.database.reading() as connection:
            return [parse(Project, row.project, f"project of run {row.id}") for row in connection.execute(query)]

    def findings(
        self, run_id: str, status: str | Collection[str] | None = None, offset: int = 0, limit: int | None = None
    ) -> list[Finding]:
        query = sa.select(findings.c.id, findings.c.body).where(findings.c.run_id == run_id)
        if status is not None:
            query = query.where(findings.c.status.in_([status] if isinstance(status, str) else status))
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(findings.c.rank).offset(offset).limit(limit))
            return [parse(Finding, row.body, f"finding {row.id} of run {run_id}") for row in rows]

    def numbers(self, run_id: str, ids: Collection[str]) -> dict[str, int]:
        """Each finding's place in its run, from 1."""
        query = sa.select(findings.c.id, findings.c.rank).where(findings.c.run_id == run_id, findings.c.id.in_(ids))
        with self.database.reading() as connection:
            return {row.id: row.rank + 1 for row in connection.execute(query)}

    def count_findings(self, run_id: str) -> dict[str, int]:
        query = sa.select(findings.c.status, sa.func.count().label("number")).where(findings.c.run_id == run_id)
        with self.database.reading() as connection:
            return {row.status: row.number for row in connection.execute(query.group_by(findings.c.status))}

    def finding(self, run_id: str, finding_id: str) -> Finding:
        """A unique beginning of the id will do."""
        return self._finding_at(run_id, self._rank(run_id, finding_id))

    def neighbours(self, run_id: str, finding_id: str) -> tuple[str | None, str | None]:
        """The ids ranked just above and just below."""
        rank = self._rank(run_id, finding_id)
        query = sa.select(findings.c.rank, findings.c.id).where(findings.c.run_id == run_id)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(findings.c.rank.in_([rank - 1, rank + 1])))
            ids = {row.rank: row.id for row in rows}
        return ids.get(rank - 1), ids.get(rank + 1)

    def _finding_at(self, run_id: str, rank: int) -> Finding:
        with self.database.reading() as connection:
            row = connection.execute(findings.select().filter_by(run_id=run_id, rank=rank)).one()
        return parse(Finding, row.body, f"finding {row.id} of run {run_id}")

    def _rank(self, run_id: str, beginning: str) -> int:
        query = sa.select(findings.c.rank, findings.c.id).where(findings.c.run_id == run_id, findings.c.id >= beginning)
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(findings.c.id).limit(2)).all()
        matches = [row for row in rows if beginning and row.id.startswith(beginning)]
        if len(matches) == 1 or (matches and matches[0].id == beginning):
            return int(matches[0].rank)
        place = f"Run {run_id}"
        if matches:
            raise InputError(place, f"several findings begin with {beginning!r}.", "Give more of the id.")
        if self.overview(run_id) is None:
            raise InputError(place, "it has no result yet.", f"Finish it with portfolio-optimiser resume {run_id}.")
        raise InputError(
            place, f"there is no finding {beginning[:80]!r}.", "The ids are in its report and result.json."
        )
