"""Find what the library knows already, so that the reviewer is asked only about the rest."""

from skillgrove.domain.draft import Draft
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.signals import Recovery, Signals
from skillgrove.nodes.learn.record import signals
from skillgrove.nodes.learn.state import LearnState
from skillgrove.nodes.learn.thrift import error_is_due, run_is_due
from skillgrove.nodes.services import Services

_MOST_ERRORS = 3
_MOST_SKILLS = 3
_MOST_TRIES = 6  # at one error, by all runs together
_RECENT_RUNS, _RUNS_TO_JUDGE = 50, 4


def recall(state: LearnState, services: Services) -> LearnState:
    """An error that the ledger has an answer to costs no model call: the run just becomes more evidence for it."""
    run, store = signals(state, services), services.store
    errors, borne_out, thrifty = [], None, state.get("thrifty") and services.given_policy is None
    for recovery in run.recoveries:
        wordings = store.ledger.keyed(run.scope, [recovery.key])
        known = [lesson for lesson in wordings if lesson.state != "dropped"]
        store.ledger.support([lesson.id for lesson in known if lesson.state != "refused"][-1:], run.trace)
        if known and all(lesson.state == "pending_eval" for lesson in known):
            borne_out = borne_out or (
                None if score(run) < services.settings.min_score else _again(services, run, known[-1])
            )
        elif sum(len(lesson.revisions) for lesson in wordings) < _MOST_TRIES and (
            not known or _keeps_failing(services, run, recovery, known[-1])
        ):
            errors += [recovery.key] if not thrifty or error_is_due(services, run, recovery) else []

    succeeded = sum(step.succeeded for step in run.steps)
    judged = bool(run.outcome and (run.outcome.note or run.outcome.score < services.settings.min_score))
    more = bool(run.corrections or judged or succeeded >= services.settings.min_tool_calls or not run.recoveries)
    # A run that did nothing but meet outages shows nothing, however it was scored.
    outage = any(step.passing_fault for step in run.steps) and not (run.tool_calls or run.corrections)
    familiar = bool(more and not outage and thrifty and not run_is_due(services, run))
    reason = "it is like runs that were reviewed" if familiar else "the ledger has this lesson already"
    return {
        "errors": errors[:_MOST_ERRORS],
        "whole_run": more and not outage and not familiar,
        "related": _related(services, run),
        "draft": borne_out.model_dump(mode="json") if borne_out else None,
        "reasons": ["a passing fault teaches nothing" if outage else reason],
    }


def has_news(state: LearnState) -> bool:
    return bool(state["errors"] or state["whole_run"])


def score(run: Signals) -> float:
    """A run that ended in an error failed. With no word on it, a run is taken to have gone well."""
    return run.outcome.score if run.outcome else float(run.trace.error is None)


def _again(services: Services, run: Signals, lesson: Lesson) -> Draft:
    """The draft that a failed run once made, now that a better run has met the same error."""
    waiting = services.store.revisions.get(lesson.revisions[-1])
    draft = Draft(
        scope=run.scope, name=waiting.name, description=waiting.description, tools=sorted(waiting.skill.tools)
    )
    draft.findings = [finding for finding in waiting.findings if finding.gate == "hold"]
    draft.add(lesson.text, lesson.basis, lesson.key)
    return draft


def _keeps_failing(services: Services, run: Signals, recovery: Recovery, lesson: Lesson) -> bool:
    """Whether most runs that were served this wording still made the error. One slip is no reason to reword."""
    current = services.store.revisions.current(lesson.scope, lesson.skill)
    if lesson.state != "live" or not current or current.id not in run.trace.served:
        return False
    recent = map(Signals, services.store.traces.list(run.scope, None, _RECENT_RUNS))
    served = [other for other in recent if current.id in other.trace.served and recovery.tool in other.tools]
    failed = sum(any(again.key == recovery.key for again in other.recoveries) for other in served)
    return len(served) >= _RUNS_TO_JUDGE and failed * 2 > len(served)


def _related(services: Services, run: Signals) -> list[str]:
    """The skills that the run was served, then those nearest to its request and its tools."""
    read = services.store.revisions
    served = [skill.name for skill in read.all_servable(run.trace.served[-2:])]
    asked = " ".join(m.text for m in run.trace.messages if m.type == "human")
    hits = services.store.index.search(
        f"{asked} {' '.join(run.tools)}", run.scope, _MOST_SKILLS, read.version(), wait=True
    )
    names = list(dict.fromkeys([*served, *(hit.name for hit in hits if hit.named)]))[:_MOST_SKILLS]
    return [skill.revision_id for skill in read.named(run.scope, names)]
