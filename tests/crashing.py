"""Does a turn, an approval and a batch again and again, each time in a process that gets SIGKILL at a seeded point.

    python -m tests.crashing HOME ADDRESS COUNT

A point is the moment before or after any write or commit, or inside the tool. Each is a fork, to spare the imports.
"""

import os
import random
import signal
import sys
from concurrent.futures import Future
from contextlib import closing
from itertools import count
from pathlib import Path
from unittest.mock import patch

import sqlalchemy as sa
from langchain_core.tools import tool

from tests.support import finish, make_engine, settled
from toolglass.agent.agents import Agent
from toolglass.conversation.steps import Decision
from toolglass.documents.formats import read_document
from toolglass.extraction.forms import REVIEW
from toolglass.extraction.uploads import Upload, Uploads
from toolglass.storage.job_store import JobStore
from toolglass.storage.leases import Lease
from toolglass.tools.caller import caller
from toolglass.tools.kits.calculator import CALCULATOR
from toolglass.tools.tool import Tool

ROWS = 3


def note(home, visitor, line):
    with Path(home, f"{visitor}.notes").open("a") as file:
        print(line, file=file)


def paying_agent(point=lambda: None):
    @tool
    async def pay(bill: str) -> str:
        """Pays."""
        point()
        note(caller().services.settings.home, caller().store.visitor, f"paid {bill}")
        point()
        return "Paid"

    return Agent("payer", "Pay.", (CALCULATOR, Tool(pay, "Pay", lambda *_: "Paid", changes=True)))


def approve_all(engine, log, agent):
    while waiting := log.turns[-1].waiting_calls:
        log = finish(engine.turns.decide(log, agent, Decision(call=waiting[0].id, is_approved=True)))
    return log


def live(home, address, visitor, fatal_point):
    """It returns how many points there were, if it lives."""
    points = count(1)

    def point(*_):
        if next(points) == fatal_point:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_statement(_connection, _cursor, statement, *_):
        if not statement.startswith("SELECT"):
            point()

    def append(lease, new, append=Lease.append):
        append(lease, new)
        note(home, visitor, f"committed {new.steps[-1][0]}")
        point()

    def save(stored, lease, number, steps, ending, save=JobStore.save):
        save(stored, lease, number, steps, ending)
        note(home, visitor, f"finished {number}")
        point()

    engine = make_engine(Path(home), OPENAI_BASE_URL=address)
    store, agent = engine.store(visitor), paying_agent(point)
    sa.event.listen(store.database.engine, "after_cursor_execute", on_statement)
    sa.event.listen(store.database.engine, "commit", point)
    data = "\n".join(["Text", *(f"{visitor} number {number}" for number in range(1, ROWS + 1))]).encode()
    # Read here, since a worker process for each would take longer than all the rest.
    (reading := Future()).set_result(read_document("a.csv", data, lambda: None))
    with closing(engine), patch.object(Lease, "append", append), patch.object(JobStore, "save", save):
        approve_all(engine, finish(engine.turns.ask(store, agent, "Pay the bills")), agent)
        settled(engine, engine.batches.start(store, REVIEW, Uploads(files=[Upload("a.csv", data, reading)])))
        return next(points) - 1


def in_a_fork(*given):
    if (child := os.fork()) == 0:
        os._exit(live(*given))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    home, address, kills = sys.argv[1:]
    points = live(home, address, "survivor", None)
    for number, fatal_point in enumerate(random.Random(0).sample(range(1, points - 2), int(kills))):
        assert in_a_fork(home, address, f"killed{number}", fatal_point) == -signal.SIGKILL
