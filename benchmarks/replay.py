"""The CPU time and the size of a replay and of a demo's file, at their usual size and at ten times that."""

import json
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tests.support import make_engine
from toolglass.conversation.log import Log
from toolglass.publishing.demos import Demos
from toolglass.review.importers.files import import_conversation
from toolglass.review.index import run_id
from toolglass.review.replay import replay_of
from toolglass.storage.tables import checks


def messages_of(number: int) -> list[dict]:
    function = {"name": "get_order", "arguments": json.dumps({"order_id": number})}
    order = {"order_id": number, "status": "shipped", "total": number + 0.5}
    return [
        {"role": "user", "content": f"Where is order {number}?"},
        {"role": "assistant", "tool_calls": [{"id": f"call{number}", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": f"call{number}", "content": json.dumps(order)},
        {"role": "assistant", "content": f"Order {number} has shipped. Its total is ${number}.50."},
    ]


def measure(render: Callable[[], str], before: Callable[[], object] = lambda: None) -> str:
    seconds = []
    for _ in range(3):
        before()
        started = time.process_time()
        size = len(render().encode())
        seconds.append(time.process_time() - started)
    return f"{min(seconds):.3f} s, {size / 1000:,.0f} KB"


def report(store, turns: int) -> None:
    messages = [each for number in range(1000, 1000 + turns) for each in messages_of(number)]
    log = import_conversation(store, json.dumps(messages).encode())
    demo = Demos(store).create().id
    for turn in log.turns[9::10]:
        Demos(store).add(demo, run_id(log.id, turn.seq))

    def replay() -> str:
        return replay_of(Log.open(store, log.id)).markup()

    print(f"{turns} turns, never checked:", measure(replay, lambda: store.erase(checks.delete())))
    print(f"{turns} turns:", measure(replay))
    print(f"A demo of {turns // 10} runs:", measure(lambda: (demos := Demos(store)).replay(demos.find(demo)).file()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(make_engine(Path(folder), database_url=None)) as engine:
        for turns in (50, 500):
            report(engine.store("benchmark"), turns)
