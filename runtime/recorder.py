"""Store each run as a trace, and queue it for review, without holding up the agent."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from langchain_core.messages import AnyMessage

from skillgrove.adapters.run_context import RunContext
from skillgrove.domain.errors import StoreError
from skillgrove.domain.forks import ForkAware
from skillgrove.domain.ids import derive_id
from skillgrove.domain.recipes.stretch import chain_of
from skillgrove.domain.routine import is_ripe
from skillgrove.domain.signals import Signals
from skillgrove.domain.stamp import Stamp
from skillgrove.domain.trace import Trace, size, turn_starts, with_context
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.learn.thrift import wants_review
from skillgrove.nodes.services import Services

if TYPE_CHECKING:  # it imports LangChain's tools, which managing skills does not need
    from skillgrove.adapters.tools import Offered

_INLINE_CHARS = 50_000
_MOST_WAITING = 10_000
_ABANDONED_SECONDS = 900

log = logging.getLogger(__name__)


class Run(NamedTuple):
    """A turn, as far as it has come."""

    trace_id: str
    messages: Sequence[AnyMessage]
    context: RunContext
    offered: "Offered | None"
    error: str | None = None


def enqueue(services: Services, trace: Trace) -> str:
    """One job for each state of a trace."""
    job_id = derive_id("learn", trace.id, len(trace.messages), trace.score, trace.note)
    services.store.jobs.enqueue(job_id, "learn", trace.id)
    return job_id


class Recorder(ForkAware):
    """A run is written before the agent returns, so that no exit can lose it.

    Only one that is very large, finds the database busy, or would block an event loop is left to a thread.
    """

    def __init__(self, services: Services, wake: Callable[[], None]) -> None:
        self._services, self._wake = services, wake
        super().__init__()

    def start_afresh(self) -> None:
        self._open: dict[str, tuple[float, Run]] = {}
        self._waiting: deque[Run] = deque(maxlen=_MOST_WAITING)
        self._draining = threading.Lock()
        self._toolsets: set[str] = set()  # those that the store has

    def under_way(self, run: Run) -> None:
        """No hook is told of a recursion limit or of another middleware's error. Such a run is stored from here."""
        self._open[run.trace_id] = (time.monotonic(), run)

    def latest(self, trace_id: str) -> Run | None:
        return self._open.get(trace_id, (0, None))[1]

    def finish(self, run: Run) -> None:
        self._open.pop(run.trace_id, None)
        try:
            if size(run.messages[_start(run) :]) <= _INLINE_CHARS and not _on_an_event_loop():
                return self._write(run, patient=False)
        except StoreError:
            log.debug("The store is busy; the trace %s will be written in the background", run.trace_id)
        self._waiting.append(run)
        if not self._draining.locked():
            threading.Thread(target=self.flush, name="skillgrove-recorder", daemon=True).start()
        return None

    def flush(self, *, unfinished_too: bool = False) -> None:
        """Write all that waits. Should an unfinished run go on after all, its trace is replaced."""
        for trace_id, (seen, run) in self._open.copy().items():
            if unfinished_too or time.monotonic() - seen > _ABANDONED_SECONDS:
                self._open.pop(trace_id, None)
                self._waiting.append(run._replace(error="The run stopped before it gave an answer."))
        with self._draining:
            while self._waiting:
                run = self._waiting.popleft()
                try:
                    self._write(run, patient=True)
                except StoreError as error:
                    self._waiting.appendleft(run)
                    warn_once(f"Runs cannot be recorded for now. {error}", error)
                    return
                except Exception as error:
                    warn_once(f"A run could not be recorded: {error!r}")

    def _write(self, run: Run, *, patient: bool) -> None:
        services, store = self._services, self._services.store
        toolset, purposes = (run.offered.toolset, run.offered.purposes) if run.offered else (None, {})
        trace = Trace.model_construct(
            **with_context(run.messages, _start(run)),
            id=run.trace_id,
            scope=run.context.scope,
            thread_id=run.context.thread_id,
            served=Stamp.all_shown(run.messages),
            arms=Stamp.places(run.messages),
            toolset=toolset.id if toolset else "",
            error=run.error,
            guards=services.guards,
        )
        called = {call["name"] for message in trace.new_messages for call in getattr(message, "tool_calls", ())}
        trace.tools = {name: purposes[name] for name in sorted(called & purposes.keys())}
        trace = trace.redacted(services.redact)
        signals = Signals(trace)
        review, chain = (
            wants_review(services, signals),
            toolset and services.settings.curate_seconds and chain_of(signals, toolset.read_only),
        )
        new_tools = toolset if toolset and toolset.id not in self._toolsets else None
        if not (review or chain or new_tools or patient):
            return store.traces.save(trace)
        with store.database.write(patient=patient, alone=False):
            store.traces.save(trace)
            if new_tools:
                store.toolsets.add(new_tools, trace.created_at)
            if ripe := chain and store.kinds.note(trace.id, chain, is_ripe):
                store.jobs.enqueue(derive_id("curate", trace.id), "curate", "")
            if review:
                enqueue(services, trace)
        self._toolsets.add(trace.toolset)
        return self._wake() if review or ripe else None


def _on_an_event_loop() -> bool:
    return asyncio._get_running_loop() is not None  # the form that does not raise


def _start(run: Run) -> int:
    return max(turn_starts(run.messages), default=0)
