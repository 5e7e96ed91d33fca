"""Create the first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "runs",
        _key("number", serial),
        *_required(sa.Text, "id", "project_id", "project", "options", "state", "progress", "error"),
        *_required(sa.Double, "created_at"),
        *_required(sa.BigInteger, "attempt"),
        *(sa.Column(name, sa.Text) for name in ("portfolio", "holder", "question", "frozen", "overview")),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_runs_portfolio", "runs", ["portfolio"])
    op.create_index("ix_runs_state", "runs", ["state"])
    op.create_table("findings", _key("run_id"), _key("rank", sa.Integer), *_required(sa.Text, "id", "status", "body"))
    op.create_index("ix_findings_id", "findings", ["run_id", "id"])
    op.create_index("ix_findings_status", "findings", ["run_id", "status", "rank"])
    op.create_table(
        "verdicts",
        _key("number", serial),
        *_required(sa.Double, "at"),
        *_required(sa.Text, "id", "project", "finding_id", "body"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_verdicts_finding_id", "verdicts", ["finding_id"])
    op.create_table("reviews", _key("request_id"), *_required(sa.Text, "run_id", "body"))
    turn = _key("run_id"), _key("approach"), _key("turn", sa.Integer), _key("request_hash")
    op.create_table("replies", *turn, *_required(sa.Text, "reply", "checksum"))
    op.create_table(
        "accounts",
        _key("id"),
        *_required(sa.Text, "budget", "spent", "held"),
        *_required(sa.Double, "interval", "next_request_at"),
    )
    op.create_table("reservations", _key("id"), *_required(sa.Text, "run_id", "most"))
    op.create_index("ix_reservations_run_id", "reservations", ["run_id"])
    op.create_table("portfolios", _key("id"), *_required(sa.Text, "body"))
    op.create_table("processes", _key("id"), *_required(sa.Double, "seen_at"))
