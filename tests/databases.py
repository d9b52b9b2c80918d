import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.support import free_port

_databases = count()


class PostgreSQL:
    """A real server on loopback, in a folder of its own."""

    def __init__(self, initdb, folder):
        user, self._folder, self._port = "postgres" if os.geteuid() == 0 else None, folder, free_port()
        if user:
            shutil.chown(folder, user)
        self._options = {"user": user, "cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        self._control = [Path(initdb).with_name("pg_ctl"), "-D", folder, "-w"]
        subprocess.run(
            [initdb, "-D", folder, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync"], **self._options
        )

    def start(self):
        # Without -F, stopping writes every test's database to disk, and a restart outlasts the app's patience.
        subprocess.run(
            [*self._control, "-o", f"-F -p {self._port} -h 127.0.0.1 -k {self._folder}", "start"], **self._options
        )

    def stop(self):
        subprocess.run([*self._control, "-m", "fast", "stop"], **self._options)

    def new_database(self):
        address, name = f"postgresql://tester@127.0.0.1:{self._port}", f"test{next(_databases)}"
        with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{address}/{name}"


@contextmanager
def running_postgresql():
    initdb = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if initdb is None:
        pytest.skip("PostgreSQL's server is not installed")
    with tempfile.TemporaryDirectory() as folder:
        (server := PostgreSQL(initdb, folder)).start()
        yield server
        server.stop()
