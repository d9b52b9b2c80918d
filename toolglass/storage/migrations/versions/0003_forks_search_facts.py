"""Where a fork comes from, the words that conversations are searched by, and agents' facts."""

import json
import re

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("parent", sa.String(32)))
    op.add_column("conversations", sa.Column("parent_seq", sa.Integer))
    op.create_index("conversations_by_parent", "conversations", ["parent"])
    op.create_table(
        "facts",
        sa.Column("visitor", sa.String(64), primary_key=True),
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("saved_at", sa.Double, nullable=False),
    )
    words = op.create_table(
        "words",
        sa.Column(
            "conversation", sa.String(32), sa.ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("words", sa.Text, nullable=False),
    )
    database = op.get_bind()
    for conversation, title in database.execute(
        sa.text("SELECT id, title FROM conversations WHERE kind != 'record'")
    ).all():
        steps = database.execute(
            sa.text("SELECT seq, payload FROM steps WHERE conversation = :id"), {"id": conversation}
        )
        texts = {-1: title} | {seq: json.loads(payload).get("text") for seq, payload in steps}
        op.bulk_insert(
            words,
            [{"conversation": conversation, "seq": seq, "words": _words(text)} for seq, text in texts.items() if text],
        )


def _words(text: str) -> str:
    return " ".join(dict.fromkeys(re.findall(r"[^\s\0]+", text.casefold())))
