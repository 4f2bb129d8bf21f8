"""The publish graph's nodes and routers."""

from collections.abc import Callable

from langgraph.types import interrupt
from pydantic import ValidationError

from skillgrove.adapters.run_context import run_context
from skillgrove.domain.errors import ConflictError, InputError, NotFoundError
from skillgrove.domain.gates import hold
from skillgrove.domain.ids import derive_id
from skillgrove.domain.likeness import same_job
from skillgrove.domain.revision import LEARNER, WAITING, Decision, Finding, Proposal, Revision, deciding
from skillgrove.domain.safety import scan
from skillgrove.domain.secrets import REDACTED
from skillgrove.domain.skill import BundledFile, Skill
from skillgrove.nodes.publish import checks
from skillgrove.nodes.publish.decisions import decide
from skillgrove.nodes.publish.outcomes import release_settled
from skillgrove.nodes.publish.state import PublishState
from skillgrove.nodes.services import Services


def receive(state: PublishState, services: Services) -> PublishState:
    """Make a proposal of a skill's text. Another graph hands one over ready."""
    if (text := state.get("text")) is None:
        if not state.get("proposal") or state.get("revision_id") == (state["proposal"] or {})["id"]:
            raise InputError('There is nothing to publish. The input is {"text": "a whole SKILL.md"}.')
        return {"problem": None}
    fresh: PublishState = {
        "text": None,
        "proposal": None,
        "lessons": [],
        "seen_version": None,
        "problem": None,
        "revision_id": None,
    }
    try:
        skill = Skill.parse(text)
    except InputError as error:
        return {**fresh, "status": "rejected", "skill": "", "reasons": [f"spec: {error}"]}
    run = run_context()
    parent = services.store.revisions.current(run.scope, skill.name)
    if parent and parent.text == text:
        return {**fresh, **_result(parent)}
    proposal = Proposal.after(parent, skill, id=derive_id(run.task_id, text), scope=run.scope, source="graph")
    if REDACTED in text:
        proposal.findings.append(Finding(gate="safety", reason="it held a secret, or what looks like one"))
    if parent and not same_job(skill, parent.skill):
        proposal.findings.append(hold("it would replace a different skill of the same name"))
    return {**fresh, "proposal": proposal.model_dump(mode="json")}


def spec_gate(state: PublishState, services: Services) -> PublishState:
    """Is it a valid skill, of a size that fits a prompt?"""
    return _checked(checks.spec, state, services)


def safety_gate(state: PublishState, services: Services) -> PublishState:
    """Does it hold a secret, a harmful command or an attack? Do the user's own gates let it pass?"""

    def with_its_files(proposal: Proposal, services: Services) -> list[Finding]:
        files = _bundle(proposal, state, services)
        return checks.safety(proposal, services, scan(proposal.skill.with_files(files)) if files else None)

    return _checked(with_its_files, state, services)


def _bundle(proposal: Proposal, state: PublishState, services: Services) -> dict[str, BundledFile] | None:
    return services.store.runs.bundle(run_id, proposal.id) if (run_id := state.get("bundle")) else None


def effectiveness_gate(state: PublishState, services: Services) -> PublishState:
    """Did the run that it comes from go well?"""
    return _checked(checks.effectiveness, state, services)


def human_gate(state: PublishState, services: Services) -> PublishState:
    """Does the approval setting ask for a person?"""
    return _checked(checks.human, state, services)


def _checked(
    check: Callable[[Proposal, Services], list[Finding]], state: PublishState, services: Services
) -> PublishState:
    proposal = Proposal.model_validate(state["proposal"])
    proposal = proposal.finding(check(proposal, services))
    return {"proposal": proposal.model_dump(mode="json"), "reasons": proposal.reasons}


def skill_store(state: PublishState, services: Services) -> PublishState:
    """Store the revision, whatever the gates found. It becomes active only if they found nothing."""
    proposal, store = Proposal.model_validate(state["proposal"]), services.store
    try:
        with store.database.write():
            if _overtaken(proposal, state, services):
                raise ConflictError("The library has changed since this was reconciled with it.")
            actor = LEARNER if proposal.source == "learn" else proposal.source
            revision = store.lifecycle.admit(
                proposal, actor=actor, note=state.get("note", ""), bundle=_bundle(proposal, state, services)
            )
            store.ledger.tried(state.get("lessons", []), revision.id)
            release_settled(services, state.get("lessons", []))
            if thread_id := run_context().thread_id:
                store.threads.note(thread_id, revision.id)
    except ConflictError as error:
        return {"status": "stale", "skill": proposal.name, "revision_id": None, "reasons": [str(error)]}
    store.derive()
    return _result(revision)


def _overtaken(proposal: Proposal, state: PublishState, services: Services) -> bool:
    """Whether another run has meanwhile stored the same lesson, or what may be the same new skill."""
    store, seen = services.store, state.get("seen_version")
    if seen is None or store.revisions.find(proposal.id):
        return False
    if any(lesson.state in ("live", "pending_approval") for lesson in store.ledger.get(state.get("lessons", []))):
        return True
    return proposal.action == "create" and any(
        h.scope == proposal.scope.key for h in store.revisions.changed_since(seen)
    )


def ask_a_person(state: PublishState, services: Services) -> PublishState:
    """Pause. Resume with {"approve": true, "by": "your name"}, and optionally "note" and an edited "text"."""
    revision = services.store.revisions.get(str(state["revision_id"]))
    diff = services.store.revisions.changes(revision)
    question = {
        "revision_id": revision.id,
        "skill": revision.name,
        "action": revision.action,
        "reasons": revision.reasons,
    }
    example = {"approve": True, "by": "your name", "note": "why"}
    return {"answer": interrupt({**question, "diff": diff, "problem": state.get("problem"), "answer_like": example})}


def apply_decision(state: PublishState, services: Services) -> PublishState:
    """Carry out the answer, unless someone has decided elsewhere already."""
    revision, answer = services.store.revisions.get(str(state["revision_id"])), state["answer"]
    if revision.status not in WAITING:
        successor = services.store.revisions.find(derive_id("successor", revision.id))
        return {**_result(successor or revision), "answer": None, "problem": None}
    if not (caller := run_context().scope).may_manage(revision.scope):
        return {"answer": None, "problem": f"This run is of the scope {caller}. Decide with `skillgrove approve`."}
    try:
        decision = Decision.model_validate(
            {"approve": answer, "by": caller.user_id or "unnamed"} if isinstance(answer, bool) else answer
        )
        return {**_result(decide(services, revision.id, decision)), "answer": None, "problem": None}
    except ValidationError:
        return {"answer": None, "problem": 'Answer like {"approve": true, "by": "your name"}.'}
    except (ConflictError, InputError, NotFoundError) as error:
        return {"answer": None, "problem": str(error)}


def _result(revision: Revision) -> PublishState:
    return {"status": revision.status, "skill": revision.name, "revision_id": revision.id, "reasons": revision.reasons}


def has_proposal(state: PublishState) -> bool:
    return state.get("proposal") is not None


def is_rejected(state: PublishState) -> bool:
    verdict = deciding(Proposal.model_validate(state["proposal"]).findings)
    return bool(verdict and verdict.status == "rejected")


def needs_a_person(state: PublishState) -> bool:
    return state["status"] == "pending_approval"
