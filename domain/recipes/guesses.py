"""The steps that could account for a recorded call. Most are coincidence, which other runs then show."""

import re
from collections.abc import Container, Iterator, Mapping
from itertools import count, islice, product
from typing import Any

from skillgrove.domain.recipes.calls import Call
from skillgrove.domain.recipes.recipe import EVERY, NAME, Argument, Fixed, Input, Recipe, RecipeStep, Result, type_of
from skillgrove.domain.recipes.stretch import Stretch
from skillgrove.domain.values import PERSONAL_KEY

_MOST_GUESSES = 32  # for one call
_MOST_PATHS = 4  # for one argument
_DEEPEST = 12
_FIELD = re.compile(r"[A-Za-z_][A-Za-z_-]{0,38}\d?")  # any other key is an id, in a collection
_SETTING = re.compile(r"[a-z_]{1,24}|[A-Z_]{1,24}")


def places(results: Mapping[str, Any]) -> dict[object, list[str]]:
    """Where each value stands in the steps' results. A list of values is under their tuple."""
    found: dict[object, dict[str, None]] = {}
    gathered: dict[str, list[str]] = {}

    def visit(data: Any, path: str, first: str | None, depth: int) -> None:
        if isinstance(data, dict | list) and depth < _DEEPEST:
            for key, item in data.items() if isinstance(data, dict) else enumerate(data):
                part = key if isinstance(key, str) and _FIELD.fullmatch(key) else EVERY
                head = first and (f"{first}/{part}" if part != EVERY else f"{first}/0" if key == 0 else None)
                visit(item, f"{path}/{part}", head, depth + 1)
        elif isinstance(data, str | int | float) and not isinstance(data, bool) and data != "":
            found.setdefault(str(data), {}).update(dict.fromkeys(filter(None, (path, first))))
            gathered.setdefault(path, []).append(str(data))

    for step, data in results.items():
        visit(data, step, step, 0)
    for path, values in gathered.items():
        if EVERY in path:
            found.setdefault(tuple(values), {})[path] = None
    return {value: list(paths) for value, paths in found.items()}


def is_setting(name: str, value: object) -> bool:
    """Whether a value that never varied may be written into a skill: a switch, a limit or a keyword."""
    if value is None or isinstance(value, bool):
        return True
    plain = abs(value) <= 1_000 if isinstance(value, int | float) else bool(_SETTING.fullmatch(str(value)))
    return plain and not PERSONAL_KEY.search(name)


def longer(
    recipe: Recipe, call: Call, stretch: Stretch, inputs: Mapping[str, Any], where: Mapping[object, list[str]]
) -> Iterator[Recipe]:
    """The recipe with one more step, in each way that would make the call. The likelier come first."""
    if not all(re.fullmatch(NAME, name) for name in (call.tool, *call.args)):
        return
    step_id = _free(call.tool, {step.id for step in recipe.steps})
    choices = [list(_sources(name, value, stretch, inputs, where)) for name, value in sorted(call.args.items())]
    for chosen in islice(product(*choices), _MOST_GUESSES):
        args = dict(zip(sorted(call.args), chosen, strict=True))
        lists = [
            arg.result.rpartition(EVERY)[0] + EVERY
            for arg in chosen
            if isinstance(arg, Result) and arg.type != "array" and EVERY in arg.result
        ]
        each = max(lists, key=len, default=None)
        if all(str(each).startswith(other) for other in lists):
            more = {arg.input: type_of(call.args[name]) for name, arg in args.items() if isinstance(arg, Input)}
            step = RecipeStep(id=step_id, tool=call.tool, each=each, args=args)
            yield Recipe(inputs=more | recipe.inputs, steps=[*recipe.steps, step])


def _free(name: str, taken: Container[str]) -> str:
    return name if name not in taken else next(free for n in count(2) if (free := f"{name[:60]}_{n}") not in taken)


def _sources(
    name: str, value: Any, stretch: Stretch, inputs: Mapping[str, Any], where: Mapping[object, list[str]]
) -> Iterator[Argument]:
    same = [Input(input=known) for known, given in inputs.items() if given == value]
    yield from same
    paths = where.get(tuple(map(str, value)) if isinstance(value, list) else str(value), [])
    for path in sorted(paths, key=lambda path: (path.rpartition("/")[2] != name, len(path)))[:_MOST_PATHS]:
        yield Result(result=path, type=type_of(value))
    if not same and value is not None and stretch.was_said(value):
        yield Input(input=_free(name, inputs))
    if is_setting(name, value):
        yield Fixed(value=value)
