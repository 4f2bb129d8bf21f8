"""What people and timeouts decide about stored revisions."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from skillgrove.domain.edits import Edit, rules
from skillgrove.domain.errors import ConflictError, InputError, NotFoundError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.likeness import related
from skillgrove.domain.reconcile import still_new
from skillgrove.domain.revision import TIMEOUT, WAITING, Decision, Proposal, Revision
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
    with deciding_on(services, revision):
        if not decision.approve:
            return store.lifecycle.close(revision, "rejected", "reject", **who)
        return put_live(services, revision, successor, decided=True, **who)


@contextmanager
def deciding_on(services: Services, revision: Revision) -> Iterator[None]:
    """One transaction, in which the revision still stands as it was read."""
    with services.store.database.write():
        if services.store.revisions.get(revision.id).status != revision.status:
            raise ConflictError(f"Someone else has just decided on the revision {revision.id}.")
        yield
    services.store.derive()


def put_live(
    services: Services, revision: Revision, successor: Proposal | None, *, actor: str, note: str, decided: bool
) -> Revision:
    """Activate the revision, or else the successor, which takes over its lessons."""
    store = services.store
    if successor is None:
        return store.lifecycle.activate(revision, actor=actor, note=note, decided=decided)
    bundle = store.revisions.files(revision.id) if successor.parent_id == revision.parent_id else None
    active = store.lifecycle.admit(successor, bundle=bundle, actor=actor, note=note, decided=decided)
    store.lifecycle.close(revision, "archived", "replace", actor=actor, note=note)
    store.ledger.tried([lesson.id for lesson in store.ledger.of_revision(revision.id)], active.id)
    return active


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
