"""Connections, transactions and the format version, as SQLite and Postgres share them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import ClauseElement, Connection, Dialect, Engine, Executable, Select, Table, exc, inspect, text
from sqlalchemy.dialects import postgresql

from skillgrove.domain.errors import StoreError
from skillgrove.domain.forks import Turnstile

FORMAT = "0001"
PATIENCE_MS, IMPATIENCE_MS = 60_000, 20
_MOST_SPARE = 4

Result = TypeVar("Result")

# While a job runs, each write first proves that its lease still holds.
fence: ContextVar[Callable[[Connection], None] | None] = ContextVar("fence", default=None)


def upsert(table: Table) -> postgresql.Insert:
    """An INSERT that takes ON CONFLICT, which SQLite and Postgres spell alike."""
    return postgresql.insert(table)


class Statement:
    """A statement that requests run, compiled once. SQLAlchemy's way to the driver costs ten times the query."""

    def __init__(self, statement: ClauseElement) -> None:
        self.sql = cache(lambda dialect: str(statement.compile(dialect=dialect)))


class Database(ABC):
    """The SQL store. Writers take turns, and nested `write` blocks of one thread share one transaction."""

    name: str  # for messages, so with no password
    cure: str
    _engine: Engine
    _dialect: Dialect  # one with named parameters
    _errors: type[Exception]  # the driver's

    def __init__(self) -> None:
        self.turnstile = Turnstile()
        self._open = threading.local()
        self._spare: list[Any] = []
        self._saver: Any = None
        self._closed = False
        self._saving = threading.RLock()
        try:
            if self._format() != FORMAT:
                self._migrate()
        except StoreError:
            self.close()
            raise

    @abstractmethod
    def _connect(self, *, patient: bool = True) -> Any:
        """A driver's connection that begins no transaction by itself."""

    @abstractmethod
    def _begin(self, driver: Any, *, patient: bool, alone: bool) -> None: ...

    @abstractmethod
    def _open_saver(self) -> Any: ...

    @abstractmethod
    def _preparing(self) -> AbstractContextManager[object]:
        """Make all that must be there before the tables are."""

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Connection]:
        """For reading everything as it was at one moment, without holding up writers."""

    @abstractmethod
    def integrity(self) -> str:
        """The first fault found, or `ok`. It also proves that the database can be written."""

    @abstractmethod
    def scrub(self) -> None:
        """Clear the places in which deleted rows would linger, as far as a client can."""

    def _is_lost(self, driver: Any) -> bool:
        """Whether the connection has ended, so that a new one may succeed."""
        return False

    def _a_turn(self) -> AbstractContextManager[object]:
        """Bounds the connections that requests have open."""
        return nullcontext()

    def run(self, statement: Statement, **values: object) -> list[Any]:
        """The statement's rows. Within `write` it joins the transaction; alone, it does not wait for a lock."""
        sql = statement.sql(self._dialect)
        try:
            if within := getattr(self._open, "connection", None):
                return _rows(within.connection.driver_connection, sql, values)
            with self.turnstile, self._a_turn():
                while True:
                    driver, fresh = self._take()
                    try:
                        return _rows(driver, sql, values)
                    except self._errors:
                        if fresh or not self._is_lost(driver):
                            raise
                    finally:
                        kept = len(self._spare) < _MOST_SPARE and not (self._closed or self._is_lost(driver))
                        self._spare.append(driver) if kept else driver.close()
        except self._errors as error:
            raise self._failure(error) from error

    def _take(self) -> tuple[Any, bool]:
        try:
            return self._spare.pop(), False
        except IndexError:
            return self._connect(patient=False), True

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if connection := getattr(self._open, "connection", None):
            yield connection
            return
        with self.turnstile, self._translated(), self._engine.connect() as connection:
            try:
                yield connection
            finally:
                if self._closed:
                    connection.invalidate()

    @contextmanager
    def write(self, *, patient: bool = True, alone: bool = True) -> Iterator[Connection]:
        """One transaction, with the write lock held throughout. Impatient, it fails if the lock is taken.

        One that decides nothing by what it reads need not be `alone`, and on Postgres then takes no such lock.
        """
        nested = getattr(self._open, "connection", None)
        with self.read() as connection:
            if nested:
                yield connection
                return
            connection.begin()  # tells SQLAlchemy that there is something to commit; the driver is told below
            self._begin(connection.connection.driver_connection, patient=patient, alone=alone)
            self._open.connection = connection
            try:
                if check := fence.get():
                    check(connection)
                yield connection
                connection.commit()
            finally:
                self._open.connection = None

    def rows(self, query: Executable, values: Mapping[str, Any] | None = None) -> Sequence[Any]:
        with self.read() as connection:
            return connection.execute(query, values).all()

    def scalars(self, query: Select[Result]) -> list[Result]:
        return [row[0] for row in self.rows(query)]

    def scalar(self, query: Select[Result]) -> Result | None:
        with self.read() as connection:
            return connection.scalar(query)

    def execute(self, statement: Executable, values: Mapping[str, Any] | None = None) -> int:
        """One write. Returns how many rows it changed."""
        with self.write() as connection:
            return connection.execute(statement, values).rowcount

    def with_saver(self, use: Callable[[Any], Result]) -> Result:
        """Call LangGraph's checkpointer for this database. All that it does can be repeated."""
        with self.turnstile, self._saving, self._translated():
            try:
                if self._saver:
                    try:
                        return use(self._saver)
                    except self._errors:
                        if not self._is_lost(self._saver.conn):
                            raise
                self._saver = self._open_saver()
                return use(self._saver)
            finally:
                if self._closed:
                    self.disconnect()

    def close(self) -> None:
        """What is still under way, or comes later, keeps no connection open."""
        self._closed = True
        self.disconnect()

    def disconnect(self) -> None:
        """Close the connections that are not in use."""
        self._engine.dispose()
        while self._spare:
            self._spare.pop().close()
        with self._saving:
            if self._saver:
                self._saver.conn.close()
            self._saver = None

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError, self._errors) as error:
            raise self._failure(getattr(error, "orig", error)) from error

    def _failure(self, cause: BaseException) -> StoreError:
        # Postgres gives the values of the offending row on later lines.
        return StoreError(f"The store {self.name} failed: {str(cause).partition(chr(10))[0]}. {self.cure}")

    def _format(self) -> str | None:
        with self.read() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return connection.scalar(text("SELECT version_num FROM alembic_version")) or None

    def _migrate(self) -> None:
        from alembic import command, config  # slow to import, and seldom needed

        if (found := self._format()) and not (found.isdigit() and found <= FORMAT):
            raise StoreError(f"{self.name} was written by a newer skillgrove (format {found}). Upgrade to open it.")
        settings = config.Config()
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with self._translated(), self._preparing(), _migrating, self.write() as settings.attributes["connection"]:
            command.upgrade(settings, FORMAT)


_migrating = threading.Lock()  # Alembic keeps its context in a module


def _rows(driver: Any, sql: str, values: dict[str, object]) -> list[Any]:
    cursor = driver.execute(sql, values)
    return list(cursor) if cursor.description else []
