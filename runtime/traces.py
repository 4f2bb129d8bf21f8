"""`grove.traces` and `grove.jobs`: the runs that were recorded, and the work that they led to."""

import builtins
from collections.abc import Callable

from skillgrove.domain.records import Job, JobStatus
from skillgrove.domain.scope import Scope
from skillgrove.domain.trace import Trace
from skillgrove.nodes.services import Services


class Traces:
    def __init__(self, services: Services, flush: Callable[[], None]) -> None:
        self._services, self._flush = services, flush

    def list(
        self,
        *,
        user_id: str | None = None,
        app: str | None = None,
        thread_id: str | None = None,
        limit: int | None = 100,
    ) -> builtins.list[Trace]:
        """The latest first. Without a user or an app, everyone's."""
        self._flush()
        scope = Scope(user_id=user_id, app=app) if user_id or app else None
        return self._services.store.traces.list(scope, thread_id, limit)

    def get(self, id: str) -> Trace:
        self._flush()
        return self._services.store.traces.get(id)


class Jobs:
    def __init__(self, services: Services, wake: Callable[[], None]) -> None:
        self._services, self._wake = services, wake

    def list(self, status: JobStatus | None = None, *, limit: int | None = 100) -> builtins.list[Job]:
        """The latest first. A failed one has its cause in `error`."""
        return self._services.store.jobs.list(status, limit)

    def retry(self, id: str) -> Job:
        """Queue a failed or cancelled job again. It goes on from its last checkpoint."""
        job = self._services.store.jobs.retry(id)
        self._wake()
        return job

    def cancel(self, id: str) -> Job:
        """Stop a job. If it is running, it starts no further model call and writes nothing more."""
        return self._services.store.jobs.cancel(id)
