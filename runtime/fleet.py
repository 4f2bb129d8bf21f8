"""A worker among many: Temporal gives it jobs, and it runs them as the embedded worker would."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import UnsandboxedWorkflowRunner
from temporalio.worker import Worker as TemporalWorker

from skillgrove.adapters.temporal.client import connect, queue_of
from skillgrove.adapters.temporal.workflows import CurateWorkflow, JobWorkflow
from skillgrove.domain.errors import NotFoundError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.records import Job
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.services import Services
from skillgrove.relay import Relay

_CAP_SECONDS = 60


class Fleet:
    """`run` does a claimed job, and writes into its row how it ended. `release` queues the tasks that are ready."""

    def __init__(self, services: Services, run: Callable[[Job], object], release: Callable[[], None]) -> None:
        self._services, self._run, self._release = services, run, release

    def work(self, threads: int, *, drain: bool) -> None:
        """The event loop has a thread of its own: an interrupt inside it would hang Temporal's shutdown."""
        services, interrupted = self._services, threading.Event()

        def done() -> bool:
            if (stopped := services.closed.is_set() or interrupted.is_set()) or not drain:
                return stopped
            self._release()
            return not services.store.jobs.any_open(
                "curate", "build", *(() if services.over_cap() else ("learn", "evolve"))
            )

        with ThreadPoolExecutor(1, "skillgrove-fleet") as loop:
            try:
                loop.submit(asyncio.run, self._work(threads, done)).result()
            finally:
                interrupted.set()

    async def _work(self, threads: int, done: Callable[[], bool]) -> None:
        """Builds have a queue of their own, so that they never keep a review waiting."""
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(4))
        client = await connect(self._services.settings.temporal)
        queue = queue_of(self._services.store.revisions.library_id())
        limits = {
            "activities": [self.run_job, self.cancel_job, self.queue_curate],
            "max_concurrent_activities": threads,
        }
        workflows = {"workflows": [JobWorkflow, CurateWorkflow], "workflow_runner": UnsandboxedWorkflowRunner()}
        async with (
            TemporalWorker(client, task_queue=queue, max_cached_workflows=0, **workflows, **limits),  # type: ignore[arg-type]
            TemporalWorker(client, task_queue=f"{queue}-builds", **limits),  # type: ignore[arg-type]
        ):
            relay = asyncio.create_task(Relay(self._services, client, queue, self._release).run())
            try:
                while not await asyncio.to_thread(done):
                    await asyncio.sleep(0.1)
            finally:
                relay.cancel()

    @activity.defn
    async def run_job(self, job_id: str) -> str:
        """If Temporal gives up on this attempt, its thread goes on only for as long as it holds the job's lease."""
        ended: Future[str] = Future()
        ended.set_running_or_notify_cancel()

        def attempt() -> None:
            try:
                ended.set_result(self._attempt(job_id))
            except Exception as error:
                ended.set_exception(_without_its_text(error))

        threading.Thread(target=attempt, name="skillgrove-activity", daemon=True).start()
        waiting = asyncio.wrap_future(ended)
        try:
            while not (await asyncio.wait([waiting], timeout=self._services.settings.lease_seconds / 3))[0]:
                activity.heartbeat()
            return waiting.result()
        finally:
            waiting.cancel()

    def _attempt(self, job_id: str) -> str:
        services, jobs = self._services, self._services.store.jobs
        try:
            job = jobs.get(job_id)
            if job.status == "queued" and job.kind in ("learn", "evolve") and services.over_cap():
                raise ApplicationError("Today's tokens are spent.", next_retry_delay=timedelta(seconds=_CAP_SECONDS))
            jobs.reclaim_from_the_dead()
            if claimed := jobs.claim(job.kind, services.settings.lease_seconds, job_id):
                with suppress(Exception):  # the job's row has the cause
                    self._run(claimed)
            job = jobs.get(job_id)
        except NotFoundError:
            return "forgotten"
        if job.status == "running":
            wait = min(max(job.due_at - time.time(), 0.1), services.settings.lease_seconds)
            raise ApplicationError("Another worker holds the job.", next_retry_delay=timedelta(seconds=wait))
        if job.status in ("queued", "failed"):
            raise ApplicationError("`skillgrove jobs list` has the cause.", non_retryable=job.status == "failed")
        return job.status

    @activity.defn
    async def cancel_job(self, job_id: str) -> None:
        await _quietly(lambda: self._services.store.jobs.cancel_if_handed(job_id))

    @activity.defn
    async def queue_curate(self, tick: str) -> None:
        jobs = self._services.store.jobs
        await _quietly(lambda: jobs.any_open("curate") or jobs.enqueue(derive_id(tick), "curate", ""))


async def _quietly(call: Callable[[], object]) -> None:
    try:
        await asyncio.to_thread(call)
    except Exception as error:
        raise _without_its_text(error) from None


def _without_its_text(error: Exception) -> ApplicationError:
    """Temporal keeps what an activity raises, and an error can quote a trace."""
    if isinstance(error, ApplicationError):
        return error
    warn_once(f"The worker cannot take jobs: {error}", error)
    return ApplicationError(f"{type(error).__name__}. The worker's log has the cause.")
