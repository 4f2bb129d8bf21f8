"""The publish graph's state. It is plain JSON, so that any checkpointer can hold it and Studio can show it."""

from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

_EXAMPLE = "---\nname: brew-tea\ndescription: Brew a pot of green tea.\n---\n\n- Let the water cool first.\n"


class PublishInput(TypedDict):
    text: Annotated[str, Field(description="A whole SKILL.md.", examples=[_EXAMPLE])]


class Result(TypedDict, total=False):
    status: Annotated[str, Field(description="The revision's status, or `nothing`.")]
    skill: str
    revision_id: str | None
    reasons: list[str]


class PublishState(Result, total=False):
    text: str | None
    proposal: dict[str, Any] | None
    bundle: str | None  # the run that keeps the proposal's files
    lessons: list[str]
    note: str  # for the audit trail
    seen_version: int | None
    answer: Any
    problem: str | None
