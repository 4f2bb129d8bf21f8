"""The job table as an outbox: hand its jobs, and their cancellations, to Temporal."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleSpec,
    ScheduleUpdate,
)
from temporalio.common import Priority
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from skillgrove.adapters.temporal.workflows import CurateWorkflow, JobWorkflow, Ticket
from skillgrove.domain.records import Job
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.services import Services

_PAUSE = 0.25
_BATCH = 100
_CHECK_SECONDS = 300
_RPC_TIMEOUT = timedelta(seconds=10)


class Relay:
    """Any number can run at once: a job's workflow has the job's id, so Temporal starts it once."""

    def __init__(self, services: Services, client: Client, queue: str, release: Callable[[], None]) -> None:
        self._services, self._client, self._queue, self._release = services, client, queue, release

    async def run(self) -> None:
        scheduled = False
        while True:
            try:
                if not scheduled:
                    await self._schedule_the_curator()
                    scheduled = True
                if await self._hand_over() >= _BATCH:
                    continue
            except RPCError as error:
                warn_once(f"Temporal cannot be reached, so jobs wait in the store ({error.status.name}).")
            except Exception as error:
                warn_once(f"Jobs cannot be handed to Temporal: {error}", error)
            await asyncio.sleep(_PAUSE)

    async def _hand_over(self) -> int:
        jobs = self._services.store.jobs
        await asyncio.to_thread(self._release)
        for job_id in await asyncio.to_thread(jobs.take_cancellations):
            with suppress(RPCError):  # it has ended, or will when its activity finds the job cancelled
                await self._client.get_workflow_handle(f"{self._queue}-{job_id}").cancel(rpc_timeout=_RPC_TIMEOUT)
        due = await asyncio.to_thread(jobs.outbox, _BATCH)
        started = await asyncio.gather(*(self._start(job) for job, _ in due))
        # A job that was queued again while its old workflow is still ending stays in the outbox.
        handed = [(job.id, mark) for (job, mark), new in zip(due, started, strict=True) if new or mark]
        await asyncio.to_thread(jobs.handed, handed, _CHECK_SECONDS)
        return len(handed)

    async def _start(self, job: Job) -> bool:
        settings = self._services.settings
        queue = f"{self._queue}-builds" if job.kind == "build" else self._queue
        with suppress(WorkflowAlreadyStartedError):
            await self._client.start_workflow(
                JobWorkflow.run,
                Ticket(job.id, queue, settings.lease_seconds, settings.retry_seconds),
                id=f"{self._queue}-{job.id}",
                task_queue=self._queue,
                priority=Priority(priority_key=job.priority + 1),
                static_summary=job.kind,
                rpc_timeout=_RPC_TIMEOUT,
            )
            return True
        return False

    async def _schedule_the_curator(self) -> None:
        name, seconds = f"{self._queue}-curate", self._services.settings.curate_seconds
        handle = self._client.get_schedule_handle(name)
        if not seconds:
            try:
                return await handle.delete()
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
                return None
        action = ScheduleActionStartWorkflow(CurateWorkflow.run, id=name, task_queue=self._queue)
        spec = ScheduleSpec(intervals=[ScheduleIntervalSpec(timedelta(seconds=max(round(seconds), 1)))])
        try:
            await self._client.create_schedule(name, Schedule(action, spec))
        except ScheduleAlreadyRunningError:  # an operator may have paused it
            await handle.update(
                lambda now: ScheduleUpdate(Schedule(action, spec, state=now.description.schedule.state))
            )
        return None
