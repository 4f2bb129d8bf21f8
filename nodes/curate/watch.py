"""Close a round: flag what needs a person's eye, and queue evolve for what keeps failing."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from skillgrove.domain.ids import derive_id
from skillgrove.domain.revision import Revision
from skillgrove.domain.scope import Scope
from skillgrove.domain.toolset import ToolHistory, speaks_of
from skillgrove.nodes.curate.state import CurateState
from skillgrove.nodes.services import Services
from skillgrove.store.revisions import skill_id

_CURATOR = "curate"
_RECENT, _LEAST_SCORED = 20, 10
_DAY = 86_400
_MOST_EVOLVING = 3
_COSTLY = 1.05


def flag(state: CurateState, services: Services) -> CurateState:
    """A flag changes nothing that is served, and goes once its cause does."""
    store = services.store
    found: dict[tuple[Scope, str], list[str]] = defaultdict(list)
    for revision, problem in (*_tool_troubles(services), *_not_paying(services)):
        found[revision.scope, revision.name].append(problem)
    before = {(Scope.from_key(head.scope), head.name): head.flags for head in store.revisions.flagged()}
    for scope, name in dict.fromkeys([*before, *found]):
        if (flags := found.get((scope, name), [])) != before.get((scope, name)):
            with store.database.write():
                store.lifecycle.annotate(scope, name, flags=flags)
                if flags and (current := store.revisions.current(scope, name)):
                    store.lifecycle.log("flag", current, _CURATOR, "; ".join(flags))
    return {"flags": [f"{name}: {problem}" for (_, name), problems in found.items() for problem in problems]}


def _tool_troubles(services: Services) -> Iterator[tuple[Revision, str]]:
    store, history = services.store, ToolHistory(services.store.toolsets.all())
    for tool in sorted(history.unsteady):
        for revision in store.revisions.containing(tool):
            written_at = revision.decided_at if revision.by_a_person and revision.decided_at else revision.created_at
            used_at = store.uses.last_served(skill_id(revision.scope, revision.name))
            if speaks_of(revision.skill, tool) and (problem := history.trouble(tool, written_at, used_at)):
                yield revision, problem


def _not_paying(services: Services) -> Iterator[tuple[Revision, str]]:
    """A trial can miss a small gain, so it is for a person to retire the skill."""
    store = services.store
    undecided = {key: t for key, t in store.trials.latest().items() if t.state == "undecided" and not t.control_id}
    for key, groups in store.uses.groups(undecided).items() if undecided else ():
        revision, drawn, withheld = store.revisions.get(undecided[key].revision_id), groups.drawn, groups.withheld
        if revision.status == "active" and withheld.tokens and (drawn.tokens or 0) > _COSTLY * withheld.tokens:
            more = (drawn.tokens or 0) / withheld.tokens - 1
            yield revision, f"its trial showed no gain, and runs that have it take {more:.0%} more tokens"


def start_evolve(state: CurateState, services: Services) -> CurateState:
    """Once for a revision, when most of its latest scored runs failed. A trial under way has its say first."""
    store, least, evolving = services.store, services.settings.min_score, list[str]()
    for revision_id in store.uses.failing_since(state["since"] - _DAY, least):
        scores, job_id = store.uses.scores(revision_id, _RECENT), derive_id("evolve", revision_id)
        failing = len(scores) >= _LEAST_SCORED and fmean(score < least for score in scores) > 0.5
        if failing and len(evolving) < _MOST_EVOLVING and not store.trials.running(revision_id):
            with store.database.write():
                if store.jobs.enqueue(job_id, "evolve", revision_id):
                    revision = store.revisions.get(revision_id)
                    why = f"{sum(score < least for score in scores)} of its last {len(scores)} scored runs failed"
                    store.lifecycle.log("evolve", revision, _CURATOR, why)
                    evolving.append(f"{revision.name}: {why}")
    store.lifecycle.curated(state["began_at"], state["version"])
    if evolving:
        services.wake()
    return {"evolving": evolving, "read_only": []}
