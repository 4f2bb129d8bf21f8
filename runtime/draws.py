"""Which revision of a skill one thread gets, where a trial is running."""

from collections.abc import Iterable, Sequence
from contextvars import ContextVar

from langchain_core.messages import AnyMessage

from skillgrove.adapters.run_context import RunContext
from skillgrove.domain.stamp import Stamp
from skillgrove.domain.trial import Arm
from skillgrove.snapshot import Snapshot
from skillgrove.store.stored import StoredSkill


class Draws:
    """A thread enters a trial when it is first to get the skill, and only if its runs are recorded."""

    def __init__(self, messages: Sequence[AnyMessage], run: RunContext, trace_id: str, *, recorded: bool) -> None:
        self._messages, self._run, self._trace_id, self._recorded = messages, run, trace_id, recorded
        self.new: list[str] = []

    def resolve(
        self, library: Snapshot, skills: Iterable[StoredSkill], always: Sequence[str] = ()
    ) -> list[StoredSkill]:
        return [found for skill in skills if (found := self._one(library, skill, skill.name in always))]

    def withholds(self, library: Snapshot, skill: StoredSkill) -> bool:
        """Whether the thread is to hear nothing of the skill. Asking enters it into no trial."""
        trial = library.trial(skill.revision_id)
        if not trial or trial.control_id:
            return False
        arm = self._arm(skill.revision_id)
        return not arm.served if arm else trial.candidate and not self._recorded

    def _one(self, library: Snapshot, skill: StoredSkill, always: bool) -> StoredSkill | None:
        if not (trial := library.trial(skill.revision_id)):
            return skill
        control = library.revision(trial.control_id) if trial.control_id else None
        if control is None and (trial.control_id or always):
            return skill
        if not (arm := self._arm(skill.revision_id)):
            if skill.revision_id in Stamp.all_shown(self._messages):
                return skill
            if not self._recorded:
                return control if trial.candidate else skill
            # Without a thread's id, the messages carry the draw from here on.
            thread = f"{self._run.scope.key} {self._run.thread_id or self._trace_id}"
            self.new.append(str(arm := Arm(skill.revision_id, trial.serves(thread))))
        return skill if arm.served else control

    def _arm(self, revision_id: str) -> Arm | None:
        arms = map(Arm.read, (*Stamp.all_arms(self._messages), *self.new))
        return next((arm for arm in arms if arm.revision_id == revision_id), None)


# Set by the middleware while one of the library's own tools runs.
current: ContextVar[Draws | None] = ContextVar("draws", default=None)
