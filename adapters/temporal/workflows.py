"""The two workflows. They carry ids and numbers, and never a trace, a skill or an error's text."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

_BRIEF = timedelta(minutes=2)
_LONGEST_JOB = timedelta(days=30)  # a job has its own budget, and a dead worker is found by its heartbeat
_LONGEST_WAIT = timedelta(minutes=5)


@dataclass
class Ticket:
    job_id: str
    queue: str
    lease_seconds: float
    retry_seconds: float


@workflow.defn(name="skillgrove-job")
class JobWorkflow:
    @workflow.run
    async def run(self, ticket: Ticket) -> str:
        """The activity says when an error is final, since a crash or a spent day's tokens is no failed attempt."""
        first_wait = min(timedelta(seconds=max(ticket.retry_seconds, 0.01)), _LONGEST_WAIT)
        try:
            status: str = await workflow.execute_activity(
                "run_job",
                ticket.job_id,
                task_queue=ticket.queue,
                start_to_close_timeout=_LONGEST_JOB,
                heartbeat_timeout=timedelta(seconds=ticket.lease_seconds),
                retry_policy=RetryPolicy(first_wait, backoff_coefficient=3, maximum_interval=_LONGEST_WAIT),
            )
        except (asyncio.CancelledError, ActivityError) as error:
            if is_cancelled_exception(error):
                await workflow.execute_activity("cancel_job", ticket.job_id, start_to_close_timeout=_BRIEF)
            raise
        return status


@workflow.defn(name="skillgrove-curate")
class CurateWorkflow:
    @workflow.run
    async def run(self) -> None:
        await workflow.execute_activity("queue_curate", workflow.info().workflow_id, start_to_close_timeout=_BRIEF)
