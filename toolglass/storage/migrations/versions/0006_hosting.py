"""The tokens used on the server's key, and the salt from which accounts' ids are made."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "spending",
        sa.Column("day", sa.String(10), primary_key=True),
        sa.Column("visitor", sa.String(64), primary_key=True),
        sa.Column("tokens", sa.BigInteger, nullable=False),
    )
    salt = sa.text("INSERT INTO preferences (visitor, name, payload) VALUES ('*', 'salt', :salt)")
    op.execute(salt.bindparams(salt=f'"{secrets.token_hex(32)}"'))
