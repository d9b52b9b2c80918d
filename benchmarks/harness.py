"""What the benchmarks share: an engine on the built-in model, with a data folder of its own."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolglass.engine import Engine
from toolglass.settings import Settings
from toolglass.storage.store import Store


@contextmanager
def builtin_engine() -> Iterator[tuple[Engine, Store]]:
    with tempfile.TemporaryDirectory() as home:
        engine = Engine(Settings(home=Path(home), database_url=None))
        store = engine.store("benchmark")
        engine.models.choose(store, "builtin")
        try:
            yield engine, store
        finally:
            engine.close()


def pair_off(calls: list, expected: list, fits) -> bool:
    """Return whether each call fits a different expected call, in any order, with none left over."""
    if not calls or not expected:
        return not calls and not expected
    return any(
        fits(calls[0], wanted) and pair_off(calls[1:], expected[:place] + expected[place + 1 :], fits)
        for place, wanted in enumerate(expected)
    )


def report_flags(outcomes: list[tuple[bool, bool]]) -> None:
    """Print the accuracy and the share of values flagged.

    Each outcome says whether a value was right, and whether it was flagged.
    """
    for title, hits in {
        "Right": [is_right for is_right, _ in outcomes],
        "Wrong values that were flagged": [is_flagged for is_right, is_flagged in outcomes if not is_right],
        "Right values that were flagged": [is_flagged for is_right, is_flagged in outcomes if is_right],
    }.items():
        print(f"{title}: {sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.0%})")
