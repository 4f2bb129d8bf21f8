"""The bench on which texts are run: it plays cases, scores them, keeps the results and holds to the budget."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import BaseMessage
from langchain_core.tools import ToolException
from langgraph.errors import GraphRecursionError

from skillgrove.adapters.deadline import OverdueError, within
from skillgrove.adapters.player import AgentPlayer, FunctionPlayer
from skillgrove.adapters.structured import is_passing, usage_of
from skillgrove.adapters.watch import Watch
from skillgrove.domain.errors import BudgetSpentError, HarnessError, InputError, SettingsError, StoreError
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.evidence import Pair
from skillgrove.domain.evolve.faults import Observed
from skillgrove.domain.evolve.options import EvolveOptions
from skillgrove.domain.ids import derive_id
from skillgrove.domain.records import Usage
from skillgrove.domain.skill import Skill
from skillgrove.domain.steps import is_outage, read_steps
from skillgrove.domain.trace import Trace
from skillgrove.domain.words import clip, single_spaced
from skillgrove.nodes.evolve.scorer import Scorer
from skillgrove.nodes.journal import Journal
from skillgrove.store.traces import stored_messages

_TRIES = 3
_QUIET_SECONDS = 20
_FEW_LOST, _MOST_LOST = 3, 0.25
_OWN_FAULTS = (GraphRecursionError, ContextOverflowError, ToolException)
_CALL_LIMITS = ("ModelCallLimitExceededError", "ToolCallLimitExceededError")
_FATAL = (BudgetSpentError, InputError, SettingsError, StoreError)


class Arm(NamedTuple):
    """A text under test. Results are kept by text and `draw`, so another draw means fresh rollouts."""

    skill: Skill | None
    draw: str = "search"

    def key(self, case: Case) -> str:
        return f"rollout/{derive_id(self.skill and _digest(self.skill.text), self.draw, case.key)}"


_digest = lru_cache(64)(derive_id)


@dataclass
class Bench:
    name: str
    player: AgentPlayer | FunctionPlayer
    scorer: Scorer
    journal: Journal
    options: EvolveOptions
    on_progress: Callable[[str], None] = lambda _: None

    def __post_init__(self) -> None:
        self.lost: dict[str, str] = {}  # by rollout, why it could not be had
        self._played, self._counting = 0, threading.Lock()

    def score(self, arm: Arm, case: Case) -> float | None:
        kept = self.journal.get(arm.key(case))
        return None if kept is None else float(kept["score"])

    def scored(self, arm: Arm, cases: Sequence[Case]) -> list[str]:
        """The keys of the cases that it has a score for."""
        return [case.key for case in cases if self.score(arm, case) is not None]

    def observed(self, arm: Arm, cases: Sequence[Case]) -> list[Observed]:
        """The runs that there are of these cases."""
        found = ((arm.key(case), case) for case in cases)
        return [
            Observed(Trace.model_validate({"id": key.partition("/")[2], **kept}), case)
            for key, case in found
            if (kept := self.journal.get(key))
        ]

    def find(self, ids: Collection[str]) -> list[Observed]:
        """Rollouts by their ids. Each is marked as a case's by one that stands for its first request."""
        kept = (Trace.model_validate({"id": i, **run}) for i in ids if (run := self.journal.get(f"rollout/{i}")))
        return [Observed(trace, Case(trace.request or "?")) for trace in kept]

    def pairs(self, old: Arm, new: Arm, cases: Sequence[Case]) -> list[Pair]:
        """A case that lacks either score is left out of both arms."""
        scores = ((case, self.score(old, case), self.score(new, case)) for case in cases)
        return [Pair(case, before, after) for case, before, after in scores if before is not None and after is not None]

    def run(self, arms: Sequence[Arm], cases: Sequence[Case], *, in_pairs: bool = False) -> None:
        """One text's cases go together, which suits prompt caches. `in_pairs`, a drift in the model hits both alike."""
        self.play([(a, c) for c in cases for a in arms] if in_pairs else [(a, c) for a in arms for c in cases])

    def play(self, plays: Sequence[tuple[Arm, Case]]) -> None:
        """Play what has not been played. Raises BudgetSpentError or HarnessError once what is under way has ended."""
        due = {arm.key(case): (arm, case) for arm, case in plays}
        halt = threading.Event()

        def one(arm: Arm, case: Case) -> None:
            try:
                if not halt.is_set():
                    self._play(arm, case, halt)
            except BaseException:
                halt.set()
                raise

        with ThreadPoolExecutor(self.options.concurrency, "skillgrove-rollout") as pool:
            try:
                futures = [
                    pool.submit(copy_context().run, one, arm, case)
                    for key, (arm, case) in due.items()
                    if self.journal.get(key) is None and key not in self.lost
                ]
                while waiting := wait(futures, _QUIET_SECONDS).not_done:
                    self.on_progress(f"  {len(futures) - len(waiting)} of {len(futures)} rollouts are done.")
                for future in futures:
                    future.result()
            finally:
                halt.set()

    def require_most(self, pairs: Sequence[Pair], cases: Sequence[Case]) -> None:
        if self.lost and len(cases) - len(pairs) > _MOST_LOST * len(cases):
            raise self._broken()

    def adopt(self, arm: Arm, case: Case, trace: Trace) -> None:
        """Take a given trace for this case's rollout. It is scored anew, so that all arms have one scorer.

        A user's scorer may expect whatever their own `run` returns, so with those two the trace's score stands.
        """
        own_form = callable(self.scorer.given) and not self.player.request
        if self.journal.get(arm.key(case)) is None and not (own_form and trace.score is None):
            score, note = (trace.score, trace.note) if own_form else self.scorer.score_trace(case, trace)
            run = {"id": trace.id, "scope": trace.scope.model_dump(), "messages": stored_messages(trace.messages)}
            self.journal.keep(arm.key(case), {**run, "score": score, "note": self.journal.services.redact.text(note)})

    def _play(self, arm: Arm, case: Case, halt: threading.Event) -> None:
        for attempt in range(_TRIES):
            try:
                with self.journal.purse.paying():
                    self._once(arm, case)
                return self._count(None, "")
            except _FATAL:
                raise
            except Exception as error:
                last = attempt == _TRIES - 1 or not is_passing(error)
                if last or halt.wait(self.journal.services.settings.retry_seconds * 2**attempt / 4):
                    return self._count(arm.key(case), f"{type(error).__name__}: {clip(str(error), 300)}")
        return None

    def _once(self, arm: Arm, case: Case) -> None:
        journal, purse, began = self.journal, self.journal.purse, time.monotonic()
        watch, heard = (
            Watch(self.player.allowed, purse.check, lambda usage: purse.add(usage.tokens)),
            list[BaseMessage](),
        )
        play = partial(self.player.play, self.name, arm.skill, case, watch, heard)
        output, error, seconds = None, None, min(self.options.rollout_timeout, purse.seconds_left)
        try:
            output = within(seconds, play, "raise rollout_timeout if the agent is just slow")
        except OverdueError:
            watch.stop()
            purse.check(0)
            raise
        except Exception as raised:
            if not _is_the_agents_own(raised):
                raise
            error = f"{type(raised).__name__}: {raised}"
        finally:
            usage = watch.usage if watch.usage.calls else _reported(heard)
            purse.add(usage.tokens - watch.usage.tokens)
            journal.charge(usage, time.monotonic() - began)
        score, note = (0.0, "") if error else self.scorer.score(case, output, heard)
        if score < 1 and (outage := next((step for step in read_steps(heard) if step.passing_fault), None)):
            raise ConnectionError(f"the tool {outage.tool} answered: {outage.result}")
        trace = Trace.model_construct(messages=heard, note=note, error=error).redacted(journal.services.redact)
        run = {"messages": stored_messages(trace.messages), "note": trace.note, "error": trace.error}
        journal.keep(arm.key(case), {**run, "score": score})

    def _count(self, lost: str | None, cause: str) -> None:
        with self._counting:
            self._played += 1
            if lost:
                self.lost[lost] = self.journal.services.redact.text(single_spaced(cause))
                share = _MOST_LOST if len(self.lost) > 3 * _FEW_LOST else 2 * _MOST_LOST
                if len(self.lost) >= _FEW_LOST and len(self.lost) > share * self._played:
                    raise self._broken()

    def _broken(self) -> HarnessError:
        return HarnessError(
            f"{len(self.lost)} of {self._played} rollouts failed for a reason outside the skill, the last with "
            f"{[*self.lost.values()][-1].rstrip('.')}. Mend that, and run it again: finished rollouts are kept."
        )


def _is_the_agents_own(error: Exception) -> bool:
    """A loop, an overlong prompt or a call that its tool refused is the agent's doing, and scores 0."""
    own = isinstance(error, _OWN_FAULTS) or type(error).__name__ in _CALL_LIMITS
    return own and not is_outage(str(error))


def _reported(messages: Sequence[Any]) -> Usage:
    """For a model that LangChain did not see, what the returned messages say of their cost."""
    return sum((usage_of([], message) for message in messages if getattr(message, "usage_metadata", None)), Usage())
