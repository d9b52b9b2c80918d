"""Batches with their records and files, and saved forms. Each earlier extraction becomes a batch of one record."""

import json
import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _conversation_key() -> sa.Column[str]:
    parent = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    return sa.Column("conversation", sa.String(32), parent, primary_key=True)


def upgrade() -> None:
    batches = op.create_table(
        "batches",
        _conversation_key(),
        sa.Column("form", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("problem", sa.Text),
        sa.Column("revision", sa.Integer, nullable=False),
    )
    records = op.create_table(
        "records",
        _conversation_key(),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("log", sa.String(32)),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("review", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_index("records_by_status", "records", ["status", "conversation"])
    op.create_index("records_by_revision", "records", ["conversation", "revision"])
    op.create_table(
        "files",
        _conversation_key(),
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "forms",
        sa.Column("visitor", sa.String(64), primary_key=True),
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("payload", sa.Text, nullable=False),
    )
    for (log,) in _run("SELECT id FROM conversations WHERE kind = 'extract'").all():
        _run("UPDATE conversations SET kind = 'record' WHERE id = :log", log=log)
        if steps := [
            json.loads(row[0])
            for row in _run("SELECT payload FROM steps WHERE conversation = :log ORDER BY seq", log=log)
        ]:
            _make_batch(log, steps, batches, records)


def _make_batch(log: str, steps: list[dict[str, Any]], batches: sa.Table, records: sa.Table) -> None:
    batch, question, last = secrets.token_hex(8), steps[0], steps[-1]
    _run(
        "INSERT INTO conversations (id, visitor, kind, title, created_at, updated_at) "
        "SELECT :batch, visitor, 'extract', title, created_at, updated_at FROM conversations WHERE id = :log",
        batch=batch,
        log=log,
    )
    query = "SELECT content FROM blobs WHERE conversation = :log AND digest = :digest"
    form = _run(query, log=log, digest=question["definition"]).scalar_one()
    is_done = last.get("values") is not None
    outcome = _outcome(json.loads(form), last) if is_done else {"error": last.get("message", "It was interrupted.")}
    op.bulk_insert(batches, [{"conversation": batch, "form": form, "model": "", "revision": 0}])
    record = {"conversation": batch, "number": 1, "status": "done" if is_done else "failed", "revision": 0, "log": log}
    payloads = {"origin": {"file": "Pasted text"}, "outcome": outcome, "text": question["text"]}
    op.bulk_insert(records, [record | {name: json.dumps(value) for name, value in payloads.items()}])


def _outcome(form: dict[str, Any], check: dict[str, Any]) -> dict[str, Any]:
    values = json.loads(check["values"], parse_float=str, parse_int=str)
    from_knowledge, findings = check.get("from_knowledge", False), {}
    for field in form["fields"]:
        value, note = values[field["name"]], check.get("notes", {}).get(field["name"])
        is_judged = from_knowledge or field["judged"] or field["type"] in ("choice", "yes_no")
        standing = ("not_found" if note else "empty") if value in (None, []) else "judged" if is_judged else "found"
        findings[field["name"]] = {"value": value, "standing": standing, "flags": [note] if note else []}
    return {"findings": findings, "from_knowledge": from_knowledge}


def _run(statement: str, **values: str) -> sa.CursorResult[Any]:
    return op.get_bind().execute(sa.text(statement), values)
