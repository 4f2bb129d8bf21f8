"""The queue of build tasks. A task's job has its id, and is made once its dependencies are met."""

import builtins
import time
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select

from skillgrove.domain.build.order import Order
from skillgrove.domain.errors import NotFoundError
from skillgrove.store.database import Database
from skillgrove.store.tables import jobs, runs, tasks

_JOINED = select(tasks, jobs.c.status, jobs.c.error, runs.c.outcome).select_from(
    tasks.outerjoin(jobs, jobs.c.id == tasks.c.id).outerjoin(runs, runs.c.id == tasks.c.id)
)


class TaskRow(NamedTuple):
    id: str
    name: str | None
    scope: str
    digest: str
    created_at: float
    needs: list[str]
    answer: str | None
    order: Order
    job_status: str | None
    error: str | None
    outcome: str | None


class Tasks:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, task_id: str, order: Order, digest: str, needs: list[str]) -> None:
        row = {"id": task_id, "name": order.task.id, "digest": digest, "created_at": time.time(), "needs": needs}
        self._db.execute(tasks.insert(), {**row, "scope": order.scope.key, "order": order.model_dump(mode="json")})

    def set_answer(self, task_id: str, answer: str | None) -> None:
        self._db.execute(tasks.update().where(tasks.c.id == task_id).values(answer=answer))

    def find(self, name_or_id: str) -> TaskRow | None:
        """By its id, by its name (the latest that has it), or by four or more characters that its id starts with."""
        named = self._where((tasks.c.id == name_or_id) | (tasks.c.name == name_or_id), limit=1)
        found = named or (self._where(tasks.c.id.between(name_or_id, f"{name_or_id}g")) if len(name_or_id) > 3 else [])
        return found[0] if len(found) == 1 else None

    def get(self, name_or_id: str) -> TaskRow:
        if not (row := self.find(name_or_id)):
            raise NotFoundError(f"There is no task {name_or_id!r}. `skillgrove tasks list` shows them.")
        return row

    def of_thread(self, thread_id: str | None) -> tuple[str, Order] | None:
        is_a_job = thread_id and thread_id.startswith("job-")
        rows = self._where(tasks.c.id == str(thread_id).removeprefix("job-")) if is_a_job else []
        return (rows[0].id, rows[0].order) if rows else None

    def twin(self, digest: str) -> TaskRow | None:
        return next(iter(self._where(tasks.c.digest == digest, limit=1)), None)

    def without_a_job(self) -> builtins.list[TaskRow]:
        return self._where(jobs.c.id.is_(None))[::-1]

    def list(self, limit: int | None) -> builtins.list[TaskRow]:
        return self._where(limit=limit)

    def _where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> builtins.list[TaskRow]:
        with self._db.read() as sql:
            rows: Any = sql.execute(_JOINED.where(*conditions).order_by(tasks.c.created_at.desc()).limit(limit))
            return [TaskRow(*row)._replace(order=Order.model_validate(row.order)) for row in rows]
