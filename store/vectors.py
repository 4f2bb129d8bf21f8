"""`home/vectors.db`: each description's vector, so that no process pays for it again. It can be deleted."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from skillgrove.domain.errors import StoreError
from skillgrove.domain.forks import Turnstile
from skillgrove.domain.ids import derive_id
from skillgrove.store.revisions import Head

_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key TEXT, model TEXT, data BLOB, PRIMARY KEY (key, model))"
_OWN = ""  # the key of the row by which a model is known again


def purpose(head: Head) -> str:
    """What is embedded of a skill."""
    return f"{head.name.replace('-', ' ')}. {head.description}"


def key_of(head: Head) -> str:
    return derive_id(head.id, purpose(head))


class Vectors:
    def __init__(self, path: Path, turnstile: Turnstile) -> None:
        self.path, self._turnstile = path, turnstile

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.touch(0o600)
            with self._turnstile, closing(sqlite3.connect(self.path, timeout=30)) as sql, sql:
                sql.execute("PRAGMA secure_delete=ON")
                sql.execute(_TABLE)
                yield sql
        except (OSError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # it is damaged, and will be made anew
                self.path.unlink(missing_ok=True)
            raise StoreError(f"{self.path} cannot be used: {error}.") from error

    def models(self) -> dict[str, bytes]:
        with self._open() as sql:
            return dict(sql.execute("SELECT model, data FROM vectors WHERE key = ?", [_OWN]))

    def add_model(self, model: str, mark: bytes) -> None:
        self.put(model, {_OWN: mark})

    def get(self, model: str, keys: Sequence[str]) -> dict[str, bytes]:
        query = f"SELECT key, data FROM vectors WHERE model = ? AND key IN ({','.join('?' * len(keys))})"
        with self._open() as sql:
            return dict(sql.execute(query, [model, *keys]))

    def put(self, model: str, vectors: Mapping[str, bytes]) -> None:
        with self._open() as sql:
            sql.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", [(k, model, v) for k, v in vectors.items()])

    def keep_only(self, heads: Iterable[Head]) -> None:
        kept = {_OWN, *(key_of(head) for head in heads if head.active_id)}
        with self._open() as sql:
            gone = [row for row in sql.execute("SELECT DISTINCT key FROM vectors") if row[0] not in kept]
            sql.executemany("DELETE FROM vectors WHERE key = ?", gone)
