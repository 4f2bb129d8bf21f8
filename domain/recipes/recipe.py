"""A recipe: tool calls whose arguments come from its inputs, or from the results of its earlier steps."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from skillgrove.domain.errors import InputError
from skillgrove.domain.skill import Skill

RECIPE_KEY = "skillgrove-recipe"  # in a skill's metadata
EVERY = "*"
MOST_STEPS = 12
NAME = r"[A-Za-z_][A-Za-z0-9_.-]{0,63}"

Type = Literal["string", "integer", "number", "boolean", "array", "object"]
Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Path = Annotated[str, Field(pattern=rf"^{NAME}(/({NAME}|\*|0))*$")]

_TYPES: dict[Type, type] = {
    "boolean": bool,
    "string": str,
    "integer": int,
    "number": float,
    "array": list,
    "object": dict,
}
_CASTS = {name: TypeAdapter[Any](kind, config=ConfigDict(coerce_numbers_to_str=True)) for name, kind in _TYPES.items()}


def type_of(value: object) -> Type:
    return next((name for name, kind in _TYPES.items() if isinstance(value, kind)), "string")


def cast(value: object, kind: Type) -> Any:
    """Raises ValidationError. A whole number stays one, as JSON has no other."""
    return value if (kind, type(value)) == ("number", int) else _CASTS[kind].validate_python(value)


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Input(_Part):
    """One of the recipe's inputs."""

    input: Name


class Result(_Part):
    """A value in an earlier step's result: the step's id, and the keys that lead to it."""

    result: Path
    type: Type


class Fixed(_Part):
    value: bool | int | float | str | None


Argument = Input | Result | Fixed


class RecipeStep(_Part):
    """With `each`, the tool is called once for each item at that path, and the step's result is a list."""

    id: Name
    tool: Name
    each: Path | None = None
    args: dict[Name, Argument] = {}

    @property
    def needs(self) -> set[str]:
        paths = [self.each, *(arg.result for arg in self.args.values() if isinstance(arg, Result))]
        return {path.partition("/")[0] for path in paths if path}


class Recipe(_Part):
    inputs: dict[Name, Type] = {}
    steps: list[RecipeStep] = Field(min_length=1, max_length=MOST_STEPS)

    @model_validator(mode="after")
    def _refers_backwards(self) -> Self:
        earlier: set[str] = set()
        for step in self.steps:
            inputs = {arg.input for arg in step.args.values() if isinstance(arg, Input)}
            if unknown := (step.needs - earlier) | (inputs - self.inputs.keys()):
                raise ValueError(f"the step {step.id} uses {min(unknown)}, which is no input or earlier step")
            if step.id in earlier:
                raise ValueError(f"two steps have the id {step.id}")
            if step.each and not step.each.endswith(f"/{EVERY}"):
                raise ValueError(f"the `each` of the step {step.id} must end in /{EVERY}")
            earlier.add(step.id)
        return self

    @classmethod
    def of(cls, skill: Skill) -> Self | None:
        """The skill's recipe, if it has one. Raises InputError if that cannot be read."""
        if RECIPE_KEY not in skill.text or RECIPE_KEY not in skill.metadata:
            return None
        try:
            return cls.model_validate_json(str(skill.metadata[RECIPE_KEY]))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise InputError(f"its recipe cannot be read{f' at {place}' if place else ''}: {first['msg']}") from None

    @classmethod
    def usable(cls, skill: Skill) -> Self | None:
        """A person's skill is served even if its recipe cannot be read."""
        with suppress(InputError):
            return cls.of(skill)
        return None

    @cached_property
    def waves(self) -> list[list[RecipeStep]]:
        """The steps, in groups that can run together."""
        depths: dict[str, int] = {}
        for step in self.steps:
            depths[step.id] = max((depths[need] + 1 for need in step.needs), default=0)
        return [[s for s in self.steps if depths[s.id] == depth] for depth in range(max(depths.values()) + 1)]

    @cached_property
    def tools(self) -> frozenset[str]:
        return frozenset(step.tool for step in self.steps)

    @property
    def text(self) -> str:
        """JSON, with a line for each step."""
        steps = ",\n".join(f"  {json.dumps(step.model_dump(exclude_defaults=True))}" for step in self.steps)
        return f'{{"inputs": {json.dumps(self.inputs)}, "steps": [\n{steps}\n]}}\n'

    def accepted(self, given: dict[str, Any]) -> dict[str, Any]:
        """The inputs in their types. Raises InputError, in words for the agent."""
        try:
            if given.keys() == self.inputs.keys():
                return {name: cast(given[name], kind) for name, kind in self.inputs.items()}
        except ValidationError:
            pass
        raise InputError(f"The inputs must be exactly these, with values of these types: {json.dumps(self.inputs)}.")
