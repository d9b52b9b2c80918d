"""The rows of an extraction of any size, written straight into the database. Only their sizes are real."""

import secrets
import time

from toolglass.storage.job_store import JobStore
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.tables import conversations, steps


def add_batch(store, size, status="done"):
    logs, text, now = [secrets.token_hex(8) for _ in range(size)], "word " * 200, time.time()
    rows = [{"number": n, "status": status, "log": log, "origin": "{}", "text": text} for n, log in enumerate(logs)]
    batch = JobStore.create(store, ConversationKind.EXTRACT, "Large", "{}", rows, {"file": b"x" * 100 * size})
    about = {
        "visitor": store.visitor,
        "kind": ConversationKind.RECORD,
        "title": "",
        "created_at": now,
        "updated_at": now,
    }
    with store.database.begin() as connection:
        connection.execute(conversations.insert(), [{"id": log, **about} for log in logs])
        for seq in range(3):
            step = {"seq": seq, "kind": "question", "payload": text}
            connection.execute(steps.insert(), [{"conversation": log, **step} for log in logs])
    return batch.id
