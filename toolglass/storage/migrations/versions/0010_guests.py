"""An agent can be published under a link, and a conversation can be a guest's."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("asker", sa.String(64)))
    op.create_table(
        "agent_links",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("visitor", sa.String(64), nullable=False),
        sa.Column("token", sa.String(64), unique=True),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("token_budget", sa.BigInteger, nullable=False),
        sa.Column("questions_a_minute", sa.Integer, nullable=False),
        sa.Column("ends_at", sa.Double, nullable=False),
        sa.Column("tokens_used", sa.BigInteger, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_index("agent_links_by_visitor", "agent_links", ["visitor"])
