"""Look through recent runs for chains of calls that could be one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from skillgrove.domain.curation import Plan
from skillgrove.domain.edits import Edit, rules
from skillgrove.domain.recipes.mining import LEAST_DERIVED, Found, mine
from skillgrove.domain.recipes.recipe import Recipe
from skillgrove.domain.recipes.stretch import Stretch, stretches
from skillgrove.domain.recipes.wording import as_skill, by_hand, subjects, subjects_of
from skillgrove.domain.revision import Revision
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import Skill
from skillgrove.domain.toolset import ToolHistory
from skillgrove.nodes.curate.state import MOST_CHANGES, CurateState
from skillgrove.nodes.services import Services

Known = list[tuple[Revision, Recipe]]

_OF_A_CHAIN = 60
_LATEST, _LATEST_WHEN_ASKED = 300, 5_000


def find_recipes(state: CurateState, services: Services) -> CurateState:
    """No model is asked. Only successful runs count, and only tools that were marked read-only."""
    store, named = services.store, state.get("read_only") or []
    read_only = ToolHistory(store.toolsets.all()).read_only.union(named)
    if not read_only:
        return {}
    traces = store.traces.list(None, None, _LATEST_WHEN_ASKED if named else _LATEST)
    traces += store.traces.several(set(store.kinds.chains(state["since"], _OF_A_CHAIN)) - {t.id for t in traces})
    by_scope: dict[Scope, list[Stretch]] = defaultdict(list)
    for trace in traces:
        if not trace.error and (trace.score is None or trace.score >= services.settings.min_score):
            for stretch in stretches(trace, read_only):
                for scope in {trace.scope, Scope(app=trace.scope.app)}:
                    by_scope[scope].append(stretch)
    plans: list[Plan] = []

    @cache
    def known(key: str) -> Known:
        return [(each, recipe) for each in store.revisions.recipes(key) if (recipe := Recipe.usable(each.skill))]

    for scope in sorted(by_scope, key=lambda scope: len(scope.visible)):
        if len(by_scope[scope]) >= LEAST_DERIVED:
            plans += _plans(services, scope, by_scope[scope], [*chain(*map(known, scope.visible))], plans)
    return {"plans": [*state["plans"], *(plan.model_dump(mode="json") for plan in plans[:MOST_CHANGES])]}


def _plans(services: Services, scope: Scope, runs: list[Stretch], known: Known, planned: Sequence[Plan]) -> list[Plan]:
    coming = [Recipe.usable(Skill.parse(plan.text)) for plan in planned if plan.scope.key in scope.visible]
    # One that the curator archived may be found again. One that a person, a gate or a trial stopped is not.
    standing = [recipe for revision, recipe in known if revision.status != "archived" or revision.withdrawn]
    live = [(revision, recipe) for revision, recipe in known if revision.status == "active" and revision.scope == scope]
    runs = [run for run in runs if not any(_explains(recipe, run) for recipe in filter(None, coming))]
    fresh = [run for run in runs if not any(_explains(recipe, run) for recipe in standing)]
    plans = [plan for revision, recipe in live for plan in _widened(services, revision, recipe, runs)]
    for found in mine(fresh):
        same_tools = next((pair for pair in live if pair[1].tools == found.recipe.tools), None)
        if _may_spread(services, scope, [*found.derived, *found.reproduced]):
            plans += _new(services, scope, found, same_tools, runs)
    return plans


def _explains(recipe: Recipe, run: Stretch) -> bool:
    """A run that went on from where the recipe ends may hold a longer one."""
    return run.follows(recipe) and all(each.call.tool in recipe.tools for each in run.calls.values())


def _may_spread(services: Services, scope: Scope, runs: Sequence[Stretch]) -> bool:
    """What users' runs show is served beyond them only if enough of them show it."""
    scopes = {run.trace.scope for run in runs}
    return scopes == {scope} or len(scopes) >= services.settings.share_after


def _new(
    services: Services, scope: Scope, found: Found, old: tuple[Revision, Recipe] | None, runs: Sequence[Stretch]
) -> Iterator[Plan]:
    """Where the tools' results have changed their shape, it replaces the recipe that no longer fits."""
    support = [*found.derived, *found.reproduced]
    skill = as_skill(found.recipe, subjects(support, services.settings.share_after))
    if old:
        revision, recipe = old
        since = min(run.trace.created_at for run in support)
        if sum(run.follows(recipe) for run in runs if run.trace.created_at >= since) >= len(support):
            return
        if by_hand(recipe) not in rules(revision.skill.body):
            return
        edit = Edit(op="replace_rule", target=by_hand(recipe), text=by_hand(found.recipe))
        skill = as_skill(found.recipe, subjects_of(revision.skill), revision.skill.edited([edit]))
    elif (name := services.store.revisions.free_name(scope, skill.name)) != skill.name:
        skill = as_skill(found.recipe, subjects_of(skill), Skill(name, "", skill.text))
    yield _plan(skill, scope, found.evidence, support)


def _widened(services: Services, revision: Revision, recipe: Recipe, runs: Sequence[Stretch]) -> Iterator[Plan]:
    """Requests that a search did not match to the recipe lend it their words."""
    ids = set(services.store.revisions.ever_served(revision.name))
    missed = [r for r in runs if not (ids.intersection(r.trace.served) or r.trace.arms) and _explains(recipe, r)]
    known = subjects_of(revision.skill)
    if revision.source == "curate" and missed and _may_spread(services, revision.scope, missed):
        skill = as_skill(
            recipe, [*dict.fromkeys([*known, *subjects(missed, services.settings.share_after)])], revision.skill
        )
        if subjects_of(skill) != known:
            yield _plan(skill, revision.scope, f"{len(missed)} runs followed it by hand, in other words", missed)


def _plan(skill: Skill, scope: Scope, why: str, runs: Sequence[Stretch]) -> Plan:
    traces = [run.trace.id for run in runs[:_OF_A_CHAIN]]
    return Plan(kind="recipe", skill=skill.name, scope=scope, why=why, text=skill.text, traces=traces)
