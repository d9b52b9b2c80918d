"""Forks' numbers, flags' rows and found addresses become fields, and a job's definition needn't be a form."""

import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

FORK_TITLE = re.compile(r"Fork ([1-9]\d{0,8}): (.*)", re.DOTALL)
ROW_FLAG = re.compile(r"Row (\d+)(?:, (.+?): | )(.*)", re.DOTALL)


def upgrade() -> None:
    op.add_column("conversations", sa.Column("fork_number", sa.Integer))
    op.alter_column("batches", "form", new_column_name="definition")
    _number_forks(op.get_bind())
    _separate_row_flags(op.get_bind())
    _list_found_addresses(op.get_bind())


def _number_forks(connection: sa.Connection) -> None:
    update = sa.text("UPDATE conversations SET title = :title, fork_number = :number WHERE id = :id")
    for key, title in connection.execute(sa.text("SELECT id, title FROM conversations WHERE parent IS NOT NULL")).all():
        if found := FORK_TITLE.fullmatch(title):
            connection.execute(update, {"id": key, "number": int(found[1]), "title": found[2]})


def _separate_row_flags(connection: sa.Connection) -> None:
    query = sa.text("SELECT conversation, number, outcome FROM records WHERE outcome LIKE :pattern")
    update = sa.text("UPDATE records SET outcome = :outcome WHERE conversation = :batch AND number = :number")
    for batch, number, stored in connection.execute(query, {"pattern": '%"Row %'}).all():
        outcome = json.loads(stored)
        for finding in outcome.get("findings", {}).values():
            _separate(finding)
        connection.execute(update, {"batch": batch, "number": number, "outcome": json.dumps(outcome)})


def _separate(finding: dict[str, Any]) -> None:
    flags = [(flag, ROW_FLAG.fullmatch(flag)) for flag in finding.get("flags", [])]
    finding["flags"] = [flag for flag, found in flags if not found]
    finding["row_flags"] = [{"row": int(found[1]), "column": found[2], "text": found[3]} for _, found in flags if found]


def _list_found_addresses(connection: sa.Connection) -> None:
    # An imported conversation never runs, and its artifacts may have any shape.
    searching = sa.text(
        "SELECT id FROM conversations WHERE kind <> 'imported' AND id IN "
        "(SELECT conversation FROM blobs WHERE content LIKE :pattern)"
    )
    for conversation in connection.scalars(searching, {"pattern": '%"finds_addresses":true%'}).all():
        _list_addresses_in(connection, conversation)


def _list_addresses_in(connection: sa.Connection, conversation: str) -> None:
    def blob(digest: str) -> Any:
        query = sa.text("SELECT content FROM blobs WHERE conversation = :id AND digest = :digest")
        return json.loads(connection.execute(query, {"id": conversation, "digest": digest}).scalar_one())

    query = sa.text("SELECT seq, payload FROM steps WHERE conversation = :id ORDER BY seq")
    update = sa.text("UPDATE steps SET payload = :payload WHERE conversation = :id AND seq = :seq")
    search_tools: set[str] = set()
    searches: set[str] = set()
    for seq, payload in connection.execute(query, {"id": conversation}).all():
        step = json.loads(payload)
        if step["kind"] == "question":
            search_tools = {tool["name"] for tool in blob(step["definition"])["tools"] if tool.get("finds_addresses")}
        elif step["kind"] == "model_call":
            searches |= {call["id"] for call in step.get("calls", []) if call["name"] in search_tools}
        elif step["kind"] == "tool_result" and step["call"] in searches and step.get("artifact"):
            step["found_addresses"] = [row["Address"] for row in blob(step["artifact"])]
            connection.execute(update, {"id": conversation, "seq": seq, "payload": json.dumps(step)})
