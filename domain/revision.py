"""Proposals, what the gates find in them, and the revisions that they become."""

import difflib
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from skillgrove.domain.edits import Edit
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.skill import Skill

Action = Literal["create", "update", "retire"]
Status = Literal["rejected", "pending_eval", "pending_approval", "active", "archived"]
Source = Literal["learn", "evolve", "build", "curate", "graph", "file", "folder", "edit"]
BY_A_PERSON: tuple[Source, ...] = ("file", "folder", "edit")
BY_A_MODEL: tuple[Source, ...] = ("learn", "evolve", "build", "curate")

WAITING: tuple[Status, ...] = ("pending_approval", "pending_eval")
# Those who decide, and are not people.
LEARNER, EVIDENCE, TRIAL, TIMEOUT, SOURCES = "learner", "evidence", "trial", "timeout", "sources"


class Finding(BaseModel):
    """One gate's objection. `status` is where it sends the proposal; None only warns."""

    model_config = ConfigDict(frozen=True)

    gate: str
    reason: str
    status: Literal["rejected", "pending_eval", "pending_approval"] | None = "rejected"
    mendable: bool = Field(default=False, description="Whether the proposer could fix it, given the reason.")
    shadowed: bool = Field(default=False, description="Recorded, and not enforced.")


def deciding(findings: Iterable[Finding]) -> Finding | None:
    """The gravest finding that is enforced."""
    gravity = ["rejected", "pending_eval", "pending_approval"]
    enforced = [finding for finding in findings if finding.status and not finding.shadowed]
    return min(enforced, key=lambda finding: gravity.index(str(finding.status)), default=None)


class Proposal(BaseModel):
    """A change that asks to enter the library. Custom gates and approval callables are given one."""

    id: str
    name: str
    description: str
    text: str = Field(repr=False)
    scope: Scope = SHARED
    action: Action = "create"
    source: Source = "learn"
    parent_id: str | None = None
    edits: list[Edit] = Field(default_factory=list, description="What leads from the parent to this text.")
    score: float | None = Field(default=None, description="The outcome of the run that it was learned from.")
    findings: list[Finding] = Field(default_factory=list)

    @cached_property
    def skill(self) -> Skill:
        return Skill(self.name, self.description, self.text)

    @classmethod
    def of(cls, skill: Skill, **fields: object) -> "Proposal":
        return cls.model_validate({"name": skill.name, "description": skill.description, "text": skill.text, **fields})

    @classmethod
    def after(cls, parent: "Proposal | None", skill: Skill, **fields: object) -> "Proposal":
        """An update of the parent, or with none a new skill."""
        return cls.of(
            skill, **{"action": "update" if parent else "create", "parent_id": parent and parent.id, **fields}
        )

    @property
    def reasons(self) -> list[str]:
        return [f"{f.gate}{' (shadow)' if f.shadowed else ''}: {f.reason}" for f in self.findings]

    def finding(self, findings: Iterable[Finding]) -> "Proposal":
        """The proposal with more findings."""
        return self.model_copy(update={"findings": [*self.findings, *findings]})


class Revision(Proposal):
    """A stored proposal. Its text never changes, unless `forget` erases from it."""

    status: Status
    number: int | None = Field(description="1, 2, 3 and so on, given when it first becomes active.")
    withdrawn: bool = Field(description="Rolled back or retired, so gone from old threads too.")
    provisional: bool = Field(description="Neither a person nor a trial has vouched for it.")
    created_at: float
    decided_at: float | None
    decided_by: str | None
    note: str

    @property
    def by_a_person(self) -> bool:
        """Whether a person wrote or approved it."""
        return not self.provisional and self.decided_by != TRIAL

    @property
    def label(self) -> str:
        return f"{self.name} {f'v{self.number}' if self.number else self.id}"


class Decision(BaseModel):
    """A person's answer to a revision that waits."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=False)

    approve: bool
    by: str = Field(min_length=1, description="Who decides.")
    note: str = Field(default="", description="Why.")
    text: str | None = Field(default=None, description="A whole SKILL.md to approve in place of the proposed one.")


def unified_diff(old: str, new: str, old_label: str, new_label: str) -> str:
    return "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), old_label, new_label, lineterm=""))
