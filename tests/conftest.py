import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.databases import running_postgresql
from tests.scripted_server import ScriptedServer
from tests.site import Site
from tests.support import KEY, make_engine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(("OPENAI_", "TOOLGLASS_", "LANGSMITH_", "LANGCHAIN_", "TAVILY_"))
                and "_TEST_" not in name
            ):
                patch.delenv(name)
        # No test may start a download. Those that search by meaning turn it on, with the model that is prepared.
        patch.setenv("TOOLGLASS_SEARCH_BY_MEANING", "false")
        yield


@pytest.fixture
def server():
    server = ScriptedServer()
    yield server
    server.close()
    assert server.complaints == []


@pytest.fixture
def engine(tmp_path, server):
    engine = make_engine(tmp_path / "home", OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY, model="scripted")
    yield engine
    engine.close()


@pytest.fixture
def store(engine):
    return engine.store("first-visitor")


@pytest.fixture(scope="session")
def outside_data():
    folder = os.environ.get("TOOLGLASS_TEST_DATA")
    if not folder:
        pytest.skip("TOOLGLASS_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture(scope="session")
def postgresql():
    with running_postgresql() as server:
        yield server


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that both workers finish together."""
    slow = ("test_crashes", "tests/browser/", "test_builtin_model", "test_cli")
    items.sort(
        key=lambda item: next(
            (place for place, name in enumerate(slow) if name in item.nodeid.split("::")[0]), len(slow)
        )
    )
