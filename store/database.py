"""Connections, transactions and the format version."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import ClauseElement, Connection, QueuePool, Table, create_engine, exc, inspect, make_url, text
from sqlalchemy.dialects import sqlite

from skillgrove.domain.errors import SettingsError, StoreError

FORMAT = "0001"
_PATIENCE_MS, _IMPATIENCE_MS = 60_000, 20

# While a job runs, each write first proves that its lease still holds.
fence: ContextVar[Callable[[Connection], None] | None] = ContextVar("fence", default=None)


def sqlite_path(url: str) -> Path:
    try:
        parsed = make_url(url)
    except exc.ArgumentError:
        parsed = None
    if not parsed or parsed.get_backend_name() != "sqlite" or parsed.database in (None, "", ":memory:"):
        raise SettingsError("The setting database must be a URL such as sqlite:///path/to/file.db.")
    return Path(str(parsed.database)).expanduser().absolute()


def prepare_file(path: Path) -> None:
    """Make a SQLite file that only its owner can read, in which readers never wait for a writer."""
    # Two processes that switch a new file to WAL at once can fail without waiting.
    with FileLock(f"{path}.lock"):
        if not path.exists():
            path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=_PATIENCE_MS / 1000)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")


def configure(connection: Any, patience_ms: int = _PATIENCE_MS) -> None:
    for pragma in (f"busy_timeout={patience_ms}", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def upsert(table: Table) -> sqlite.Insert:
    """An INSERT that takes ON CONFLICT, which SQLite and Postgres spell alike."""
    return sqlite.insert(table)


class Statement:
    """A statement that requests run, compiled once. SQLAlchemy's way to the driver costs ten times the query."""

    def __init__(self, statement: ClauseElement) -> None:
        self.sql = str(statement.compile(dialect=sqlite.dialect(paramstyle="named")))


class Database:
    """The SQL store. Nested `write` blocks of one thread share one transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1, hide_parameters=True
        )
        self._open = threading.local()
        self._spare: list[sqlite3.Connection] = []
        self._pid = os.getpid()
        with self._translated():
            if not path.exists():
                prepare_file(path)
            if self._format() != FORMAT:
                self._migrate()

    def _connect(self, patience_ms: int = _PATIENCE_MS) -> sqlite3.Connection:
        # The driver would begin transactions lazily, and a reader that later writes fails without waiting.
        connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        configure(connection, patience_ms)
        return connection

    def _in_this_process(self) -> None:
        """Connections must not cross a fork. The parent's are kept from being closed, which would drop its locks."""
        if self._pid != os.getpid():
            self._pid, self._inherited, self._spare = os.getpid(), (self._engine.pool, self._spare), []
            self._engine.dispose(close=False)

    def run(self, statement: Statement, **values: object) -> list[Any]:
        """The statement's rows. Within `write` it joins the transaction; alone, it does not wait for a lock."""
        self._in_this_process()
        within = getattr(self._open, "connection", None)
        try:
            try:
                driver: Any = within.connection.driver_connection if within else self._spare.pop()
            except IndexError:
                driver = self._connect(_IMPATIENCE_MS)
            try:
                return list(driver.execute(statement.sql, values))
            finally:
                if not within:
                    self._spare.append(driver)
        except sqlite3.Error as error:
            raise self._failure(error) from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if connection := getattr(self._open, "connection", None):
            yield connection
            return
        self._in_this_process()
        with self._translated(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, patient: bool = True) -> Iterator[Connection]:
        """One transaction, with the write lock held throughout. Impatient, it fails if the lock is taken."""
        nested = getattr(self._open, "connection", None)
        with self.read() as connection:
            if nested:
                yield connection
                return
            _begin(connection, patient)
            self._open.connection = connection
            try:
                if check := fence.get():
                    check(connection)
                yield connection
                connection.commit()
            finally:
                self._open.connection = None

    def integrity(self) -> str:
        """The first fault found, or `ok`. It also proves that the file can be written."""
        with self.write() as connection:
            return str(connection.exec_driver_sql("PRAGMA quick_check").scalar())

    def scrub(self) -> None:
        """Empty the write-ahead log, where deleted rows would linger."""
        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._in_this_process()
        self._engine.dispose()
        while self._spare:
            self._spare.pop().close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, sqlite3.Error) as error:
            raise self._failure(getattr(error, "orig", error)) from error

    def _failure(self, cause: BaseException) -> StoreError:
        return StoreError(f"The store {self.path} failed: {cause}. Check the file, its disk and its permissions.")

    def _format(self) -> str | None:
        with self.read() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return connection.scalar(text("SELECT version_num FROM alembic_version")) or None

    def _migrate(self) -> None:
        from alembic import command, config  # slow to import, and seldom needed

        if (found := self._format()) and not (found.isdigit() and found <= FORMAT):
            self.close()
            raise StoreError(f"{self.path} was written by a newer skillgrove (format {found}). Upgrade to open it.")
        settings = config.Config()
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        prepare_file(self.path)
        with _migrating, self.write() as settings.attributes["connection"]:
            command.upgrade(settings, FORMAT)


_migrating = threading.Lock()  # Alembic keeps its context in a module


def _begin(connection: Connection, patient: bool) -> None:
    connection.begin()  # tells SQLAlchemy that there is something to commit; the driver is told below
    driver: Any = connection.connection.driver_connection
    if patient:
        driver.execute("BEGIN IMMEDIATE")
        return
    driver.execute(f"PRAGMA busy_timeout={_IMPATIENCE_MS}")
    try:
        driver.execute("BEGIN IMMEDIATE")
    finally:
        driver.execute(f"PRAGMA busy_timeout={_PATIENCE_MS}")
