"""What people, timeouts and late outcomes decide about stored revisions."""

import time
from contextlib import suppress

from skillgrove.domain.edits import Edit, inverse, rules
from skillgrove.domain.errors import ConflictError, InputError, NotFoundError
from skillgrove.domain.gates import effectiveness_gate
from skillgrove.domain.ids import derive_id
from skillgrove.domain.likeness import related
from skillgrove.domain.reconcile import still_new
from skillgrove.domain.revision import EVIDENCE, TIMEOUT, WAITING, Decision, Proposal, Revision
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import Skill
from skillgrove.nodes.publish import checks
from skillgrove.nodes.services import Services


def decide(services: Services, revision_id: str, decision: Decision) -> Revision:
    """Approve or reject. Returns what is then stored: a successor, if the text was edited or had to be reapplied."""
    store = services.store
    revision = store.revisions.get(revision_id)
    if revision.status == "active" and revision.provisional and decision.approve and decision.text is None:
        return store.lifecycle.vouch(revision, "approve", actor=decision.by, note=services.redact.text(decision.note))
    stopped_by_a_gate = revision.status == "rejected" and revision.decided_by is None
    reopened = decision.approve and revision.status == "rejected" and (stopped_by_a_gate or decision.text is not None)
    if revision.status not in WAITING and not reopened:
        by = f", as {revision.decided_by} decided" if revision.decided_by else ""
        raise ConflictError(f"The revision {revision.id} is not waiting: it is {revision.status}{by}.")
    successor = successor_of(services, revision, decision) if decision.approve else None
    who = {"actor": decision.by, "note": services.redact.text(decision.note)}
    with store.database.write():
        if store.revisions.get(revision.id).status != revision.status:
            raise ConflictError(f"Someone else has just decided on the revision {revision.id}.")
        if not decision.approve:
            result = store.lifecycle.close(revision, "rejected", "reject", **who)
        elif successor is None:
            result = store.lifecycle.activate(revision, decided=True, **who)
        else:
            bundle = store.revisions.files(revision.id) if successor.parent_id == revision.parent_id else None
            result = store.lifecycle.admit(successor, bundle=bundle, decided=True, **who)
            store.lifecycle.close(revision, "archived", "replace", **who)
            store.ledger.tried([lesson.id for lesson in store.ledger.of_revision(revision.id)], result.id)
    store.derive()
    return result


def successor_of(services: Services, revision: Revision, decision: Decision) -> Proposal | None:
    """What has to be stored in the revision's place, if it cannot be activated as it stands."""
    current = services.store.revisions.current(revision.scope, revision.name)
    moved_on = (current.id if current else None) != revision.parent_id
    if not moved_on and decision.text is None and revision.status in WAITING:
        return None
    fields = {"id": derive_id("successor", revision.id), "scope": revision.scope, "action": revision.action}
    fields |= {"source": revision.source, "parent_id": revision.parent_id, "edits": revision.edits}
    skill = revision.skill
    if decision.text is not None and not moved_on and revision.action != "retire":
        try:
            skill = Skill.parse(decision.text, default_name=revision.name).renamed(revision.name)
        except InputError as error:
            raise InputError(f"The edited skill cannot be read: {error}.") from None
        fields |= {"source": "edit", "edits": []}
    elif decision.text is not None or (moved_on and not (current and revision.edits)):
        raise _moved_on(revision)
    elif current and moved_on:
        if revision.action == "create" and not related(skill, current.skill):
            raise _moved_on(revision)
        try:
            edits = still_new(revision.edits, current.skill)
            skill = current.skill.edited(edits)
        except ConflictError:
            raise _moved_on(revision) from None
        fields |= {"action": "update", "parent_id": current.id, "edits": edits}
    return _gated_again(services, Proposal.of(skill, **fields), revision)


def _moved_on(revision: Revision) -> ConflictError:
    return ConflictError(
        f"The skill {revision.name} has changed since revision {revision.id} was proposed, and the two do not merge. "
        "Reject it, and make the change on the current text."
    )


def _gated_again(services: Services, proposal: Proposal, original: Revision) -> Proposal:
    """An approval lifts the waits that the person was shown. It lifts no rejection, and no new safety finding."""
    shown = {finding for finding in original.findings if finding.status == "pending_approval"}
    found = checks.spec(proposal, services) + checks.safety(proposal, services)
    found += [
        f for f in original.findings if f.gate == "safety" and f.status == "rejected" and proposal.source != "edit"
    ]
    blocking = [
        f"{f.gate}: {f.reason}"
        for f in dict.fromkeys(found)
        if not f.shadowed and (f.status == "rejected" or (f.gate == "safety" and f not in shown))
    ]
    if blocking:
        raise ConflictError(f"It does not pass the gates ({'; '.join(blocking)}). Approve an edited text instead.")
    return proposal


def share(services: Services, scope: Scope, name: str, *, by: str, note: str) -> Revision:
    """Move a user's skill to their app, or an app's to everyone."""
    store = services.store
    own, wider = store.revisions.current(scope, name), store.revisions.current(scope.wider, name)
    if not own or not scope.key:
        raise NotFoundError(f"There is no skill {name!r} of its own in the scope: {scope}. Name its user or app.")
    fields = {"id": derive_id("shared", own.id, time.time()), "scope": scope.wider, "source": own.source}
    skill, edits = own.skill, [Edit(op="add_rule", text=rule) for rule in rules(own.skill.body)]
    if wider:
        if own.source != "learn" or not related(skill, wider.skill):
            raise ConflictError(
                f"A different skill is named {name} there. Export this one, and add it under another name."
            )
        edits = still_new(edits, wider.skill)
        skill, fields = wider.skill.edited(edits), fields | {"action": "update", "parent_id": wider.id}
    proposal = _gated_again(services, Proposal.of(skill, edits=edits, **fields), own)
    with store.database.write():
        bundle = None if wider else store.revisions.files(own.id)
        result = store.lifecycle.admit(proposal, actor=by, note=note, decided=True, bundle=bundle)
        store.ledger.tried(
            [lesson.id for lesson in store.ledger.of_skill(scope, name) if lesson.state == "live"], result.id
        )
        store.lifecycle.retire(scope, name, actor=by, note="shared")
    store.derive()
    return result


def decide_overdue(services: Services) -> None:
    """A timeout can approve only what the approval setting alone was holding."""
    if (timeout := services.settings.approval_timeout) is None:
        return
    approve = services.settings.on_timeout == "approve"
    for revision in services.store.revisions.waiting(before=time.time() - timeout):
        gates = {finding.gate for finding in revision.findings if finding.status and not finding.shadowed}
        if revision.status == "pending_approval" and (gates == {"human"} or not approve):
            with suppress(ConflictError):
                decide(
                    services, revision.id, Decision(approve=approve, by=TIMEOUT, note=f"undecided after {timeout:g} s")
                )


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
            scores = [store.traces.scores(traces).get(trace) for trace in traces]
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
        fields = {"id": derive_id("undo", revision.id, current.id), "scope": revision.scope, "parent_id": current.id}
        undo = Proposal.of(current.skill.edited(edits), action="update", edits=edits, **fields)
        services.store.lifecycle.admit(undo, actor=EVIDENCE, note=f"undoes {revision.id}, whose run failed")
