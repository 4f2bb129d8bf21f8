"""What a build did, and what shows it."""

from typing import Literal

from pydantic import BaseModel, Field

from skillgrove.domain.records import Spent
from skillgrove.domain.views.sections import Report, Section, cost
from skillgrove.domain.words import clip, single_spaced

BuildStatus = Literal["packaged", "completed", "needs_human", "failed"]
TaskStatus = BuildStatus | Literal["waiting", "blocked", "queued", "running", "cancelled"]

_SHOWN_DIFF = 20_000


class Ran(BaseModel):
    """One command. `code` is None if it was killed for taking too long."""

    command: str
    code: int | None
    output: str
    seconds: float

    @property
    def passed(self) -> bool:
        return self.code == 0

    def __str__(self) -> str:
        ending = "timed out" if self.code is None else f"exit code {self.code}"
        return "\n".join(filter(None, [f"$ {self.command}", self.output.strip(), f"({ending})"]))


class Attempt(BaseModel):
    """One try at a subtask."""

    subtask: str
    number: int
    tree: str = Field(description="Equal for two attempts that left the same files.")
    stronger: bool = False
    summary: str = Field(default="", description="What the executor said. Nothing rests on it.")
    calls: list[str] = []
    diff: str = Field(default="", repr=False)
    ignored: list[str] = Field(default=[], description="What it wrote and git ignores, which is not kept.")
    commands: list[Ran] = []
    verdict: Literal["passed", "commands failed", "checks changed", "no change", "vetoed", "unusable"] | None = None
    feedback: str = ""
    began: float
    ended: float


class Step(BaseModel):
    """A subtask, and what came of it."""

    text: str
    criteria: list[str]
    verify: list[str]
    state: Literal["accepted", "done before", "open"]
    attempts: list[Attempt]


class Reviewed(BaseModel):
    subtask: str
    verdict: str
    feedback: str
    at: float


class BuildReport(Report):
    """The result of `build`. Print it, or `save` it as JSON."""

    task_id: str
    goal: str
    status: BuildStatus
    reason: str
    workspace: str
    subtasks: list[Step] = Field(repr=False)
    reviews: list[Reviewed] = Field(repr=False)
    final_check: list[Ran] = Field(repr=False)
    files: list[str] = Field(description="What the accepted work added, changed or removed.")
    diff: str = Field(repr=False)
    delivered: bool = Field(description="Whether the result is in the workspace.")
    patch: str | None = Field(description="Where the accepted work is, if it is not.")
    question: str | None = Field(description="What a person is asked.")
    skill: str | None = Field(description="The name that it was packaged under.")
    revision_id: str | None
    notes: list[str]
    usage: Spent

    @property
    def verified(self) -> bool:
        """Whether commands bear the result out, and not the auditor alone."""
        return bool(self.final_check) and all(ran.passed for ran in self.final_check)

    def sections(self) -> list[Section]:
        where = [f"The accepted work is a patch, for `git apply`: {self.patch}"] if self.patch else []
        where += [f"Skill: {self.skill}"] if self.status == "packaged" else []
        where += [f"Answer with: skillgrove tasks resume {self.task_id} --answer ..."] if self.question else []
        failed = [a for step in self.subtasks if step.state == "open" for a in step.attempts[-1:] if a.feedback]
        return [
            Section(f"{clip(single_spaced(self.goal), 100)}: {self.status}", [self.reason, *where, *self.notes]),
            Section("Timeline", chart=self._chart if any(step.attempts for step in self.subtasks) else None),
            Section(
                "Subtasks",
                columns=["", "state", "attempts", "subtask"],
                rows=[
                    [number, step.state, ", ".join(a.verdict or "open" for a in step.attempts), clip(step.text, 100)]
                    for number, step in enumerate(self.subtasks, 1)
                ],
            ),
            Section("Last failure", [line for attempt in failed for line in attempt.feedback.splitlines()]),
            Section("Final check", [line for ran in self.final_check for line in clip(str(ran), 2000).splitlines()]),
            Section("Diff", clip(self.diff, _SHOWN_DIFF).splitlines(), diff=True),
            cost(self.usage, ""),
        ]

    def _chart(self) -> str:
        from skillgrove.domain.views.charts import building  # slow to import

        return building(self)


class QueuedTask(BaseModel):
    """A task in the queue."""

    id: str
    name: str | None = Field(description="The id that it was given.")
    goal: str
    workspace: str
    priority: str
    depends_on: list[str]
    status: TaskStatus
    detail: str = Field(description="What it waits for, or why it failed.")
    has_report: bool
    created_at: float
