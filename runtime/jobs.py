"""`grove.jobs`: the background work."""

import builtins
from collections.abc import Callable

from skillgrove.domain.records import Job, JobStatus
from skillgrove.nodes.services import Services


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
