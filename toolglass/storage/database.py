"""Opening the database and bringing it up to date."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from toolglass.refusal import Refusal
from toolglass.settings import Settings
from toolglass.storage.quota import Quota

MIGRATIONS = Path(__file__).with_name("migrations")
MIGRATION_LOCK = 0x700161A55
OUTAGE_SECONDS = 8


class Database:
    def __init__(self, engine: sa.Engine) -> None:
        self.engine, self.name = engine, engine.name
        self.quota: Quota | None = None
        # SQLite has one writer at a time, and another sleeps for up to 100 ms before it looks again. A lock wakes it.
        self._writing = threading.Lock() if self.name == "sqlite" else nullcontext()
        # When to stop retrying, or None while the database answers. It starts at 0, so start-up doesn't retry.
        self._retry_until: float | None = 0.0

    def connect(self) -> sa.Connection:
        """Open a connection, retrying for 8 seconds if the server is unreachable.

        After that, calls fail at once until the server is back.
        """
        while True:
            try:
                connection, self._retry_until = self.engine.connect(), None
                return connection
            except OperationalError:
                if (deadline := self._retry_until) is None:
                    deadline = self._retry_until = time.monotonic() + OUTAGE_SECONDS
                if self.name == "sqlite" or time.monotonic() > deadline:
                    raise
                time.sleep(0.25)

    def read(self, query: sa.Executable, parameters: dict[str, Any] | None = None) -> list[Any]:
        """Run a query on a connection of its own, and return all its rows."""
        with self.connect() as connection:
            return list(connection.execute(query, parameters))

    @contextmanager
    def begin(self, *, is_bookkeeping: bool = False) -> Iterator[sa.Connection]:
        """Open a transaction.

        One for bookkeeping doesn't wait for the disk, so it survives a crash but perhaps not a power cut.
        """
        with self._writing, self.connect() as connection:
            level = "NORMAL" if is_bookkeeping else "FULL"
            if self.name == "sqlite" and connection.info.get("synchronous") != level:
                connection.connection.cursor().execute(f"PRAGMA synchronous = {level}")
                connection.info["synchronous"] = level
            with connection.begin():
                yield connection


def open_database(settings: Settings) -> Database:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = Database(_connect(settings))
        # Switching a new SQLite file to WAL mode fails at once if another process is doing the same.
        with FileLock(settings.home / "migrations.lock"):
            _migrate(database)
    except OSError as error:
        raise Refusal(
            f"The data folder {settings.home} can't be used ({error.strerror}). Set TOOLGLASS_HOME to another folder."
        ) from error
    except DBAPIError as error:
        setting = "TOOLGLASS_DATABASE_URL" if settings.database_url else f"the data folder {settings.home}"
        cause = str(error.orig).splitlines()[0]
        raise Refusal(f"The database can't be opened ({cause}). Check {setting}.") from error
    if settings.is_hosted:
        database.quota = Quota(database.connect, settings.visitor_megabytes, settings.total_megabytes)
    return database


def upsert_into(table: sa.Table, dialect: str) -> sqlite.Insert | postgresql.Insert:
    """Start an INSERT that can take an ON CONFLICT clause, which SQLAlchemy has only for each dialect."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def checkpoint(database: Database) -> None:
    """Copy SQLite's write-ahead file into the database, so that no commit has to. It holds up no writer."""
    if database.name == "sqlite":
        with database.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")


def scrub(database: Database) -> None:
    """Empty SQLite's write-ahead file, which would otherwise keep deleted data."""
    if database.name == "sqlite":
        with database.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _connect(settings: Settings) -> sa.Engine:
    # Parameters are visitors' messages, so they stay out of exceptions and logs.
    if settings.database_url:
        url = _postgresql_url(settings.database_url.get_secret_value())
        return sa.create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 10})
    url = sa.URL.create("sqlite", database=str(settings.home / "toolglass.db"))
    database = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": 15})
    sa.event.listen(database, "connect", _prepare_sqlite)
    return database


def _postgresql_url(text: str) -> sa.URL:
    problem = Refusal("TOOLGLASS_DATABASE_URL must look like postgresql://user:password@host/database.")
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        raise problem from None
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise problem
    return url.set(drivername="postgresql+psycopg")


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _migrate(database: Database) -> None:
    with database.begin() as connection:
        if database.name == "sqlite":
            # Python's driver opens no transaction for CREATE TABLE, so a crash would leave half a migration.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        if _revision(connection) != max(each.name[:4] for each in MIGRATIONS.glob("versions/0*.py")):
            _upgrade(connection)


def _revision(connection: sa.Connection) -> str | None:
    """Read the schema's revision without Alembic, which is slow to import and seldom needed."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise Refusal("This data was saved by a newer Toolglass. Upgrade Toolglass to open it.") from error
