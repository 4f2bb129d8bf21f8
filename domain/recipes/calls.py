"""Work out a recipe's calls from the results so far. A live run and a replay both go through this."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from pydantic import ValidationError

from skillgrove.domain.recipes.recipe import EVERY, Argument, Fixed, Input, Recipe, RecipeStep, cast
from skillgrove.domain.steps import as_json

MOST_CALLS = 50  # of one step


class Call(NamedTuple):
    tool: str
    args: dict[str, Any]

    @property
    def key(self) -> str:
        return json.dumps(self, sort_keys=True, default=str)


class Progress(NamedTuple):
    """`due` is the first wave that lacks a result. It is empty once the recipe has ended, or is `stuck`."""

    made: list[list[Call]]
    due: list[Call]
    results: dict[str, Any]
    stuck: bool = False

    @property
    def calls(self) -> list[Call]:
        return [call for wave in (*self.made, self.due) for call in wave]


class _StuckError(Exception):
    """A result does not have the shape that the recipe expects."""


def read_result(text: str) -> Any:
    data = as_json(text)
    return text.strip() if data is None else data


def follow(recipe: Recipe, inputs: Mapping[str, Any], result_of: Callable[[int, Call], Any]) -> Progress:
    """Go through the waves for as long as `result_of` a wave's number and a call is not None."""
    made: list[list[Call]] = []
    results: dict[str, Any] = {}
    for number, steps in enumerate(recipe.waves):
        try:
            by_step = [(step, _calls(step, inputs, results)) for step in steps]
        except (_StuckError, ValidationError):
            return Progress(made, [], results, stuck=True)
        calls = {call.key: call for _, calls in by_step for call in calls}
        found = {key: result_of(number, call) for key, call in calls.items()}
        if not calls or None in found.values():
            return Progress(made, list(calls.values()), results)
        made.append(list(calls.values()))
        for step, own in by_step:
            results[step.id] = [found[call.key] for call in own] if step.each else found[own[0].key]
    return Progress(made, [], results)


def _calls(step: RecipeStep, inputs: Mapping[str, Any], results: Mapping[str, Any]) -> list[Call]:
    """An item that lacks a value, such as an order that has no parcel yet, is passed over."""
    each = step.each.split("/") if step.each else []
    calls, problem = {}, None
    for place, _ in _walk(results, each) if each else [((), None)]:
        try:
            call = Call(step.tool, {name: _value(a, inputs, results, each, place) for name, a in step.args.items()})
            calls[call.key] = call
        except _StuckError as error:
            problem = error
        if len(calls) > MOST_CALLS:
            raise _StuckError
    if problem and not calls:
        raise problem
    return list(calls.values())


def _value(
    arg: Argument, inputs: Mapping[str, Any], results: Mapping[str, Any], each: list[str], place: Sequence[Any]
) -> Any:
    """As far as its path runs with `each`, it means the item at hand. A further star gathers a list."""
    if isinstance(arg, Input):
        return inputs[arg.input]
    if isinstance(arg, Fixed):
        return arg.value
    path, data = arg.result.split("/"), results
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(path, each, strict=False))))
    for key in place[:shared]:
        data = data[key]
    found = [value for _, value in _walk(data, path[shared:]) if value not in (None, "")]
    if not found:
        raise _StuckError
    return cast(found if EVERY in path[shared:] else found[0], arg.type)


def _walk(data: Any, path: Sequence[str], place: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each value at the path, with the keys that lead to it."""
    if not path:
        yield place, data
        return
    keys: Sequence[Any]
    if isinstance(data, list) and path[0] in (EVERY, "0"):
        keys = range(len(data) if path[0] == EVERY else min(len(data), 1))
    elif isinstance(data, dict) and (path[0] == EVERY or path[0] in data):
        keys = list(data) if path[0] == EVERY else path[:1]
    else:
        raise _StuckError
    for key in keys:
        yield from _walk(data[key], path[1:], (*place, key))
