"""A task: what is to be built, how it is checked, and how the work is done."""

import re
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from skillgrove.domain.errors import InputError
from skillgrove.domain.given import Given

MAX_SUBTASKS = 100
PRIORITIES = ("urgent", "high", "medium", "low")
ROLES = ("planner", "reviewer", "executor", "auditor", "stronger")


def _as_list(value: Any) -> Any:
    return [] if value in (None, "") else [value] if isinstance(value, str | int) else value


def _as_priority(value: Any) -> Any:
    named = {f"p{number}": name for number, name in enumerate(PRIORITIES)} | {"normal": "medium"}
    return named.get(said := str(value).strip().lower(), said)


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000, pattern="^[^\\x00]*$")]
Texts = Annotated[list[Text], BeforeValidator(_as_list), Field(default_factory=list)]


class Subtask(Given):
    """One step, which is reviewed, done, verified and audited by itself."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: Text
    criteria: Texts
    verify: Texts = Field(description="Shell commands that must pass, from this step on.")
    done: bool = Field(False, description="It was done and audited elsewhere.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value


class Task(Given):
    """What `build` is to achieve. Only `goal` is needed."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    goal: Text
    id: Text | None = Field(None, description="What other tasks call it in `depends_on`.")
    background: str = ""
    constraints: Texts
    reference_files: Texts = Field(description="Files of the workspace that every role is shown.")
    subtasks: Annotated[list[Subtask], BeforeValidator(_as_list)] = Field(
        [], max_length=MAX_SUBTASKS, description="With none, a planner writes them."
    )
    criteria: Texts = Field(description="What the finished work must meet.")
    verify: Texts = Field(description="Shell commands that must pass at the final check.")
    protect: Texts = Field(description="Patterns of further files that the executor must not change.")
    editable: Texts = Field(description="Patterns of checks that it may change after all.")
    priority: Annotated[Literal["urgent", "high", "medium", "low"], BeforeValidator(_as_priority)] = "medium"
    depends_on: Texts = Field(description="Tasks whose results must have been delivered first.")
    max_attempts: int = Field(3, ge=1, le=100, description="For each subtask.")
    skill: Text | None = Field(None, description="The name to package it under.")

    @property
    def words(self) -> str:
        """All that a person wrote of what is wanted."""
        return "\n".join([self.goal, *self.constraints, *self.criteria, *(subtask.text for subtask in self.subtasks)])


class BuildOptions(Given):
    """The keyword arguments of `build`, beyond the task's own fields. A role's model is a name or a chat model."""

    planner: str | None = Field(None, description="By default, the reviewer's model.")
    reviewer: str | None = Field(None, description="By default, the library's model.")
    executor: str | None = Field(None, description="By default, the library's model.")
    auditor: str | None = Field(None, description="By default, the reviewer's model.")
    stronger: str | None = Field(None, description="The executor from a subtask's second attempt on.")
    sandbox: Literal["auto", "bubblewrap", "docker", "podman", "host"] = Field(
        "auto", description="Never the host by itself."
    )
    image: str = Field("python:3.12-slim", pattern=r"^\w", description="For docker and podman.")
    readable: Texts = Field(description="Further folders that commands can read, such as a toolchain's.")
    network: bool = Field(False, description="Whether commands can reach the network.")
    command_timeout: float = Field(300, gt=0, description="Seconds for one command.")
    steps: int = Field(40, ge=1, description="The executor's model calls in one attempt.")
    tokens: int = Field(5_000_000, ge=0, description="The most that all roles may spend.")
    seconds: float = Field(7_200, ge=0, allow_inf_nan=False, description="The most time. Waiting does not count.")
    package: bool = Field(True, description="Whether finished work becomes a skill.")


def paths_in(text: str) -> list[str]:
    """The words that look like a file's path."""
    found = re.findall(r"(?<![\w./-])[\w./-]*[\w-]\.[A-Za-z]\w{0,4}\b(?![(.]\w|\()|\b(?:Make|Docker)file\b", text)
    return [path for path in dict.fromkeys(found) if path.lower() not in ("e.g", "i.e", "node.js")]


def names_in(text: str) -> list[str]:
    """The functions, flags and other identifiers that a text asks for."""
    found = re.findall(r"\b(\w{2,})\(|(?<![\w-])--(\w[\w-]+)|\b([a-z]+(?:_[a-z0-9]+)+)\b(?![./]\w)", text)
    return [*dict.fromkeys(map("".join, found))]


def refuse_cycles(needs: Mapping[str, Iterable[str]]) -> None:
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise InputError(f"These tasks depend on each other: {' -> '.join(error.args[1])}. Remove one link.") from None
