"""When each belonging, form and preference was last changed."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table in ("belongings", "forms", "preferences"):
        op.add_column(table, sa.Column("changed_at", sa.Double, nullable=False, server_default="0"))
        # Any of them may have been changed today, so each gets a whole period of retention.
        op.execute(sa.text(f"UPDATE {table} SET changed_at = :now").bindparams(now=time.time()))
