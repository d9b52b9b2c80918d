from tests.storage.conftest import database_url

# This makes the fixture available here, and stops the linter from removing its import.
__all__ = ["database_url"]
