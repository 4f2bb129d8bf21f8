"""`grove.tasks`: the queue of builds."""

import builtins
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from skillgrove.dispatcher import Dispatcher, RunBuild
from skillgrove.domain.build.order import Order
from skillgrove.domain.build.report import BuildReport, QueuedTask
from skillgrove.domain.build.task import PRIORITIES, ROLES, refuse_cycles
from skillgrove.domain.errors import ConflictError, InputError, NotFoundError, StoreError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.scope import Scope
from skillgrove.nodes.services import Services
from skillgrove.runs import Progress, build_report, teller
from skillgrove.store.tasks import TaskRow

_FINISHED = ("packaged", "completed")


class Tasks:
    """Only `work`, `resume` and `Grove.build` run tasks. An application's background worker never does."""

    def __init__(self, services: Services, run_build: RunBuild) -> None:
        self._services, self._dispatcher = services, Dispatcher(services, run_build, self.release)

    def add(
        self,
        what: Any,
        *,
        workspace: str | PathLike[str],
        user_id: str | None = None,
        app: str | None = None,
        **options: Any,
    ) -> builtins.list[QueuedTask]:
        """Queue a goal, a `Task`, a task file or a folder of them: all, or if one is wrong, none.

        A task that is in the queue already is not added again. `options` are those of `Grove.build`.
        """
        orders, models = self._orders(what, workspace, Scope(user_id=user_id, app=app), options)
        return [self.get(task_id) for task_id in self._add(orders, models, again=False)]

    def _orders(
        self, what: Any, workspace: object, scope: Scope, given: Mapping[str, Any]
    ) -> tuple[builtins.list[Order], dict[str, Any]]:
        from skillgrove.nodes.build.orders import read_orders

        models = {role: model for role in ROLES if hasattr(model := given.get(role), "bind_tools")}
        return read_orders(self._services, what, workspace, scope, {**given, **dict.fromkeys(models)}), models

    def _add(self, orders: Sequence[Order], models: Mapping[str, Any], *, again: bool) -> builtins.list[str]:
        """`again`: a named task that has been built is built anew."""
        store, names = self._services.store, [order.task.id for order in orders if order.task.id]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"Two tasks have the id {twice!r}. Rename one.")
        refuse_cycles({order.task.id: order.task.depends_on for order in orders if order.task.id})
        with store.database.write():
            digests = [derive_id(order.model_dump()) for order in orders]
            twins = [
                self._twin(digest, built_too=bool(order.task.id) and not again)
                for digest, order in zip(digests, orders, strict=True)
            ]
            ids = [twin or derive_id(uuid.uuid4()) for twin in twins]
            named = {order.task.id: task_id for order, task_id in zip(orders, ids, strict=True)}
            for order, task_id, digest, twin in zip(orders, ids, digests, twins, strict=True):
                if not twin:
                    needs = [named.get(name) or self._dependency(name, order) for name in order.task.depends_on]
                    Path(order.workspace).mkdir(exist_ok=True)
                    store.tasks.add(task_id, order, digest, needs)
                if models:
                    self._services.live[task_id] = dict(models)
            self.release()
        return ids

    def _twin(self, digest: str, *, built_too: bool) -> str | None:
        row = self._services.store.tasks.twin(digest)
        over = ("failed", "cancelled", "blocked", *(() if built_too else _FINISHED))
        # One that an error stopped goes on from its checkpoint.
        if row and row.job_status == "failed":
            return self._services.store.jobs.retry(row.id).id
        return row.id if row and self._standing(row)[0] not in over else None

    def _dependency(self, name: str, order: Order) -> str:
        if not (row := self._services.store.tasks.find(name)):
            raise InputError(
                f"{order.task.id or order.task.goal[:60]!r} depends on {name!r}, which is no task. Add that too."
            )
        return row.id

    def _standing(self, row: TaskRow, known: dict[str, str] | None = None) -> tuple[str, str]:
        """Its status, and what there is to say of it. `known` keeps the statuses of the tasks that it leads to."""
        if row.job_status == "done":
            report = build_report(self._services, row.id)
            return report.status, report.reason + (f" It is in {report.patch}." if report.patch else "")
        if row.job_status == "running" and self._services.store.jobs.get(row.id).due_at <= time.time():
            return "queued", "Its process has stopped. A worker, or the same build again, goes on from there."
        if row.job_status:
            return row.job_status, row.error or ""
        known, unmet = {} if known is None else known, self._unmet(row)
        for need in unmet:
            if need.id not in known:
                known[need.id] = self._standing(need, known)[0]
            if known[need.id] in ("failed", "cancelled", "blocked"):
                return "blocked", f"{need.name or need.id} is {known[need.id]}."
            if known[need.id] in _FINISHED:
                return "blocked", f"{need.name or need.id} was left as a patch. Apply it, and then resume this task."
        return "waiting", f"For {', '.join(need.name or need.id for need in unmet)}."

    def _unmet(self, row: TaskRow) -> builtins.list[TaskRow]:
        needed = filter(None, map(self._services.store.tasks.find, row.needs))
        return [n for n in needed if n.outcome != "completed" or not build_report(self._services, n.id).delivered]

    def release(self) -> None:
        """Give a job to each task whose dependencies are met."""
        for row in self._services.store.tasks.without_a_job():
            if not self._unmet(row):
                self._enqueue(row)

    def _enqueue(self, row: TaskRow) -> None:
        self._services.store.jobs.enqueue(row.id, "build", row.id, PRIORITIES.index(row.order.task.priority))

    def get(self, id: str) -> QueuedTask:
        """By its id, the start of that, or the id that its file gave it."""
        return self._shown(self._services.store.tasks.get(id), {})

    def list(self, *, limit: int | None = 100) -> builtins.list[QueuedTask]:
        """The latest first."""
        known: dict[str, str] = {}
        with suppress(StoreError):  # or a task whose process was killed would show as running
            self._services.store.jobs.reclaim_from_the_dead()
        return [self._shown(row, known) for row in self._services.store.tasks.list(limit)[::-1]][::-1]

    def _shown(self, row: TaskRow, known: dict[str, str]) -> QueuedTask:
        task, (status, detail) = row.order.task, self._standing(row, known)
        own = task.model_dump(include={"goal", "priority", "depends_on"})
        fields = {"id": row.id, "name": row.name, "workspace": row.order.workspace, "created_at": row.created_at}
        return QueuedTask.model_validate(
            {**own, **fields, "status": status, "detail": detail, "has_report": row.job_status == "done"}
        )

    def report(self, id: str) -> BuildReport:
        row = self._services.store.tasks.get(id)
        if row.job_status != "done":
            raise NotFoundError(f"The task {id} has no report yet. It is {' '.join(self._standing(row)).strip()}")
        return build_report(self._services, row.id)

    def cancel(self, id: str) -> QueuedTask:
        """Stop a task. Its running command is killed, and nothing reaches the workspace."""
        store = self._services.store
        with store.database.write():
            row = store.tasks.get(id)
            if (status := self._standing(row)[0]) in ("failed", "cancelled", *_FINISHED):
                raise ConflictError(f"The task {id} is {status} already.")
            self._enqueue(row)
            store.jobs.reopen(row.id)
            store.jobs.cancel(row.id)
        return self.get(row.id)

    def resume(
        self, id: str, answer: str | None = None, *, wait: bool = True, progress: Progress = True
    ) -> BuildReport | None:
        """Go on with a task that asked a question, was stopped by an error, was cancelled or is blocked.

        With `wait`, it is run here and its report is returned. Without, it is left for a worker.
        """
        store = self._services.store
        with store.database.write():
            row = store.tasks.get(id)
            status, detail = self._standing(row)
            if status == "needs_human" and not (answer or "").strip():
                raise InputError(f"The task {id} needs an answer to: {detail}")
            if row.job_status == "done" and status != "needs_human":
                raise ConflictError(f"The task {id} has ended as {status}. Add it again to start afresh.")
            if status == "waiting":
                raise ConflictError(f"The task {id} is waiting. {detail}")
            store.tasks.set_answer(
                row.id, answer and self._services.redact.text(answer) if row.outcome == "needs_human" else None
            )
            self._enqueue(row)
            store.jobs.reopen(row.id)
        if not wait:
            return None
        self._dispatcher.run(row.id, teller(progress))
        return self.report(row.id)

    def build(
        self, what: Any, workspace: object, scope: Scope, given: Mapping[str, Any], progress: Progress
    ) -> BuildReport:
        """What `Grove.build` does."""
        from skillgrove.nodes.build.orders import refuse_unworkable

        orders, models = self._orders(what, workspace, scope, given)
        if len(orders) > 1:
            raise InputError(f"That is {len(orders)} tasks. Queue them with `tasks add`, and start a worker.")
        refuse_unworkable(self._services, orders[0], models)
        with self._services.store.database.write():  # so that no worker takes it first
            [task_id] = self._add(orders, models, again=True)
            if (task := self.get(task_id)).status in ("waiting", "blocked"):
                raise ConflictError(f"The task is {task.status}. {task.detail} Queue it with `tasks add`.")
            job = self._dispatcher.claim(task_id)
        self._dispatcher.run(task_id, teller(progress), job)
        return self.report(task_id)

    def work(self, *, once: bool = False, parallel: int = 1, forever: bool = False, progress: Progress = True) -> None:
        """Run queued tasks, the most urgent first, until none is left. `once`: one subtask of one task, and no more."""
        self._dispatcher.work(teller(progress), once=once, parallel=parallel, forever=forever)
