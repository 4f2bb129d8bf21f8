"""Counters, read from the store."""

from skillgrove.domain.records import Metrics
from skillgrove.store.store import Store


def read_metrics(store: Store) -> Metrics:
    events, jobs = store.audit.counts(), store.jobs.counts()

    def by_gate(wanted: str) -> dict[str, int]:
        return {gate: count for (action, gate), count in events.items() if action == wanted}

    return Metrics(
        candidates=events["propose", ""],
        promoted=events["promote", ""],
        rejected=by_gate("reject"),
        held=by_gate("hold"),
        shadowed=by_gate("shadow"),
        rollbacks=events["rollback", ""],
        retired=events["retire", ""],
        skills=store.revisions.count_active(),
        pending=store.revisions.count_waiting(),
        traces=store.traces.count(),
        queue_depth=jobs["queued"] + jobs["running"],
        failed_jobs=jobs["failed"],
        usage=store.spend.by_role(),
        tokens_today=store.spend.today(),
    )
