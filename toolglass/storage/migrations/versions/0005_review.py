"""Comments and verdicts, share links, and the briefs of runs."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _conversation() -> sa.Column[str]:
    key = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    return sa.Column("conversation", sa.String(32), key, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "remarks",
        _conversation(),
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
    )
    op.create_table(
        "shares",
        _conversation(),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("steps", sa.Integer, nullable=False),
        sa.Column("token", sa.String(64), nullable=False, unique=True),
    )
    op.create_table("digests", _conversation(), sa.Column("payload", sa.Text, nullable=False))
