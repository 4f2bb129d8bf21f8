"""The job table. A worker holds a job by a lease, which lapses unless it is renewed."""

import builtins
import os
import socket
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, func, select, true

from skillgrove.domain.errors import ConflictError, LeaseLostError, NotFoundError
from skillgrove.domain.records import Job, JobStatus
from skillgrove.store.database import Database, upsert
from skillgrove.store.tables import jobs

_OPEN = jobs.c.status.in_(["queued", "running"])
_ENQUEUE = upsert(jobs).on_conflict_do_nothing().returning(jobs.c.id)


class Jobs:
    SPENT = (jobs.c.status == "done") & jobs.c.kind.in_(["learn", "curate"])  # their checkpoints are of no more use

    def __init__(self, database: Database) -> None:
        self._db = database

    def enqueue(self, job_id: str, kind: str, subject_id: str, priority: int = 0) -> bool:
        """A job with this id is made once, however often it is asked for. Returns whether it is new."""
        now = time.time()
        row = {"id": job_id, "kind": kind, "subject_id": subject_id, "created_at": now, "due_at": now}
        with self._db.write() as sql:
            return bool(
                sql.execute(
                    _ENQUEUE, {**row, "status": "queued", "attempts": 0, "priority": priority, "hand_at": 0}
                ).first()
            )

    def claim(self, kind: str, seconds: float, job_id: str | None = None) -> Job | None:
        """Take a job that is due, or whose worker has gone silent. A named job is taken ahead of its time."""
        due = jobs.c.due_at <= time.time()
        lapsed, queued = (jobs.c.status == "running") & due, (jobs.c.status == "queued") & (true() if job_id else due)
        first = select(jobs.c.id).where(jobs.c.id == job_id if job_id else true(), jobs.c.kind == kind)
        first = first.order_by(jobs.c.priority, jobs.c.created_at).limit(1)
        query = next((query for query in map(first.where, (lapsed, queued)) if self._db.scalar(query)), None)
        if query is None:
            return None
        lease = f"{_machine()} {os.getpid()} {uuid.uuid4().hex}"
        claimed = jobs.update().where(jobs.c.id == query.scalar_subquery())
        claimed = claimed.values(
            status="running", lease=lease, due_at=time.time() + seconds, attempts=jobs.c.attempts + 1
        )
        with self._db.write() as sql:
            row = sql.execute(claimed.returning(jobs)).first()
        return Job(**row._mapping) if row else None

    def check_lease(self, job: Job, sql: Connection) -> None:
        if not sql.scalar(select(jobs.c.id).where(_held(job))):
            raise LeaseLostError(f"The job {job.id} was cancelled, or has passed to another worker.")

    def renew(self, job: Job, seconds: float) -> bool:
        return self._set(_held(job), due_at=time.time() + seconds)

    def end(self, job: Job, status: JobStatus, error: str | None = None, *, wait: float = 0) -> bool:
        return self._set(_held(job), status=status, error=error, lease=None, due_at=time.time() + wait)

    def release(self, job: Job) -> None:
        """Hand a job back, without counting the attempt."""
        self._set(_held(job), status="queued", lease=None, due_at=time.time(), attempts=job.attempts - 1)

    def reclaim_from_the_dead(self) -> None:
        """End at once the leases of this machine's processes that are gone."""
        for job in self.list("running"):
            machine, pid, _ = str(job.lease).rsplit(" ", 2)
            if machine == _machine() and job.due_at > time.time() and not _is_alive(int(pid)):
                self._set(_held(job), due_at=time.time())

    def reopen(self, job_id: str) -> None:
        """Queue a job again, however it ended."""
        self._set((jobs.c.id == job_id) & ~_OPEN, status="queued", attempts=0, due_at=time.time(), hand_at=0)

    def retry(self, job_id: str) -> Job:
        ended = (jobs.c.id == job_id) & jobs.c.status.in_(["failed", "cancelled"])
        if not self._set(ended, status="queued", attempts=0, due_at=time.time(), hand_at=0):
            raise ConflictError(f"The job is {self.get(job_id).status}. Only a failed or cancelled one can be retried.")
        return self.get(job_id)

    def cancel(self, job_id: str) -> Job:
        if not self._set((jobs.c.id == job_id) & _OPEN, status="cancelled", lease=None):
            raise ConflictError(f"The job is {self.get(job_id).status} already.")
        return self.get(job_id)

    def outbox(self, limit: int) -> builtins.list[tuple[Job, float]]:
        """The jobs that no worker holds, and that Temporal is due to be offered, each with its mark."""
        now = time.time()
        free = (jobs.c.status == "queued") | (jobs.c.due_at <= now)
        with self._db.read() as sql:
            rows = sql.execute(select(jobs).where(_OPEN, jobs.c.hand_at <= now, free).limit(limit))
            return [(Job(**row._mapping), row.hand_at) for row in rows]

    def handed(self, marks: Sequence[tuple[str, float]], seconds: float) -> None:
        """If still open after so many seconds, each is offered again, in case Temporal has lost it."""
        for mark in {mark for _, mark in marks}:
            ids = [job_id for job_id, own in marks if own == mark]
            self._set(jobs.c.id.in_(ids) & (jobs.c.hand_at == mark), hand_at=time.time() + seconds)

    def take_cancellations(self) -> builtins.list[str]:
        """The cancelled jobs that Temporal has, and has not been told of."""
        untold = (jobs.c.status == "cancelled") & (jobs.c.hand_at > 0)
        ids = self._db.scalars(select(jobs.c.id).where(untold).limit(100))
        if ids:
            self._set(untold & jobs.c.id.in_(ids), hand_at=0)
        return ids

    def cancel_if_handed(self, job_id: str) -> None:
        """For a cancellation that was made in Temporal. A job that has been queued again since is left alone."""
        self._set((jobs.c.id == job_id) & _OPEN & (jobs.c.hand_at > 0), status="cancelled", lease=None, hand_at=0)

    def get(self, job_id: str) -> Job:
        with self._db.read() as sql:
            if not (row := sql.execute(select(jobs).where(jobs.c.id == job_id)).first()):
                raise NotFoundError(f"There is no job {job_id!r}. `skillgrove jobs list` shows them.")
        return Job(**row._mapping)

    def list(self, status: JobStatus | None = None, limit: int | None = None) -> list[Job]:
        query = select(jobs).order_by(jobs.c.created_at.desc()).limit(limit)
        return [Job(**row._mapping) for row in self._db.rows(query.where(jobs.c.status == status) if status else query)]

    def any_open(self, *kinds: str, queued_only: bool = False) -> bool:
        which = jobs.c.status == "queued" if queued_only else _OPEN
        return bool(self._db.scalar(select(jobs.c.id).where(which, jobs.c.kind.in_(kinds)).limit(1)))

    def counts(self) -> Counter[str]:
        return Counter(dict(self._db.rows(select(jobs.c.status, func.count()).group_by(jobs.c.status))))

    def _set(self, condition: ColumnElement[bool], **values: object) -> bool:
        return bool(self._db.execute(jobs.update().where(condition).values(values)))


def _held(job: Job) -> ColumnElement[bool]:
    return (jobs.c.id == job.id) & (jobs.c.lease == job.lease)


def _machine() -> str:
    """Containers can share a host name and not their process ids."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()}/{namespace.stat().st_ino if namespace.exists() else ''}"


def _is_alive(pid: int) -> bool:
    if os.name != "posix":  # elsewhere signal 0 is no probe, so the lease runs its time
        return True
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
