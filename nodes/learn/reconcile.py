"""Turn a draft into one proposal, or into nothing new."""

from skillgrove.adapters.run_context import run_context
from skillgrove.domain import reconcile as fitting
from skillgrove.domain.draft import Draft
from skillgrove.domain.edits import rules
from skillgrove.domain.gates import hold, observed
from skillgrove.domain.ids import derive_id
from skillgrove.domain.likeness import same_job
from skillgrove.domain.revision import Proposal
from skillgrove.domain.signals import Signals
from skillgrove.domain.skill import Skill
from skillgrove.nodes.learn.recall import score
from skillgrove.nodes.learn.record import signals
from skillgrove.nodes.learn.state import LearnState
from skillgrove.nodes.services import Services
from skillgrove.store.revisions import skill_id
from skillgrove.store.stored import StoredSkill

_CANDIDATES = 8
_RECENT_LESSONS = 500


def reconcile(state: LearnState, services: Services) -> LearnState:
    """No model is asked. The same job goes into the same skill, and a rule that is there already is dropped."""
    if not state.get("draft"):
        return {"proposal": None}
    run, store = signals(state, services), services.store
    draft, version = Draft.model_validate(state["draft"]), store.revisions.version()
    _drop_known(services, draft, run)
    proposal = None
    if draft.lessons or draft.removes or draft.retire:
        hits = store.index.search(draft.skill.text, draft.scope, _CANDIDATES, version, wait=True)
        recalled = [skill.name for skill in store.revisions.all_servable(state["related"])]
        names = list(dict.fromkeys([draft.skill.name, *recalled, *(hit.name for hit in hits)]))
        proposal = _propose(services, draft, run, store.revisions.named(draft.scope, names))
    if proposal is None:
        _drop_known(services, draft, run)  # another run may have just published the same lesson
        return {"proposal": None, "status": "nothing", "revision_id": None, "reasons": ["the run holds nothing new"]}

    texts = {edit.text for edit in proposal.edits}
    lessons = [lesson for lesson in draft.lessons if lesson.text in texts]
    with store.database.write():
        for lesson in lessons:
            store.ledger.record(lesson)
        store.ledger.support([lesson.id for lesson in lessons], run.trace)
        store.spend.attribute(run.trace.id, skill_id(proposal.scope, proposal.name))
    return {
        "proposal": proposal.model_dump(mode="json"),
        "lessons": [lesson.id for lesson in lessons],
        "seen_version": version[1],
        "rounds": state["rounds"] + 1,
    }


def _drop_known(services: Services, draft: Draft, run: Signals) -> None:
    """A lesson on record gains this run as evidence. One that waits for evidence is proposed again, if this is it."""
    ledger = services.store.ledger
    known = ledger.visible(draft.scope, _RECENT_LESSONS) + ledger.get([lesson.id for lesson in draft.lessons])
    known += ledger.keyed(draft.scope, [lesson.key for lesson in draft.lessons if lesson.key])
    went_well = score(run) >= services.settings.min_score
    for lesson in list(draft.lessons):
        if twin := fitting.twin(lesson, known, rewording=lesson.id in draft.replaces):
            ledger.support([twin.id], run.trace)
            if twin.state != "pending_eval" or not went_well:
                draft.lessons.remove(lesson)
            elif twin.scope == lesson.scope:
                hearsay = twin.basis if twin.basis in ("user", "tool_text") else lesson.basis
                lesson.id, lesson.text, lesson.basis = twin.id, twin.text, hearsay


def _propose(services: Services, draft: Draft, run: Signals, candidates: list[StoredSkill]) -> Proposal | None:
    """A run changes only its own scope. What it adds to a wider skill is kept beside it, under the same name."""
    read, scope = services.store.revisions, draft.scope
    served = {skill.name for skill in read.all_servable(run.trace.served)}
    target = fitting.target(draft, candidates)
    if not (target and target.name in served):
        draft.replaces, draft.removes, draft.retire = {}, [], False
    layers = [skill for skill in candidates if target and skill.name == target.name]
    own = next((skill for skill in layers if skill.scope_key == scope.key), None)
    wider = [skill for skill in layers if skill is not own]
    edits = fitting.edits(draft, own, wider)
    retire = bool(own and (draft.retire or (edits and rules(own.body) and not rules(own.edited(edits).body))))
    if not edits and not retire:
        return None

    edited = (own or _new_skill(services, draft, target)).edited(edits)
    findings = [found for f in draft.findings for found in observed([f], services.settings.shadow and f.gate == "spec")]
    if any((head := read.head(layer.scope, layer.name)) and (head.by_person or head.pinned) for layer in wider):
        findings.append(hold("it adds to a skill that a person wrote or pinned"))
    findings += services.unguarded([run.trace])
    return Proposal.of(
        own if own and retire else edited,
        id=derive_id(run_context().task_id),
        scope=scope,
        action="retire" if retire else "update" if own else "create",
        parent_id=own.revision_id if own else None,
        edits=[] if retire else edits,
        score=score(run) if run.outcome or run.trace.error else None,
        findings=list(dict.fromkeys([*findings, *draft.holds()])),
    )


def _new_skill(services: Services, draft: Draft, beside: Skill | None) -> Skill:
    """An empty skill for the draft. It takes the name of one for the same job that waits, so that the two merge."""
    read, new = services.store.revisions, draft.skill
    waiting = (r.skill for r in read.waiting(draft.scope) if r.action == "create" and r.source == "learn")
    sibling = beside or next((skill for skill in waiting if same_job(new, skill)), None)
    head = read.head(draft.scope, sibling.name) if sibling else None
    name = sibling.name if sibling and not (head and head.last_id) else read.free_name(draft.scope, new.name)
    return Skill.compose(name, (beside or new).description[:1000], "", new.metadata)
