"""What the library reports about itself."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from skillgrove.domain.revision import Revision

JobStatus = Literal["queued", "running", "done", "failed", "cancelled"]


class AuditEntry(BaseModel):
    """One thing that happened to the library."""

    seq: int
    at: float
    action: str
    gate: str
    actor: str
    revision_id: str
    skill: str = ""
    scope: str = ""
    reason: str = ""


class Job(BaseModel):
    """A piece of background work."""

    id: str
    kind: str
    subject_id: str = Field(description="A trace to learn from, a task to build, or a revision to evolve.")
    status: JobStatus
    priority: int
    attempts: int
    created_at: float
    due_at: float
    lease: str | None = Field(exclude=True)
    error: str | None
    asked: bool = Field(default=False, exclude=True, description="A caller is waiting for it.")

    @property
    def thread_id(self) -> str:
        """Where its graph keeps its checkpoints."""
        return f"job-{self.id}"


class Usage(BaseModel):
    """Model calls and their tokens."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: getattr(self, name) + getattr(other, name) for name in Usage.model_fields})


class Spent(Usage):
    """All model calls, the agent's own in rollouts included."""

    rollouts: int = 0
    seconds: float = 0
    by_role: dict[str, Usage] = Field(default_factory=dict)


class Run(BaseModel):
    """One run of evolve, compare or build."""

    id: str
    kind: str
    subject: str = Field(description="The skill, or the goal.")
    thread_id: str
    created_at: float
    ended_at: float | None
    outcome: str | None = Field(description="Its verdict or status, once it has one.")


class Metrics(BaseModel):
    """Counters that last across restarts."""

    candidates: int = Field(description="Proposals that reached the gates.")
    promoted: int
    rejected: dict[str, int] = Field(description="By the gate that decided.")
    held: dict[str, int] = Field(description="By the gate that decided.")
    shadowed: dict[str, int] = Field(description="What each gate would have stopped, but for shadow mode.")
    rollbacks: int
    retired: int
    skills: int
    pending: int
    traces: int
    queue_depth: int
    failed_jobs: int
    usage: dict[str, Usage] = Field(description="By role.")
    tokens_today: int


class LearnReport(BaseModel):
    """What came of one run."""

    status: Literal["active", "pending_approval", "pending_eval", "rejected", "archived", "nothing", "queued"]
    reason: str = ""
    revision: Revision | None = None
    trace_id: str
    usage: Usage = Usage()


class Added(BaseModel):
    """What came of one file given to `skills.add`."""

    path: Path
    status: Literal["added", "updated", "unchanged", "held", "skipped"]
    name: str = ""
    revision_id: str = ""
    notes: list[str] = []


class Imported(BaseModel):
    """What came of `traces.add`."""

    traces: int = 0
    unscored: int = 0
    bad_records: int = 0
    problems: list[str] = Field(default=[], description="The first hundred bad records, each with its place.")


class Check(BaseModel):
    """One line of `doctor`."""

    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
