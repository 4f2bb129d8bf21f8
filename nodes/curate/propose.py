"""Turn each plan into a proposal, against the library as it then stands."""

from skillgrove.domain.curation import Change, Plan, lacking, merged
from skillgrove.domain.gates import hold
from skillgrove.domain.ids import derive_id
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.recipes.recipe import Recipe
from skillgrove.domain.recipes.wording import by_hand
from skillgrove.domain.revision import Proposal, Revision
from skillgrove.domain.skill import Skill
from skillgrove.nodes.curate.state import CurateState
from skillgrove.nodes.services import Services

_LATEST_RUNS = 20

Proposed = tuple[Proposal | None, list[str]]  # with the ids of its lessons


def propose(state: CurateState, services: Services) -> CurateState:
    """The same change has the same id. So one that was refused, or made and then undone, is not made again."""
    plans = list(state["plans"])
    while plans:
        plan = Plan.model_validate(plans[0])
        current = services.store.revisions.current(plan.scope, plan.skill)
        make = {"recipe": _recipe, "merge": _merge}.get(plan.kind, _retire)
        proposal, lessons = make(services, plan, current)
        if proposal and not services.store.revisions.find(proposal.id):
            # The latest runs say which gates the application has, and this process may not have been given.
            proposal = proposal.finding(services.unguarded(services.store.traces.list(None, None, _LATEST_RUNS)))
            return {"plans": plans, "proposal": proposal.model_dump(mode="json"), "lessons": lessons, "note": plan.why}
        plans.pop(0)
    return {"plans": [], "proposal": None}


def note_result(state: CurateState, services: Services) -> CurateState:
    """Write down what the gates made of it. What they hold for a person does not hold up the round."""
    plan, *rest = state["plans"]
    retired = plan["kind"] in ("absorb", "archive") and state["status"] == "archived"
    why = "; ".join([plan["why"], *([] if retired else state["reasons"])])
    change = Change(**{**plan, "why": why, "status": state["status"], "revision_id": state["revision_id"]})
    return {"plans": rest, "changes": [*state["changes"], change.model_dump(mode="json")]}


def _proposal(plan: Plan, skill: Skill, current: Revision | None, **fields: object) -> Proposal:
    proposal_id = plan.proposal_id(current.id if current else None)
    return Proposal.after(current, skill, id=proposal_id, scope=plan.scope, source="curate", **fields)


def _recipe(services: Services, plan: Plan, current: Revision | None) -> Proposed:
    store, skill = services.store, Skill.parse(plan.text)
    recipe, old = Recipe.usable(skill), current and Recipe.usable(current.skill)
    if not recipe or (current and not (old and old.tools == recipe.tools)):
        return None, []
    proposal, text = _proposal(plan, skill, current), by_hand(recipe)
    lesson = Lesson(id=derive_id(plan.scope.key, text), scope=plan.scope, text=text, basis="run")
    with store.database.write():
        traces = store.traces.several(plan.traces)
        if not traces:  # forgotten meanwhile
            return None, []
        store.ledger.record(lesson)
        for trace in traces:
            store.ledger.support([lesson.id], trace)
    return proposal, [lesson.id]


def _merge(services: Services, plan: Plan, current: Revision | None) -> Proposed:
    store = services.store
    twin = store.revisions.current(plan.scope, plan.other)
    if not (current and twin) or (skill := merged(current.skill, twin.skill)).text == current.text:
        return None, []
    proposal = _proposal(plan, skill, current, edits=lacking(current.skill, twin.skill))
    held = [hold(f"it takes in {twin.name}, which a person wrote or approved")] if twin.by_a_person else []
    return proposal.finding(held), _live_lessons(services, twin)


def _retire(services: Services, plan: Plan, current: Revision | None) -> Proposed:
    store = services.store
    kept = store.revisions.current(plan.scope, plan.other) if plan.other else None
    if not current or (plan.other and (not kept or merged(kept.skill, current.skill).text != kept.text)):
        return None, []
    if kept:
        store.ledger.tried(_live_lessons(services, current), kept.id)
    held = [hold("a person approved it")] if current.by_a_person and current.decided_by else []
    return _proposal(plan, current.skill, current, action="retire").finding(held), []


def _live_lessons(services: Services, revision: Revision) -> list[str]:
    lessons = services.store.ledger.of_skill(revision.scope, revision.name)
    return [lesson.id for lesson in lessons if lesson.state == "live"]
