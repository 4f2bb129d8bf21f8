"""Lessons: the rules that runs have suggested, and what became of them."""

from typing import Literal

from pydantic import BaseModel, Field

from skillgrove.domain.scope import Scope

Basis = Literal["recovery", "run", "user", "tool_text"]
LessonState = Literal["live", "pending_approval", "pending_eval", "refused", "dropped"]


class Lesson(BaseModel):
    """One rule in the ledger."""

    id: str
    scope: Scope
    text: str
    basis: Basis = Field(description="An error that was overcome, the run itself, a user's word, or a tool's.")
    key: str = Field(default="", description="Equal for lessons from the same error.")
    state: LessonState = Field(default="dropped", description="`refused` is by a person; `dropped`, by a gate.")
    skill: str = Field(default="", description="The skill that it was last proposed for.")
    traces: list[str] = Field(default_factory=list, description="The runs that support it.")
    revisions: list[str] = Field(default_factory=list, description="The edits that were tried for it.")
