"""What people have said: verdicts on findings and reviews of plans. Both are only ever added to."""

from datetime import UTC
from typing import Any

import sqlalchemy as sa

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.mandate import Review
from portfolio_optimiser._domain.verdict import Verdict
from portfolio_optimiser._store.database import Database
from portfolio_optimiser._store.records import PendingReview, parse
from portfolio_optimiser._store.tables import reviews, runs, verdicts


class VerdictTable:
    database: Database

    def add_verdict(self, verdict: Verdict) -> bool:
        """False if that id is there already."""
        at = verdict.at if verdict.at.tzinfo else verdict.at.replace(tzinfo=UTC)
        row = {"id": verdict.id, "project": verdict.project, "finding_id": verdict.finding_id, "at": at.timestamp()}
        # The lock makes numbers rise in the order of commits, which a mark relies on.
        with self.database.writing("verdicts") as connection:
            if connection.scalar(sa.select(verdicts.c.id).where(verdicts.c.id == verdict.id)) is not None:
                return False
            connection.execute(verdicts.insert(), row | {"body": verdict.model_dump_json()})
        return True

    def verdict(self, verdict_id: str) -> Verdict:
        """A unique beginning of the id will do."""
        rows = self._verdict_rows(verdicts.c.id.startswith(verdict_id, autoescape=True)) if verdict_id else []
        if len(rows) == 1:
            return _verdict(rows[0])
        found = "several verdicts begin like that." if rows else "there is no such verdict."
        raise InputError(f"Verdict {verdict_id[:80]}", found, "List them with portfolio-optimiser verdicts.")

    def verdict_mark(self) -> int:
        """Names the verdicts recorded so far."""
        with self.database.reading() as connection:
            return connection.scalar(sa.select(sa.func.max(verdicts.c.number))) or 0

    def verdicts(self, project: str | None = None, mark: int | None = None) -> list[Verdict]:
        """Those in force, now or at a mark: the latest on each finding."""
        rows = self._verdict_rows(
            sa.true() if project is None else verdicts.c.project == project,
            sa.true() if mark is None else verdicts.c.number <= mark,
        )
        return [_verdict(row) for row in {(row.project, row.finding_id): row for row in rows}.values()]

    def verdict_history(self, project: str, finding_id: str) -> list[Verdict]:
        """Oldest first."""
        rows = self._verdict_rows(verdicts.c.project == project, verdicts.c.finding_id == finding_id)
        return [_verdict(row) for row in rows]

    def questions(self, run_id: str | None = None) -> list[PendingReview]:
        """The plans that await an answer, oldest first."""
        query = sa.select(runs.c.id, runs.c.question).where(runs.c.question.is_not(None)).order_by(runs.c.number)
        with self.database.reading() as connection:
            rows = connection.execute(query if run_id is None else query.where(runs.c.id == run_id))
            return [parse(PendingReview, row.question, f"question of run {row.id}") for row in rows]

    def add_review(self, run_id: str, review: Review) -> bool:
        """False if the request has its answer already."""
        with self.database.writing("reviews") as connection:
            if connection.scalar(sa.select(reviews.c.run_id).filter_by(request_id=review.request_id)) is not None:
                return False
            row = {"request_id": review.request_id, "run_id": run_id, "body": review.model_dump_json()}
            connection.execute(reviews.insert(), row)
            connection.execute(runs.update().where(runs.c.id == run_id).values(question=None))
        return True

    def review(self, request_id: str) -> Review | None:
        with self.database.reading() as connection:
            row = connection.execute(reviews.select().filter_by(request_id=request_id)).first()
        return None if row is None else parse(Review, row.body, f"review {request_id} of run {row.run_id}")

    def _verdict_rows(self, *where: sa.ColumnElement[bool]) -> list[Any]:
        with self.database.reading() as connection:
            return list(connection.execute(verdicts.select().where(*where).order_by(verdicts.c.at, verdicts.c.number)))


def _verdict(row: Any) -> Verdict:
    return parse(Verdict, row.body, f"verdict {row.id}")
