"""What can be read off a trace without a model, and the default policy that acts on it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from langchain_core.messages import AIMessage, HumanMessage

from skillgrove.domain.ids import derive_id
from skillgrove.domain.scope import Scope
from skillgrove.domain.speech import is_correction, is_standing
from skillgrove.domain.steps import Step, leaves, read_steps
from skillgrove.domain.trace import Outcome, Trace
from skillgrove.domain.words import tokens

_LOOKAHEAD = 30  # calls between an error and the success that can still be taken for its cure


@dataclass(frozen=True)
class Recovery:
    """A call that failed, and the later call to the same tool that worked."""

    failed: Step
    fixed: Step
    between: tuple[str, ...]

    @property
    def tool(self) -> str:
        return self.failed.tool

    @property
    def changed(self) -> list[str]:
        before, after = self.failed.args, self.fixed.args
        return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))

    @cached_property
    def key(self) -> str:
        """The same for every run that meets this error, whatever its values were."""
        error = (self.failed.result or "")[:1000]
        for _, value in leaves(self.failed.args):
            error = re.sub(rf"(?<!\w){re.escape(value[:1000])}(?!\w)", " ", error) if value else error
        return derive_id(self.tool, sorted({word for word in tokens(error) if word.isalpha()}))


@dataclass(frozen=True)
class Signals:
    """What a policy is given: the new part of one run."""

    trace: Trace

    @property
    def scope(self) -> Scope:
        return self.trace.scope

    @property
    def outcome(self) -> Outcome | None:
        return self.trace.outcome

    @cached_property
    def steps(self) -> list[Step]:
        return read_steps(self.trace.new_messages)

    @property
    def tool_calls(self) -> int:
        """Calls lost to a passing fault do not count."""
        return sum(not step.passing_fault for step in self.steps)

    @cached_property
    def corrections(self) -> list[str]:
        """User messages that dispute an answer, or give a standing instruction."""
        found, answered = [], False
        for position, message in enumerate(self.trace.messages):
            answered = answered or isinstance(message, AIMessage)
            if position >= self.trace.start and isinstance(message, HumanMessage):
                text = str(message.text)
                if (answered and is_correction(text)) or is_standing(text, by_user=True):
                    found.append(text)
        return found

    @cached_property
    def recoveries(self) -> list[Recovery]:
        """One for each distinct error that the agent got past by doing something else."""
        found: dict[str, Recovery] = {}
        for position, step in enumerate(self.steps):
            if step.is_mistake:
                later = [s for s in self.steps[position : position + _LOOKAHEAD] if s.round > step.round]
                if recovery := _recovery(step, later):
                    found.setdefault(recovery.key, recovery)
        return list(found.values())

    @property
    def tools(self) -> frozenset[str]:
        return frozenset(step.tool for step in self.steps)

    @property
    def troubled(self) -> bool:
        """Whether anything went wrong, for a reason that a skill could bear on."""
        errors = any(step.is_mistake for step in self.steps)
        return errors or bool(self.corrections) or (self.outcome is not None and self.outcome.score < 1)


def _recovery(failed: Step, later: list[Step]) -> Recovery | None:
    cures = [step for step in later if step.tool == failed.tool and step.succeeded]
    if not cures:
        return None
    # Of calls made together, the cure is the one most like the call that failed.
    fixed = max(
        (step for step in cures if step.round == cures[0].round),
        key=lambda step: SequenceMatcher(None, str(failed.args)[:500], str(step.args)[:500]).ratio(),
    )
    between = tuple(dict.fromkeys(s.tool for s in later if s.round < fixed.round and s.succeeded))
    return Recovery(failed, fixed, between) if fixed.args != failed.args or between else None


Policy = Callable[[Signals], bool]


@dataclass(frozen=True)
class DefaultPolicy:
    """Review a run with many tool calls, a correction, a recovered error or a reported outcome."""

    min_tool_calls: int = 4

    def __call__(self, run: Signals) -> bool:
        return bool(run.outcome or run.tool_calls >= self.min_tool_calls or run.corrections or run.recoveries)
