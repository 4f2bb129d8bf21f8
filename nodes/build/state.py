"""The build graph's state. Files are in the private repository, and attempts in the store."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from skillgrove.nodes.publish.state import PublishState

# How a node ended. Code sets it, and the graph's edges go by nothing else.
Outcome = Literal["on", "plan", "retry", "next", "done", "ask", "stop"]


class BuildInput(TypedDict):
    goal: Annotated[str, Field(description="What to build, in words. Or the path of a task file.")]
    workspace: Annotated[str, Field(description="The folder that the result goes to.")]
    verify: NotRequired[Annotated[list[str] | None, Field(description="Shell commands that must pass at the end.")]]
    options: NotRequired[
        Annotated[dict[str, Any] | None, Field(description="Further arguments of build: subtasks, sandbox and more.")]
    ]


class BuildOutput(TypedDict, total=False):
    task_id: Annotated[str, Field(description="`skillgrove runs show` prints its report.")]
    status: Annotated[str, Field(description="packaged, completed, needs_human or failed.")]
    reason: str
    skill: str


class Progress(TypedDict):
    """A subtask as it stands."""

    text: str
    criteria: list[str]
    verify: list[str]
    state: Literal["accepted", "done before", "open"]
    attempts: list[str]


class BuildState(PublishState, total=False):
    goal: str
    workspace: str
    verify: list[str] | None
    options: dict[str, Any] | None
    task_id: str
    outcome: Outcome
    reason: str
    base: str  # the commit of the user's files
    head: str  # the commit of the last accepted subtask
    subtasks: list[Progress]
    carried: list[str]  # a person's commands, from subtasks that a new plan replaced
    objection: str | None
    replans: int
    instructions: str
    reviews: list[dict[str, Any]]
    question: str | None
    answers: list[list[str]]
    final_check: list[dict[str, Any]]
    delivered: bool
    notes: list[str]


def outcome(state: BuildState) -> Outcome:
    return state["outcome"]
