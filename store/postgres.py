"""The store and the graphs' checkpoints in a schema of a Postgres database."""

import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row
from psycopg.types.json import set_json_dumps
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Connection, create_engine
from sqlalchemy.dialects.postgresql import psycopg as dialect

from skillgrove.domain.errors import SettingsError
from skillgrove.domain.pause import Pause
from skillgrove.store.database import PATIENCE_MS, Database

SCHEMA = "skillgrove"

_WRITING, _PREPARING = 0x736B696C6C01, 0x736B696C6C02  # advisory locks
# So that a host that has gone is noticed in seconds. The URL may set its own.
_DEFAULTS = {"connect_timeout": 2, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 5_000}
_MOST_REQUESTS, _REQUEST_MS = 8, 1_000
_LEAST_IDLE_SECONDS = 5
_ESCAPED_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


class _Text(StrDumperUnknown):
    """Postgres cannot store NUL."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


class Postgres(Database):
    """The server ends a transaction that has stood idle for `idle_seconds`, so a frozen process holds no lock."""

    cure = "Check that the server is up, and the URL's host, database, user and password."
    _dialect = dialect.dialect(paramstyle="pyformat")  # type: ignore[no-untyped-call]
    _errors = psycopg.Error

    def __init__(self, url: str, name: str, idle_seconds: float) -> None:
        self.name, self._idle_ms = name, round(max(idle_seconds, _LEAST_IDLE_SECONDS) * 1000)
        try:
            self._options: dict[str, Any] = {"application_name": "skillgrove", **_DEFAULTS, **conninfo_to_dict(url)}
        except psycopg.Error:  # its message would repeat the URL
            raise SettingsError(f"The database URL {name} cannot be read. Percent-encode its password.") from None
        self._requests = threading.BoundedSemaphore(_MOST_REQUESTS)
        self._pause = Pause()
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: self._connect(),
            isolation_level="AUTOCOMMIT",
            pool_size=2,
            max_overflow=14,
            pool_timeout=PATIENCE_MS / 1000,
            pool_pre_ping=True,
            hide_parameters=True,
            use_native_hstore=False,
        )
        super().__init__()

    def _connect(self, *, patient: bool = True) -> psycopg.Connection[Any]:
        if cause := self._pause.cause:
            raise psycopg.OperationalError(cause)
        began = time.monotonic()
        try:
            connection = psycopg.connect(autocommit=True, **self._options)
        except psycopg.OperationalError as error:
            self._pause.after(str(error), time.monotonic() - began)
            raise
        connection.adapters.register_dumper(str, _Text)
        connection.execute(
            f"SET search_path TO {SCHEMA}; SET lock_timeout TO {PATIENCE_MS if patient else _REQUEST_MS}; "
            f"SET idle_in_transaction_session_timeout TO {self._idle_ms}"
        )
        return connection

    def _begin(self, driver: Any, *, patient: bool, alone: bool) -> None:
        limit = "" if patient else f"; SET LOCAL lock_timeout TO {_REQUEST_MS}"
        lock = f"; SELECT pg_advisory_xact_lock({_WRITING})" if alone else ""
        driver.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED{limit}{lock}", prepare=False)

    def _is_lost(self, driver: Any) -> bool:
        return bool(driver.closed)

    def _a_turn(self) -> threading.BoundedSemaphore:
        return self._requests

    def _open_saver(self) -> Any:
        from langgraph.checkpoint.postgres import PostgresSaver

        connection = self._connect()
        connection.row_factory = dict_row
        set_json_dumps(lambda data: _ESCAPED_NUL.sub(r"\1\\ufffd", json.dumps(data)), connection)
        saver = PostgresSaver(connection)
        # It builds its indexes concurrently, which would wait for ever on a session that is blocked on the lock.
        while not connection.execute("SELECT pg_try_advisory_lock(%s) AS got", [_PREPARING]).fetchall()[0]["got"]:
            time.sleep(0.05)
        try:
            if not connection.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", [SCHEMA]).fetchall():
                connection.execute(f"CREATE SCHEMA {SCHEMA}")
            saver.setup()
            connection.execute("SELECT pg_advisory_unlock(%s)", [_PREPARING])
        except psycopg.Error:
            connection.close()
            raise
        return saver

    @contextmanager
    def _preparing(self) -> Iterator[None]:
        self.with_saver(id)
        yield

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.read() as connection:
            connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout TO 0")
            yield connection

    def integrity(self) -> str:
        with self.write() as connection:
            connection.exec_driver_sql("UPDATE library SET version = version")
        return "ok"

    def scrub(self) -> None:
        """Dead rows and the write-ahead log are the server's to clear."""
