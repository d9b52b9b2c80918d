import pytest

from tests.support import make_engine


@pytest.fixture
def make(tmp_path, server):
    """Makes an engine with these settings, on one data folder, and returns it with a visitor's store."""
    engines = []

    def make(**settings):
        engines.append(make_engine(tmp_path / "home", **{"OPENAI_BASE_URL": server.address} | settings))
        return engines[-1], engines[-1].store("visitor")

    yield make
    for engine in engines:
        engine.close()
