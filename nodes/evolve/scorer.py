"""Score a run: by a check, by a model judge, or by the user's own function."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage
from pydantic import BaseModel

from skillgrove.adapters.awaiting import finished
from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.answers import Answer, own_calls, parrots
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.checks import CHECKS, PARROTED, Scored, check_for, read_score
from skillgrove.domain.trace import Trace
from skillgrove.domain.transcript import transcript
from skillgrove.nodes.journal import Journal

Score = str | Callable[[Case, Any], Any] | None
NAMES = (*CHECKS, "judge")


class Judgement(BaseModel):
    reason: str
    right: bool


def needs_a_judge(score: Score, cases: Sequence[Case]) -> Case | None:
    """The first case that only a model can score. Raises InputError for one that the named check cannot."""
    if callable(score):
        return None
    if score is not None and score not in NAMES:
        raise InputError(f"There is no scorer {score!r}. Give one of {', '.join(NAMES)}, or a function.")
    return next(iter([case for case in cases if check_for(case, score) is None]), None)


@dataclass(frozen=True)
class Scorer:
    """`has_tools`: the agent could have checked a correction."""

    given: Score
    journal: Journal
    has_tools: bool

    def score(self, case: Case, output: Any, messages: Sequence[BaseMessage]) -> Scored:
        if callable(self.given):
            return read_score(finished(self.given(case, output)), case)
        if (self.has_tools or own_calls(messages)) and parrots(messages):
            return 0.0, PARROTED
        if check := check_for(case, self.given):
            return check(case, Answer.of(messages))
        services = self.journal.services
        trace = Trace.model_construct(messages=messages).redacted(services.redact)
        values = {"run": transcript(trace, services.settings.review_chars // 2), "golden": case.expected}
        # Each run is judged by itself: a verdict that two shared would tie their errors together.
        judged = self.journal.ask("judge", Judgement, uuid.uuid4().hex, decline=case.decline, **values)
        return float(judged.right), "" if judged.right else judged.reason

    def score_trace(self, case: Case, trace: Trace) -> Scored:
        return self.score(case, Answer.of(trace.messages), trace.messages)
