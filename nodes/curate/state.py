"""The curate graph's state."""

from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from skillgrove.nodes.publish.state import Result

MOST_CHANGES = 20  # of each kind, in one round. The next round finds the rest.


class CurateInput(TypedDict, total=False):
    read_only: Annotated[list[str], Field(description="For imported traces: the tools that recipes may call.")]


class CurateOutput(TypedDict, total=False):
    trials: list[str]
    changes: list[dict[str, Any]]
    flags: list[str]
    evolving: list[str]


class CurateState(CurateInput, CurateOutput, Result, total=False):
    began_at: float
    since: float  # when the round before began
    version: int  # up to which this round has looked for twins
    plans: list[dict[str, Any]]
    proposal: dict[str, Any] | None
    lessons: list[str]
    note: str
