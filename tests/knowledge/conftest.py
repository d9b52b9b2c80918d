from tests.storage.conftest import database_url  # noqa: F401
