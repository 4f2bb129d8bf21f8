"""The store as one SQLite file, with the graphs' checkpoints in another."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.dialects import sqlite

from skillgrove.store.database import IMPATIENCE_MS, PATIENCE_MS, Database


class Sqlite(Database):
    cure = "Check the file, its disk and its permissions."
    _dialect = sqlite.dialect(paramstyle="named")
    _errors = sqlite3.Error

    def __init__(self, path: Path, checkpoints: Path) -> None:
        self.name, self._path, self._checkpoints = str(path), path, checkpoints
        self._engine = create_engine(
            "sqlite://", creator=lambda: self._connect(), poolclass=QueuePool, max_overflow=-1, hide_parameters=True
        )
        if not path.exists():
            with self._translated():
                _prepare(path)
        super().__init__()

    def _connect(self, *, patient: bool = True) -> sqlite3.Connection:
        # The driver would begin transactions lazily, and a reader that later writes fails without waiting.
        return _connect(self._path, PATIENCE_MS if patient else IMPATIENCE_MS, isolation_level=None)

    def _begin(self, driver: Any, *, patient: bool, alone: bool) -> None:
        if patient:
            driver.execute("BEGIN IMMEDIATE")
            return
        driver.execute(f"PRAGMA busy_timeout={IMPATIENCE_MS}")
        try:
            driver.execute("BEGIN IMMEDIATE")
        finally:
            driver.execute(f"PRAGMA busy_timeout={PATIENCE_MS}")

    def _open_saver(self) -> Any:
        from langgraph.checkpoint.sqlite import SqliteSaver  # LangGraph is slow to import, and the CLI seldom needs it

        _prepare(self._checkpoints)
        saver = SqliteSaver(_connect(self._checkpoints, PATIENCE_MS))
        saver.setup()
        return saver

    @contextmanager
    def _preparing(self) -> Iterator[None]:
        _prepare(self._path)
        yield

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    def integrity(self) -> str:
        with self.write() as connection:
            return str(connection.exec_driver_sql("PRAGMA quick_check").scalar())

    def scrub(self) -> None:
        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        self.with_saver(lambda saver: saver.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())


def _prepare(path: Path) -> None:
    """Make a file that only its owner can read, in which readers never wait for a writer."""
    try:
        # Two processes that switch a new file to WAL at once can fail without waiting.
        with FileLock(f"{path}.lock"):
            if not path.exists():
                path.touch(0o600)
            with closing(sqlite3.connect(path, timeout=PATIENCE_MS / 1000)) as connection:
                connection.execute("PRAGMA journal_mode=WAL")
    except OSError as error:
        raise sqlite3.OperationalError(error.strerror) from error


def _connect(path: Path, patience_ms: int, **options: Any) -> sqlite3.Connection:
    """Even to read a WAL file, SQLite must make its log. In a folder that cannot be written, it is told not to."""
    sealed = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    address = f"{path.as_uri()}?mode=rw" if not sealed else f"{path.as_uri()}?immutable=1"
    connection: sqlite3.Connection = sqlite3.connect(address, uri=True, check_same_thread=False, **options)
    try:
        for pragma in (f"busy_timeout={patience_ms}", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
