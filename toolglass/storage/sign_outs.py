"""The sign-ins that were ended by signing out. They are in the database, so every process knows of them."""

import time

import sqlalchemy as sa

from toolglass.storage.database import upsert_into
from toolglass.storage.store import EVERYONE, Store
from toolglass.storage.tables import preferences

PREFIX = "signed-out-"
_IS_A_SIGN_OUT = sa.and_(preferences.c.visitor == EVERYONE, preferences.c.name.startswith(PREFIX))


class SignOuts:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> set[str]:
        rows = self._store.read(sa.select(preferences.c.name).where(_IS_A_SIGN_OUT))
        return {name.removeprefix(PREFIX) for (name,) in rows}

    def add(self, sign_in: str, lifetime_seconds: float) -> None:
        """Record that a sign-in has ended, and drop those that have expired by now anyway."""
        database, now = self._store.database, time.time()
        insert = upsert_into(preferences, database.name)
        row = {"visitor": EVERYONE, "name": PREFIX + sign_in, "payload": "true", "changed_at": now}
        is_expired = preferences.c.changed_at < now - lifetime_seconds
        with database.begin() as connection:
            connection.execute(preferences.delete().where(_IS_A_SIGN_OUT, is_expired))
            connection.execute(insert.values(row).on_conflict_do_nothing())
