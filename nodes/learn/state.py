"""The learn graph's state. It holds a trace's id, and never its transcript."""

from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from skillgrove.nodes.publish.state import Result


class LearnInput(TypedDict, total=False):
    messages: Annotated[list[Any] | None, Field(description="The run: user, assistant and tool messages.")]
    outcome: Annotated[float | None, Field(description="How it went, from 0 to 1, if that is known.")]
    trace_id: Annotated[str, Field(description="A stored trace, in place of messages.")]
    thrifty: Annotated[bool, Field(description="Leave it unreviewed, if it is like many before it.")]


class LearnOutput(Result, total=False):
    trace_id: str


class LearnState(LearnInput, LearnOutput, total=False):
    errors: list[str]  # the keys of the overcome errors that need a rule
    whole_run: bool  # whether there is more to review than those errors
    related: list[str]  # the ids of the nearest skills' revisions
    draft: dict[str, Any] | None
    proposal: dict[str, Any] | None
    lessons: list[str]
    seen_version: int | None
    objections: list[str]
    reviews: int
    rounds: int
    own_result: Result | None  # what came of the run itself, set aside while its lesson spreads
