"""`grove.traces`: the runs that were recorded."""

import builtins
from collections.abc import Callable
from datetime import date, datetime, time
from os import PathLike
from pathlib import Path

from langchain_core.utils.iter import batch_iterate

from skillgrove.domain.ids import derive_id
from skillgrove.domain.names import skill_name
from skillgrove.domain.records import Imported
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.trace import Trace
from skillgrove.nodes.services import Services

_BATCH = _MOST_PROBLEMS = 100


class Traces:
    def __init__(self, services: Services, flush: Callable[[], None]) -> None:
        self._services, self._flush = services, flush

    def list(
        self,
        *,
        user_id: str | None = None,
        app: str | None = None,
        thread_id: str | None = None,
        skill: str | None = None,
        since: date | None = None,
        until: date | None = None,
        min_score: float | None = None,
        max_score: float | None = None,
        limit: int | None = 100,
    ) -> builtins.list[Trace]:
        """The latest first. Without a user or an app, everyone's.

        `skill` keeps the runs that were served it. `since` and `until` are dates, which count whole, or times.
        """
        self._flush()
        store, scope = self._services.store, Scope(user_id=user_id, app=app) if user_id or app else None
        served = None if skill is None else store.revisions.ever_served(skill_name(skill))
        times = (_seconds(since, time.min), _seconds(until, time.max))
        return store.traces.list(scope, thread_id, limit, served=served, times=times, scores=(min_score, max_score))

    def add(self, path: str | PathLike[str], *, user_id: str | None = None, app: str | None = None) -> Imported:
        """Store the traces of a file or folder, redacted, without holding them all in memory. None is reviewed."""
        from skillgrove.adapters.traces.reader import stream_traces

        store, scope, result = self._services.store, Scope(user_id=user_id, app=app), Imported()

        def report(problem: str) -> None:
            result.bad_records += 1
            result.problems += [problem][: _MOST_PROBLEMS - len(result.problems)]

        redacted = (trace.redacted(self._services.redact) for trace in stream_traces(Path(path).expanduser(), report))
        for batch in batch_iterate(_BATCH, redacted):
            with store.database.write():
                for trace in batch:
                    if scope != SHARED:
                        trace.id, trace.scope = derive_id(trace.id, scope.key), scope
                    store.traces.save(trace)
            result.traces += len(batch)
            result.unscored += sum(trace.score is None for trace in batch)
        return result

    def get(self, id: str) -> Trace:
        self._flush()
        return self._services.store.traces.get(id)


def _seconds(when: date | None, hour: time) -> float | None:
    if when is None:
        return None
    return (when if isinstance(when, datetime) else datetime.combine(when, hour)).timestamp()
