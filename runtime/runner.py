"""Run a job, or go on with a paused thread, through the graph that it belongs to."""

import contextvars
import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillgrove.domain.records import Job
from skillgrove.nodes.services import Services

if TYPE_CHECKING:
    from skillgrove.workflows import Workflows


class Runner:
    """The graphs are imported when one is first needed: managing skills needs none."""

    def __init__(self, services: Services, callbacks: Sequence[Any]) -> None:
        self._services, self._callbacks = services, callbacks

    @cached_property
    def graphs(self) -> "Workflows":
        from skillgrove.workflows import Workflows

        return Workflows(self._services, self._callbacks)

    def run(self, job: Job) -> dict[str, Any]:
        from skillgrove.evolver import evolve_unasked
        from skillgrove.learner import run_job

        if job.kind == "build":
            return self.build(job, tell=logging.getLogger("skillgrove.build").info, once=False)
        return evolve_unasked(self._services, self.graphs, job) if job.kind == "evolve" else run_job(self.graphs, job)

    def build(self, job: Job, *, tell: Callable[[str], None], once: bool) -> dict[str, Any]:
        from skillgrove.builder import run_build

        return run_build(self._services, self.graphs, job, tell, once=once)

    def resume_decided(self, revision_id: str) -> None:
        if self._services.store.threads.holding([revision_id]):
            contextvars.Context().run(self.graphs.resume_decided, revision_id)

    def close(self) -> None:
        vars(self).pop("graphs", None)
