"""Runs of evolve and build: what each has worked out so far, and its report."""

import builtins
import json
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

from sqlalchemy import bindparam, select

from skillgrove.domain.errors import NotFoundError
from skillgrove.domain.records import Run
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import BundledFile
from skillgrove.store.database import Database, Statement, upsert
from skillgrove.store.tables import results, runs

_BUNDLE = "bundle/"
_new = upsert(results).values({column.name: bindparam(column.name) for column in results.c})
_KEEP = Statement(_new.on_conflict_do_update(index_elements=["run_id", "key"], set_={"value": _new.excluded.value}))


class Runs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, run_id: str, kind: str, subject: str, scope: Scope, thread_id: str) -> None:
        row = {"id": run_id, "kind": kind, "subject": subject, "thread_id": thread_id, "created_at": time.time()}
        self._db.execute(upsert(runs).on_conflict_do_nothing(), {**row, "scope": scope.key})

    def keep(self, run_id: str, key: str, value: Any) -> None:
        with self._db.write():
            self._db.run(_KEEP, run_id=run_id, key=key, value=json.dumps(value, default=str))

    def kept(self, run_id: str) -> dict[str, Any]:
        with self._db.read() as sql:
            rows = sql.execute(
                select(results.c.key, results.c.value).where(
                    results.c.run_id == run_id, ~results.c.key.startswith(_BUNDLE)
                )
            )
            return {key: json.loads(value) for key, value in rows}

    def value(self, run_id: str, key: str) -> Any:
        return json.loads(
            self._db.scalar(select(results.c.value).where(results.c.run_id == run_id, results.c.key == key)) or "null"
        )

    def keep_bundle(self, run_id: str, proposal_id: str, files: Mapping[str, BundledFile]) -> None:
        """A proposal's files, which are too large for a graph's state."""
        encoded = {path: [b64encode(file.data).decode(), file.executable] for path, file in files.items()}
        self.keep(run_id, f"{_BUNDLE}{proposal_id}", encoded)

    def bundle(self, run_id: str, proposal_id: str) -> dict[str, BundledFile]:
        encoded = self.value(run_id, f"{_BUNDLE}{proposal_id}")
        return {path: BundledFile(b64decode(data), executable) for path, (data, executable) in encoded.items()}

    def report(self, run_id: str, report: Mapping[str, Any], outcome: str) -> None:
        self._db.execute(runs.update().where(runs.c.id == run_id).values(report=json.dumps(report), outcome=outcome))

    def end(self, run_id: str) -> None:
        self._db.execute(runs.update().where(runs.c.id == run_id).values(ended_at=time.time()))

    def find(self, run_id: str) -> Run | None:
        return next(iter(self._where(runs.c.id == run_id)), None)

    def get(self, id_or_prefix: str) -> Run:
        found = self._where(runs.c.id.between(id_or_prefix, f"{id_or_prefix}g"), limit=2)
        if len(found) != 1:
            raise NotFoundError(f"There is no run {id_or_prefix!r}. `skillgrove runs list` shows them.")
        return found[0]

    def list(self, kind: str | None, limit: int | None) -> list[Run]:
        return self._where(*([runs.c.kind == kind] if kind else []), limit=limit)

    def saved_report(self, run_id: str) -> Any:
        return json.loads(self._db.scalar(select(runs.c.report).where(runs.c.id == run_id)) or "null")

    def _where(self, *conditions: Any, limit: int | None = None) -> builtins.list[Run]:
        query = select(*(column for column in runs.c if column.name != "report")).where(*conditions)
        return [Run(**row._mapping) for row in self._db.rows(query.order_by(runs.c.created_at.desc()).limit(limit))]
