"""The record of loaded seeds."""

import sqlalchemy as sa
from alembic import op

revision = "core"
down_revision = None


def upgrade() -> None:
    op.create_table("core_seeds", sa.Column("name", sa.String(200), primary_key=True))
