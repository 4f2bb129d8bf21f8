"""Find recipes in recorded runs. Each is derived from some, and must reproduce the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillgrove.domain.ids import derive_id
from skillgrove.domain.recipes.guesses import is_setting, longer, places
from skillgrove.domain.recipes.recipe import MOST_STEPS, NAME, Fixed, Input, Recipe, RecipeStep, type_of
from skillgrove.domain.recipes.stretch import FOLLOWS, Recorded, Stretch

LEAST_DERIVED, LEAST_REPLAYED = 3, 2
_MOST_DERIVED = 40
_MOST_TRIED = 24
# The share of a chain's runs that must go on to a step. One that needs no result is easily there by chance.
_DEPENDENT_SHARE, _INDEPENDENT_SHARE = 0.2, 0.8
_MOST_WRONG = 0.1

Start = tuple[Stretch, Recorded]


class Found(NamedTuple):
    recipe: Recipe
    derived: list[Stretch]
    reproduced: list[Stretch]
    replayed: int  # the held-out runs that it applies to

    @property
    def evidence(self) -> str:
        return (
            f"derived from {len(self.derived)} runs; it reproduces {len(self.reproduced)} "
            f"of the {self.replayed} others that took this path"
        )


def mine(stretches: Sequence[Stretch]) -> list[Found]:
    """The longest chain first. No run is counted for two."""
    found: list[Found] = []
    for derive, held_out in _openings(stretches):
        while len(derive) >= LEAST_DERIVED and (chains := list(_grow(derive))):
            checked = (_replayed(recipe, starts, held_out) for recipe, starts in reversed(chains))
            admitted = next(filter(None, checked), None)
            found += [admitted] if admitted else []
            spent = admitted.derived if admitted else [stretch for stretch, _ in chains[-1][1]]
            derive = [start for start in derive if start[0] not in spent]
    kept: list[Found] = []
    for each in sorted(found, key=lambda each: (-len(each.recipe.steps), -len(each.derived))):
        # The tail of a longer chain is a chain too, but only where it stood alone.
        alone = [s for s in (*each.derived, *each.reproduced) if all(not s.follows(k.recipe) for k in kept)]
        if len(alone) >= LEAST_DERIVED + LEAST_REPLAYED and all(k.recipe.tools != each.recipe.tools for k in kept):
            kept.append(each)
    return kept


def _openings(stretches: Sequence[Stretch]) -> Iterator[tuple[list[Start], list[Stretch]]]:
    """For each kind of first call, the runs to derive from and those to hold out. Equal openings are never parted."""
    kinds: dict[tuple[str, ...], dict[str, list[Start]]] = defaultdict(lambda: defaultdict(list))
    for stretch in stretches:
        for first in {each.call.tool: each for each in reversed(stretch.calls.values())}.values():
            kind = (first.call.tool, *sorted(first.call.args))
            if all(re.fullmatch(NAME, name) for name in kind):
                kinds[kind][derive_id(first.call.key, first.result)].append((stretch, first))
    for _, by_opening in sorted(kinds.items()):
        derive: list[Start] = []
        held_out: list[Stretch] = []
        for number, opening in enumerate(sorted(by_opening)):
            # Of equal openings, one for each way in which the run went on.
            starts = {frozenset(start[0].calls): start for start in by_opening[opening]}.values()
            if number % 5 in (1, 3) or len(derive) >= _MOST_DERIVED:
                held_out += [stretch for stretch, _ in starts]
            else:
                derive += starts
        yield derive, held_out


def _grow(starts: list[Start]) -> Iterator[tuple[Recipe, list[Start]]]:
    """Ever longer recipes, each with the runs that bear it out."""
    recipe = _first_step(starts)
    while len(recipe.steps) < MOST_STEPS:
        best, most = None, (0, 0)
        for guess in _guesses(recipe, starts):
            counts = [(start, *_new_calls(guess, recipe, start)) for start in starts]
            fitting, dependent = [start for start, made, _ in counts if made], bool(guess.steps[-1].needs)
            hits, extra = sum(made for _, made, _ in counts), sum(more for _, made, more in counts if made)
            share = _INDEPENDENT_SHARE if not dependent else _DEPENDENT_SHARE if len(recipe.waves) > 1 else 0
            merit = (2 * hits - extra, len(fitting))
            if (
                hits > extra
                and _distinct(fitting) >= LEAST_DERIVED
                and len(fitting) >= share * len(starts)
                and merit > most
            ):
                best, most = (guess, fitting), merit
        if not best:
            return
        recipe, starts = best
        if len(recipe.waves) > 1:
            yield best


def _distinct(starts: Sequence[Start]) -> int:
    return len({derive_id(first.call.key, first.result) for _, first in starts})


def _first_step(starts: Sequence[Start]) -> Recipe:
    stretch, (call, _, _) = starts[0]
    args: dict[str, Input | Fixed] = {}
    for name, value in sorted(call.args.items()):
        steady = all(first.call.args[name] == value for _, first in starts)
        given = value is not None and stretch.was_said(value)
        args[name] = Fixed(value=value) if steady and not given and is_setting(name, value) else Input(input=name)
    inputs = {name: type_of(call.args[name]) for name, arg in args.items() if isinstance(arg, Input)}
    return Recipe(inputs=inputs, steps=[RecipeStep(id=call.tool, tool=call.tool, args=dict(args))])


def _guesses(recipe: Recipe, starts: Sequence[Start]) -> list[Recipe]:
    """The next steps that most runs suggest."""
    votes: Counter[str] = Counter()
    guesses: dict[str, Recipe] = {}
    for stretch, first in starts:
        progress, inputs = stretch.run(recipe, first.call), stretch.inputs(recipe, first.call) or {}
        made, where = {call.key for call in progress.calls}, places(progress.results)
        left = [each.call for key, each in stretch.calls.items() if key not in made and each.round >= first.round]
        own = {
            guess.text: guess for call in left[:_MOST_TRIED] for guess in longer(recipe, call, stretch, inputs, where)
        }
        votes.update(own.keys())
        guesses |= own
    return [guesses[text] for text, count in votes.most_common(_MOST_TRIED) if count >= LEAST_DERIVED]


def _new_calls(guess: Recipe, recipe: Recipe, start: Start) -> tuple[int, int]:
    """Of the calls that the longer recipe adds, how many the run made, and how many it did not."""
    stretch, first = start
    before, after = ({call.key for call in stretch.run(each, first.call).calls} for each in (recipe, guess))
    return len((after - before) & stretch.calls.keys()), len(after - before - stretch.calls.keys())


def _replayed(recipe: Recipe, starts: Sequence[Start], held_out: Sequence[Stretch]) -> Found | None:
    """An agent often stops at the item that it wanted. So the recipe may make further calls, but not most of them."""
    matches = {stretch: stretch.replay(recipe) for stretch in held_out if all(map(stretch.of, recipe.tools))}
    reproduced = [stretch for stretch, match in matches.items() if match in FOLLOWS]
    wrong = sum(match == "wrong" for match in matches.values())
    needed = [key in stretch.calls for stretch in reproduced for key in stretch.calls_of(recipe)[0]]
    if len(reproduced) < LEAST_REPLAYED or wrong > _MOST_WRONG * len(reproduced) or 2 * sum(needed) < len(needed):
        return None
    return Found(recipe, [stretch for stretch, _ in starts], reproduced, len(reproduced) + wrong)
