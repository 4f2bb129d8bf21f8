"""Open a round: bring the figures up to date, and weigh the trials."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from skillgrove.domain.errors import ConflictError
from skillgrove.domain.matching import HITS_NEEDED, choose
from skillgrove.domain.revision import TRIAL
from skillgrove.domain.scope import Scope
from skillgrove.domain.trace import Trace
from skillgrove.domain.trial import Trial
from skillgrove.nodes.curate.state import CurateState
from skillgrove.nodes.publish.trials import admit_on_trial, tend
from skillgrove.nodes.services import Services

_EARLIER_RUNS = 200
_WEEK = 7 * 86_400


def weigh_trials(state: CurateState, services: Services) -> CurateState:
    """Outcomes are weighed as they are reported. This catches what no report set off, such as a trial's time limit."""
    store, began_at = services.store, time.time()
    trials = take_stock(services) + list(_candidates(services))
    lines = [f"{store.revisions.get(t.revision_id).label}: {t.state}; {t.evidence}" for t in trials]
    since, version = store.revisions.curated()
    fresh: CurateState = {"plans": [], "changes": [], "flags": [], "evolving": []}
    return {**fresh, "trials": lines, "began_at": began_at, "since": since, "version": version}


def take_stock(services: Services) -> list[Trial]:
    services.note_uses()
    store = services.store
    changed = tend(services, [trial.revision_id for trial in store.trials.all_running()])
    _look_back(services)
    return changed


def _look_back(services: Services) -> None:
    """For a skill that has come into use, find the earlier runs in which a search would have served it."""
    store = services.store

    @lru_cache(2 * _EARLIER_RUNS)
    def matched(trace_id: str) -> tuple[Trace | None, list[str]]:
        if not (trace := store.traces.find(trace_id)):
            return None, []
        hits = store.index.search(trace.request, trace.scope, HITS_NEEDED, store.revisions.version(), wait=True)
        return trace, choose(hits)[0]

    due = store.uses.uncompared()
    since = store.traces.first_recorded() if due else 0  # or each skill would read through all that were imported
    for skill_id, key, name, first_used in due:
        scope, threads, earlier = Scope.from_key(key), set(), []
        taught = [trace for lesson in store.ledger.of_skill(scope, name) for trace in lesson.traces]
        for trace, names in map(
            matched, [*store.traces.recorded(scope, (since, first_used), _EARLIER_RUNS)[::-1], *taught]
        ):
            # A thread keeps a skill once it has it, so its later turns count on both sides.
            if (
                trace
                and trace.created_at < first_used
                and (name in names or trace.id in taught or trace.thread_id in threads)
            ):
                threads |= {trace.thread_id} - {None}
                earlier.append(trace)
        store.uses.compare_with(skill_id, earlier)


def _candidates(services: Services) -> Iterator[Trial]:
    """With `trial_pending`, what waits for nothing but evidence is tried, where outcomes are being reported."""
    store, now = services.store, time.time()
    for revision in store.revisions.waiting() if services.settings.trial_pending else []:
        waits = {finding.status for finding in revision.findings if finding.status and not finding.shadowed}
        current = store.revisions.current(revision.scope, revision.name)
        busy = current and store.trials.running(current.id)
        if (
            waits == {"pending_eval"}
            and not busy
            and store.traces.recorded(revision.scope, (now - _WEEK, now), 1, scored=True)
        ):
            with suppress(ConflictError):
                yield admit_on_trial(services, revision.id, by=TRIAL, note="trial_pending is set")
