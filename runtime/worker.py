"""The embedded worker: threads that claim jobs and run them to their end."""

import contextvars
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from skillgrove.domain.errors import (
    InputError,
    LeaseLostError,
    SettingsError,
    SkillgroveError,
    StoreError,
    TokenCapError,
)
from skillgrove.domain.forks import ForkAware
from skillgrove.domain.records import Job
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.services import Services
from skillgrove.store.database import fence

_WITH_A_MODEL = ("learn", "evolve")
_IDLE_SECONDS, _LONGEST_WAIT = 1.0, 300
_CRASHES = 20  # short-lived scripts get killed often, but a job that kills its process must stop at last

log = logging.getLogger(__name__)


class Worker(ForkAware):
    """`run_job` does one job, and may be called again for it at any point."""

    def __init__(self, services: Services, run_job: Callable[[Job], dict[str, Any]]) -> None:
        self._services, self._run_job, self._stopped = services, run_job, False
        super().__init__()

    def start_afresh(self) -> None:
        self._held: dict[str, Job] = {}
        self._woken, self._starting = threading.Event(), threading.Lock()

    def wake(self, threads: int = 0) -> None:
        """There may be work. Where Temporal hands it out, none is taken here."""
        settings = self._services.settings
        threads = 0 if self._stopped or settings.temporal else threads or settings.workers
        if threads and self._starting.acquire(blocking=False):
            for _ in range(threads):
                threading.Thread(target=self._loop, name="skillgrove-worker", daemon=True).start()
        self._woken.set()

    def wait(self, timeout: float | None) -> bool:
        """Whether the queue emptied. Work that no model or no tokens are left for is not waited on."""
        services, began = self._services, time.monotonic()
        deadline = began + (float("inf") if timeout is None else timeout)

        def able() -> bool:
            return not services.over_cap() if services.settings.temporal else self._can_pay()

        while services.store.jobs.any_open("curate", *_WITH_A_MODEL) or self._held:
            if not (self._held or services.store.jobs.any_open("curate") or able()) or time.monotonic() > deadline:
                return False
            if services.settings.temporal or (services.settings.workers and not self._stopped):
                self.wake()
            elif self._work_once():
                continue
            time.sleep(min(0.005 + (time.monotonic() - began) / 20, 0.25))
        return True

    def stop(self) -> None:
        """Hand back the jobs under way, without waiting for them. Their checkpoints keep what is done."""
        self._stopped = True
        self._woken.set()
        for job in list(self._held.values()):
            with suppress(StoreError):
                self._services.store.jobs.release(job)

    def _loop(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                if self._work_once():
                    continue
            except Exception as error:
                if not self._stopped:
                    warn_once(f"The worker cannot take jobs: {error}", error)
            self._woken.wait(min(_IDLE_SECONDS, max(self._services.settings.retry_seconds, 0.01)))

    def _work_once(self) -> bool:
        jobs, seconds = self._services.store.jobs, self._services.settings.lease_seconds
        if not jobs.any_open("curate", *_WITH_A_MODEL):
            return False
        jobs.reclaim_from_the_dead()
        if not (job := jobs.claim("curate", seconds)) and jobs.any_open(*_WITH_A_MODEL) and self._can_pay():
            job = jobs.claim("learn", seconds) or jobs.claim("evolve", seconds)
        if job:
            with suppress(Exception):  # the job's row has the cause
                self.run(job)
        return job is not None

    def _can_pay(self) -> bool:
        """A missing key raises here, so that it leaves the jobs queued, and fails none."""
        return self._services.has_model and not self._services.over_cap() and bool(self._services.require_model())

    def run(self, job: Job) -> dict[str, Any]:
        """Run a claimed job, apart from the caller's own LangChain run, and write down how it ended."""
        jobs, settings = self._services.store.jobs, self._services.settings
        try:
            if job.attempts > settings.max_attempts + _CRASHES:
                raise SkillgroveError("Its process died each time that it ran. Retry it once the cause is mended.")
            with self._heartbeat(job):
                result = contextvars.Context().run(self._fenced, job)
                jobs.release(job) if result.get("unfinished") else self._finish(job)
        except BaseException as error:
            forgettable = job.kind == "learn" and isinstance(error, LeaseLostError)
            if forgettable and not self._services.store.traces.find(job.subject_id):
                self._services.store.threads.drop(job.thread_id)  # forgotten meanwhile, and checkpointed since
            exiting = self._stopped or not threading.main_thread().is_alive()
            if exiting or isinstance(error, LeaseLostError | TokenCapError) or not isinstance(error, Exception):
                jobs.release(job)
                raise
            cause = self._services.redact.text(str(error) if isinstance(error, SkillgroveError) else repr(error))
            lasting = isinstance(error, InputError | SettingsError) or not getattr(error, "retryable", True)
            outage = isinstance(error, StoreError)
            again = job.attempts < settings.max_attempts + _CRASHES * outage and not lasting
            wait = min(settings.retry_seconds * 3 ** (job.attempts - 1), max(_LONGEST_WAIT, settings.retry_seconds))
            jobs.end(job, "queued" if again else "failed", cause, wait=wait)
            message = f"The job {job.id} {'will be tried again' if again else 'has failed'}: {cause}"
            warn_once(message, error) if outage and again else log.warning(message)
            log.debug("Its traceback", exc_info=True)
            raise
        return result

    def _fenced(self, job: Job) -> dict[str, Any]:
        fence.set(partial(self._services.store.jobs.check_lease, job))
        if job.kind == "curate":
            self._services.store.threads.note(job.thread_id, job.id)
        return self._run_job(job)

    def _finish(self, job: Job) -> None:
        """All that a learn or curate job made is in the tables, so its checkpoints and kept replies can go."""
        store = self._services.store
        with store.database.write():
            if ended := store.jobs.end(job, "done") and job.kind in ("learn", "curate"):
                store.spend.drop_replies(job.subject_id)
        if ended:
            store.threads.drop(job.thread_id)

    @contextmanager
    def _heartbeat(self, job: Job) -> Iterator[None]:
        done, seconds = threading.Event(), self._services.settings.lease_seconds

        def beat() -> None:
            while not done.wait(seconds / 3):
                with suppress(StoreError):
                    self._services.store.jobs.renew(job, seconds)

        self._held[job.id] = job
        threading.Thread(target=beat, name="skillgrove-heartbeat", daemon=True).start()
        try:
            yield
        finally:
            done.set()
            self._held.pop(job.id, None)
