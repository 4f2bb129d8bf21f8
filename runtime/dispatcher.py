"""Claim build jobs and run them: one by its id, or all that are due."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from skillgrove.domain.records import Job
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.services import Services
from skillgrove.worker import Worker

RunBuild = Callable[..., dict[str, Any]]
Tell = Callable[[str], None]

_IDLE_SECONDS = 0.5


class Dispatcher:
    """`release` gives a job to each task that has become ready."""

    def __init__(self, services: Services, run_build: RunBuild, release: Callable[[], None]) -> None:
        self._services, self._run_build, self._release = services, run_build, release

    def claim(self, task_id: str | None = None) -> Job | None:
        self._services.store.jobs.reclaim_from_the_dead()
        return self._services.store.jobs.claim("build", self._services.settings.lease_seconds, task_id)

    def _do(self, job: Job, tell: Tell, *, once: bool = False) -> None:
        Worker(self._services, partial(self._run_build, tell=tell, once=once)).run(job)
        self._release()

    def run(self, task_id: str, tell: Tell, job: Job | None = None) -> None:
        """Should another worker have the task, this waits for it."""
        while not (job := job or self.claim(task_id)) and self._services.store.jobs.get(task_id).status == "running":
            time.sleep(_IDLE_SECONDS)
        if job:
            self._do(job, tell)

    def work(self, tell: Tell, *, once: bool, parallel: int, forever: bool) -> None:
        stop, busy = threading.Event(), set[str]()

        def take_one() -> bool:
            self._release()
            if not (job := self.claim()):
                return False
            busy.add(job.id)
            try:
                with suppress(Exception):  # the job's row has the cause, and it has been logged
                    self._do(job, lambda line: tell(f"{job.id[:8]} {line}"), once=once)
            finally:
                busy.discard(job.id)
            return True

        def loop() -> None:
            while not (stop.is_set() or self._services.closed.is_set()):
                try:
                    if take_one():
                        continue
                    if not (forever or busy or self._services.store.jobs.any_open("build", queued_only=True)):
                        return
                except Exception as error:
                    if not forever:
                        raise
                    warn_once(f"The worker cannot take tasks: {error}", error)
                stop.wait(_IDLE_SECONDS)

        if once:
            take_one()
            return
        others = [threading.Thread(target=loop, name="skillgrove-builder", daemon=True) for _ in range(parallel - 1)]
        try:
            for thread in others:
                thread.start()
            loop()
            for thread in others:
                thread.join()
        finally:
            stop.set()
