"""The job queue."""

import sqlalchemy as sa
from alembic import op

revision = "core_jobs"
down_revision = "core"


def upgrade() -> None:
    op.create_table(
        "core_jobs",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("name", sa.String(200), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("key", sa.String(300), unique=True),
        sa.Column("state", sa.String(10), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("run_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("error", sa.Text()),
    )
    op.create_index("ix_core_jobs_due", "core_jobs", ["state", "run_at"])
