import pytest

from tests.support import KEY, make_engine


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return None if request.param == "sqlite" else request.getfixturevalue("postgresql").new_database()


@pytest.fixture
def engine(tmp_path, server, database_url):
    engine = make_engine(tmp_path, database_url=database_url, OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY)
    yield engine
    engine.close()
