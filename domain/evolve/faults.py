"""What went wrong in each run, read off its trace, and the clusters that runs with one cause form."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from langchain_core.messages import AIMessage

from skillgrove.domain.evolve.answers import Answer, declines, parrots
from skillgrove.domain.evolve.cases import Case, grouped, in_turns
from skillgrove.domain.evolve.checks import PARROTED
from skillgrove.domain.ids import derive_id
from skillgrove.domain.steps import Step, as_json, leaves, read_steps
from skillgrove.domain.trace import Trace
from skillgrove.domain.words import clip, overlap, single_spaced, words

Kind = Literal["parroting", "tool_error", "loop", "crash", "no_tool", "refusal", "overreach", "low_score", "success"]
Focus = Literal["failures", "successes", "both"]

MOST_FAILURE_CLUSTERS, MOST_SUCCESS_CLUSTERS = 8, 2
_LOOP = 3
_PARROTING = "When the user disputed an answer, the agent repeated their claim, without calling a tool to check it."
_SAID = "The scorer said: "
_OF_RESULTS = ("results", "matches", "hits", "items", "records", "rows", "documents", "data")
_ALIKE = 0.5
_MOST_THEMES = 200  # of feedback, so that clustering stays linear


@dataclass(frozen=True)
class Observed:
    """A scored run: a given trace, or a rollout of a case."""

    trace: Trace
    case: Case | None = None

    @property
    def answer(self) -> Answer:
        return Answer.of(self.trace.messages)


class Fault(NamedTuple):
    """`subject` tells apart faults of one kind, and `summary` is the diagnosis in a line."""

    kind: Kind
    subject: str
    summary: str

    @property
    def is_told(self) -> bool:
        """A tool or the scorer has said what is wrong."""
        return self.kind == "tool_error" or self.summary.startswith(_SAID)


@dataclass
class Cluster:
    """Runs that share a fault, or a way of succeeding."""

    fault: Fault
    members: list[Observed] = field(default_factory=list)

    @property
    def id(self) -> str:
        return derive_id(self.fault.kind, self.fault.subject, length=8)

    @property
    def may_be_chance(self) -> bool:
        """One run failed, on no critical case, and neither a tool nor the scorer says why."""
        case = self.members[0].case
        return (
            len(self.members) == 1
            and self.fault.kind != "success"
            and not (self.fault.is_told or (case and case.critical))
        )


def is_parroted(trace: Trace) -> bool:
    return trace.note == PARROTED or parrots(trace.messages)


def has_failed(run: Observed, min_score: float, tools: Mapping[str, str]) -> bool:
    """A success that only parroted a correction is a failure, where there was a tool to check it with."""
    trace = run.trace
    return bool(trace.error or (trace.score is not None and trace.score < min_score) or (tools and is_parroted(trace)))


def clusters(
    runs: Sequence[Observed],
    tools: Mapping[str, str],
    min_score: float,
    focus: Focus,
    given_up: Container[str] = (),
    most: int | None = MOST_FAILURE_CLUSTERS,
) -> list[Cluster]:
    """The best supported first. Their number is bounded, however many runs there are."""
    failures: dict[tuple[str, str], Cluster] = {}
    successes: dict[tuple[str, str], Cluster] = {}
    themes: list[frozenset[str]] = []
    for run in runs:
        steps, failed = read_steps(run.trace.new_messages), has_failed(run, min_score, tools)
        faults = [*_errors(steps)]
        if failed and not any(step.passing_fault for step in steps):
            faults += _conduct(run, steps, bool(tools))
            faults += _by_feedback(run, steps, themes, unexplained=not faults)
        for fault in {fault[:2]: fault for fault in reversed(faults)}.values():
            failures.setdefault(fault[:2], Cluster(fault)).members.append(run)
        if not failed and run.trace.score is not None and (way := _way(run, steps)):
            successes.setdefault(way[:2], Cluster(way)).members.append(run)
    # What code has diagnosed must not be crowded out by the many ways in which a score can just be low.
    hopeful = (cluster for cluster in _largest(failures) if cluster.id not in given_up)
    ranked = in_turns(grouped(hopeful, lambda cluster: cluster.fault.kind == "low_score"))
    failing = sorted(ranked[:most], key=lambda cluster: -len(cluster.members))
    # Right refusals come first: a cure for the failures tends to break them.
    working = sorted(_largest(successes), key=lambda cluster: bool(cluster.fault.subject))[:MOST_SUCCESS_CLUSTERS]
    return failing * (focus != "successes") + working * (focus != "failures")


def _largest(found: Mapping[tuple[str, str], Cluster]) -> list[Cluster]:
    return sorted(found.values(), key=lambda cluster: -len(cluster.members))


def _errors(steps: Sequence[Step]) -> Iterator[Fault]:
    return (_from_a_tool(step, "failed with") for step in steps if step.is_mistake)


def _from_a_tool(step: Step, verb: str) -> Fault:
    said = single_spaced((step.result or "")[:1000])
    for name, value in leaves(step.args):
        if 1 < len(value) < 200:
            said = f"<{name}>".join(re.split(rf"(?<!\w){re.escape(value)}(?!\w)", said))
    subject = " ".join(sorted(word for word in words(re.sub("<[^<>]*>", "", said)) if word.isalpha()))
    return Fault("tool_error", subject or step.tool, f"{step.tool} {verb}: {clip(said, 300)}")


def _found_nothing(step: Step) -> bool:
    data = as_json(step.result or "") if step.succeeded else None
    return data == [] or (isinstance(data, dict) and any(data.get(key) == [] for key in _OF_RESULTS))


def _conduct(run: Observed, steps: Sequence[Step], has_tools: bool) -> Iterator[Fault]:
    calls = Counter((step.tool, str(step.args)) for step in steps)
    if calls and (most := calls.most_common(1)[0])[1] >= _LOOP:
        yield Fault("loop", most[0][0], f"The agent called {most[0][0]} again and again with the same arguments.")
    elif run.trace.error:
        cause = run.trace.error.partition(":")[0][:60]
        yield Fault("crash", cause, f"The run ended without an answer: {clip(run.trace.error, 200)}")
    if is_parroted(run.trace):
        yield Fault("parroting", "", _PARROTING)
    elif run.case and run.case.decline:
        yield Fault(
            "overreach", "", "The agent answered a request that lies outside its job, and should have declined."
        )
    elif has_tools and not steps and not run.trace.error:
        yield Fault("no_tool", "", "The agent replied without calling a tool to look up or do what was asked.")
    elif steps and _found_nothing(steps[-1]):
        yield _from_a_tool(steps[-1], "found nothing")
    elif declines(run.answer):
        yield Fault("refusal", "", "The agent declined a request that it should have answered.")


def _by_feedback(
    run: Observed, steps: Sequence[Step], themes: list[frozenset[str]], *, unexplained: bool
) -> Iterator[Fault]:
    """A scorer's words can name a cause that the trace does not show. An expected answer names none."""
    note = run.trace.note
    told = "" if note.startswith("Expected:") else note
    if told and (unexplained or run.case) and told != PARROTED and not (run.case and run.case.decline):
        asked = words(run.trace.request[:2000])
        own = frozenset(word for word in words(told[:1000]) - asked if word.isalpha())
        theme = next((theme for theme in themes if overlap(own, theme) > _ALIKE), own)
        if theme is own and len(themes) < _MOST_THEMES:
            themes.append(own)
        yield Fault("low_score", " ".join(sorted(theme)), f"{_SAID}{clip(single_spaced(told), 400)}")
    elif unexplained:
        last = f" after a call to {steps[-1].tool}" if steps else ""
        yield Fault("low_score", f"{run.case and run.case.slice}{last}", f"The agent gave a wrong answer{last}.")


def _way(run: Observed, steps: Sequence[Step]) -> Fault | None:
    if declines(run.answer):
        return Fault("success", "", "The agent rightly declined a request that lies outside its job.")
    if tools := " and ".join([*dict.fromkeys(step.tool for step in steps if step.succeeded)][:4]):
        return Fault("success", tools, f"The agent succeeded by calling {tools}.")
    return None


def contrast(failure: Observed, successes: Sequence[Observed]) -> Observed | None:
    """The success whose request is most like the failure's."""
    asked = words(failure.trace.request[:2000])
    return max(successes, key=lambda run: overlap(asked, words(run.trace.request[:2000])), default=None)


def said_by_the_agent(run: Observed) -> str:
    return " ".join(message.text[:2000] for message in run.trace.messages if isinstance(message, AIMessage))


def said_of(run: Observed) -> str:
    """What the agent said in a run, and what the scorer said of it."""
    return f"{said_by_the_agent(run)} {run.trace.note[:1000]}"
