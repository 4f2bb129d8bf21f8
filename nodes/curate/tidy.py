"""Find the skills that are there twice, and those that nobody uses."""

import time
from collections.abc import Iterator

from skillgrove.domain.curation import Plan, can_be_absorbed
from skillgrove.domain.likeness import same_job
from skillgrove.domain.scope import Scope
from skillgrove.domain.words import overlap, words
from skillgrove.nodes.curate.state import MOST_CHANGES, CurateState
from skillgrove.nodes.services import Services
from skillgrove.store.revisions import Head

_MOST_LOOKED_AT = 500
_NEIGHBOURS = 4
_LEAST_OVERLAP = 0.2
_LEAST_RUNS = 20


def find_twins(state: CurateState, services: Services) -> CurateState:
    """Only what has changed since the last round is looked at. Skills are twins only within one scope."""
    store, version = services.store, state["version"]
    pairs: dict[str, tuple[Head, Head]] = {}  # by the one that goes
    for head in store.revisions.changed_since(version, _MOST_LOOKED_AT):
        if len(pairs) >= MOST_CHANGES:
            break
        for kept, twin in _twins(services, head):
            if kept.id not in pairs and all(twin.id != other.id for other, _ in pairs.values()):
                pairs.setdefault(twin.id, (kept, twin))
        version = head.version
    plans = []
    for kept, twin in pairs.values():
        scope = Scope.from_key(kept.scope)
        plans += [
            Plan(kind="merge", skill=kept.name, other=twin.name, scope=scope, why=f"{twin.name} does the same job"),
            Plan(kind="absorb", skill=twin.name, other=kept.name, scope=scope, why=f"{kept.name} has all its rules"),
        ]
    return {"plans": [*state["plans"], *(plan.model_dump(mode="json") for plan in plans)], "version": version}


def _twins(services: Services, head: Head) -> Iterator[tuple[Head, Head]]:
    """The one to keep, and the other. A person's is kept before a learned one, and then the older."""
    store, read, scope = services.store, services.store.revisions, Scope.from_key(head.scope)
    if not _is_free(services, head):
        return
    for hit in store.index.search(f"{head.name} {head.description}", scope, _NEIGHBOURS, read.version(), wait=True):
        other = read.head(scope, hit.name)
        if not other or other.id == head.id or not _is_free(services, other):
            continue
        if overlap(words(head.description), words(other.description)) < _LEAST_OVERLAP:
            continue
        revisions = {each.id: read.get(str(each.active_id)) for each in (head, other)}
        skills = {key: read.whole(revision) for key, revision in revisions.items()}
        kept, twin = sorted(
            (head, other),
            key=lambda h: (
                not h.by_person,
                not revisions[h.id].by_a_person,
                can_be_absorbed(skills[h.id]),
                h.changed_at,
            ),
        )
        if twin.stamp is None and can_be_absorbed(skills[twin.id]) and same_job(*skills.values()):
            yield kept, twin


def _is_free(services: Services, head: Head) -> bool:
    return bool(head.active_id and not head.pinned and not services.store.trials.running(head.active_id))


def find_unused(state: CurateState, services: Services) -> CurateState:
    """A skill is unused only if runs that could have had it went by. While no agent runs, nothing ages."""
    store, now, days = services.store, time.time(), services.settings.unused_days
    plans: list[Plan] = []
    for head in store.revisions.idle_since(since := now - days * 86_400):
        scope = Scope.from_key(head.scope)
        plan = Plan(kind="archive", skill=head.name, scope=scope, why=f"it has not been used for {days:g} days")
        asked_before = store.revisions.find(plan.proposal_id(head.active_id))
        if not asked_before and len(store.traces.recorded(scope, (since, now), _LEAST_RUNS)) == _LEAST_RUNS:
            plans.append(plan)
        if len(plans) == MOST_CHANGES:
            break
    return {"plans": [*state["plans"], *(plan.model_dump(mode="json") for plan in plans)]}
