"""What later runs and late outcomes decide about stored revisions."""

from contextlib import suppress

from skillgrove.domain.edits import inverse
from skillgrove.domain.errors import ConflictError
from skillgrove.domain.gates import effectiveness_gate
from skillgrove.domain.ids import derive_id
from skillgrove.domain.revision import EVIDENCE, Proposal, Revision
from skillgrove.nodes.services import Services


def release_settled(services: Services, lesson_ids: list[str]) -> None:
    """End the wait of revisions whose lessons a better run has now brought further."""
    store = services.store
    for revision_id in {r for lesson in store.ledger.get(lesson_ids) for r in lesson.revisions}:
        waiting, lessons = store.revisions.get(revision_id), store.ledger.of_revision(revision_id)
        if waiting.status == "pending_eval" and all(lesson.state != "pending_eval" for lesson in lessons):
            store.lifecycle.close(waiting, "archived", "release", actor=EVIDENCE, note="a later run bore it out")


def reconsider(services: Services, trace_id: str) -> None:
    """Take back what is served on the strength of runs that all turned out to have failed."""
    store = services.store
    for revision_id in {r for lesson in store.ledger.of_trace(trace_id) for r in lesson.revisions}:
        with suppress(ConflictError), store.database.write():
            revision = store.revisions.get(revision_id)
            traces = {trace for lesson in store.ledger.of_revision(revision_id) for trace in lesson.traces}
            scores = [*map(store.traces.scores(traces).get, traces)]
            served = revision.number is not None and not revision.withdrawn
            if not served or revision.source != "learn" or not revision.provisional or None in scores:
                continue
            revision.score = max(score or 0 for score in scores)
            if (found := effectiveness_gate(revision, services.settings.min_score)) and not services.settings.shadow:
                _take_out(services, revision)
                store.lifecycle.suspend(store.revisions.get(revision_id), found, actor=EVIDENCE)
    store.derive()


def _take_out(services: Services, revision: Revision) -> None:
    """Where later revisions were built on it, a new one undoes its edits and keeps theirs."""
    current = services.store.revisions.current(revision.scope, revision.name)
    if current and current.id != revision.id:
        edits = [inverse(edit) for edit in reversed(revision.edits)]
        undo_id = derive_id("undo", revision.id, current.id)
        undo = Proposal.after(current, current.skill.edited(edits), id=undo_id, scope=revision.scope, edits=edits)
        services.store.lifecycle.admit(undo, actor=EVIDENCE, note=f"undoes {revision.id}, whose run failed")
