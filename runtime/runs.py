"""`grove.runs`: the evolve, compare and build runs that there have been, and their reports."""

import builtins
import sys
from collections.abc import Callable

from skillgrove.domain.build.report import BuildReport
from skillgrove.domain.errors import NotFoundError
from skillgrove.domain.evolve.report import EvolveReport
from skillgrove.domain.records import Run
from skillgrove.domain.words import printable
from skillgrove.nodes.services import Services

Progress = bool | Callable[[str], None]


class Runs:
    def __init__(self, services: Services) -> None:
        self._services = services

    def list(self, kind: str | None = None, *, limit: int | None = 100) -> builtins.list[Run]:
        """The latest first."""
        return self._services.store.runs.list(kind, limit)

    def report(self, id: str) -> EvolveReport | BuildReport:
        """A run's report, by its id or the start of it."""
        run = self._services.store.runs.get(id)
        if not run.outcome:
            raise NotFoundError(f"The run {run.id} has not ended. Start it again in the same way, and it goes on.")
        return (build_report if run.kind == "build" else evolve_report)(self._services, run.id)


def evolve_report(services: Services, run_id: str) -> EvolveReport:
    """With its revision's status as it is now."""
    report = EvolveReport.model_validate(services.store.runs.saved_report(run_id))
    if revision := services.store.revisions.find(report.revision_id):
        report.status, report.waits_for = revision.status, revision.reasons if revision.number is None else []
    return report


def build_report(services: Services, run_id: str) -> BuildReport:
    """It is packaged once its skill has been active."""
    report = BuildReport.model_validate(services.store.runs.saved_report(run_id))
    if (revision := services.store.revisions.find(report.revision_id)) and revision.number:
        report.status = "packaged"
    elif revision:
        report.notes.append(f"Its skill, revision {revision.id}, is {revision.status}: {'; '.join(revision.reasons)}.")
    return report


def teller(progress: Progress) -> Callable[[str], None]:
    if callable(progress):
        return progress
    return lambda line: print(printable(line), file=sys.stderr, flush=True) if progress else None
