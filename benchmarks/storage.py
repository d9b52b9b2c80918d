"""What long conversations take on disk, and how the list and its search fare with many, on SQLite."""

import random
import string
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tests.scripted_server import ScriptedServer, delta, ending
from tests.support import make_engine
from toolglass.agent.presets import CHAT
from toolglass.conversation.log import Log

chance = random.Random(0)
VOCABULARY = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(20_000)]


def prose(length: int) -> str:
    """Make random text in which few words repeat, the worst case for the search's own copy of the words."""
    return " ".join(chance.choices(VOCABULARY, k=length // 3))[:length]


@contextmanager
def engine_in(folder: Path, answer_length: int) -> Iterator[tuple]:
    server = ScriptedServer()
    server.otherwise = lambda _: (server.received.clear(), [delta(content=prose(answer_length)), *ending("stop")])[1]
    engine = make_engine(folder, OPENAI_BASE_URL=server.address, database_url=None)
    yield engine, engine.store("benchmark")
    engine.close()
    server.close()


def talk(engine, store, turns: int, question_length: int) -> None:
    log: Log | None = None
    for _ in range(turns):
        run = engine.turns.ask(store, CHAT, prose(question_length), log)
        run.ended.wait()
        log = run.log
        assert log.turns[-1].status == "done"


def size_after(turns: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        with engine_in(Path(folder), 1000) as (engine, store):
            talk(engine, store, turns, 24)
        return sum(file.stat().st_size for file in Path(folder).iterdir())


def list_times(store) -> dict[str, float]:
    searches = {"the list": "", "a common word": "a", "a rare word": VOCABULARY[7], "a word that none has": "0"}
    times = {}
    for name, words in searches.items():
        runs = []
        for _ in range(15):
            started = time.perf_counter()
            store.recent("chat", 31, words)
            runs.append(time.perf_counter() - started)
        times[name] = median(runs)
    return times


def main() -> None:
    short, long = size_after(50), size_after(500)
    print(
        f"50 turns: {short / 1e6:.2f} MB. 500 turns: {long / 1e6:.2f} MB, {long / short:.1f} times as much", flush=True
    )
    with tempfile.TemporaryDirectory() as folder, engine_in(Path(folder), 1000) as (engine, store):
        for more, total in ((50, 50), (1950, 2000)):
            for _ in range(more):
                talk(engine, store, 3, 100)
            print(
                f"{total:,} conversations:",
                ", ".join(f"{name} {each * 1000:.1f} ms" for name, each in list_times(store).items()),
            )


if __name__ == "__main__":
    main()
