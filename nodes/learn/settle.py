"""After the gates: go back with their reasons, or see whether the lesson can spread."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, cast

from skillgrove.domain.errors import ConflictError
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.revision import Proposal
from skillgrove.domain.sharing import shared_draft
from skillgrove.domain.signals import Recovery, Signals
from skillgrove.nodes.learn.record import signals
from skillgrove.nodes.learn.state import LearnState
from skillgrove.nodes.publish.state import Result
from skillgrove.nodes.services import Services

_MOST_REVIEWS = 3
_MOST_ROUNDS = 200  # each lost round is another run's success, so this bounds how many can contend


def weigh(state: LearnState, services: Services) -> LearnState:
    """Keep the gates' reasons for the reviewer, if it could mend them all."""
    if state["status"] == "stale" and state["rounds"] >= _MOST_ROUNDS:
        raise ConflictError("The skill keeps changing under this job. It will be tried again.")
    findings = Proposal.model_validate(state["proposal"]).findings
    refusals = [finding for finding in findings if finding.status == "rejected" and not finding.shadowed]
    mendable = state["status"] == "rejected" and all(finding.mendable for finding in refusals)
    return {"objections": [finding.reason for finding in refusals] if mendable else []}


def next_step(state: LearnState) -> Literal["revise", "overtaken", "done"]:
    if state["status"] == "stale":
        return "overtaken"
    return (
        "revise" if state["objections"] and 0 < state["reviews"] < _MOST_REVIEWS and not state["own_result"] else "done"
    )


def spread(state: LearnState, services: Services) -> LearnState:
    """Draft for the wider scope a cure that enough different users' runs have each found."""
    if own := state["own_result"]:
        return cast(LearnState, {"draft": None, **own})
    run, store = signals(state, services), services.store
    for recovery in run.recoveries if run.scope.user_id else []:
        if store.ledger.keyed(run.scope.wider, [recovery.key]):
            continue
        evidence = {found[0].scope: found for found in _met_by_users(services, run, recovery.key)}
        if len(evidence) >= services.settings.share_after and (draft := shared_draft(list(evidence.values()))):
            with store.database.write():
                store.ledger.record(draft.lessons[0])
                for _, other, _ in evidence.values():
                    store.ledger.support([draft.lessons[0].id], other.trace)
            own = Result(
                status=state["status"], skill=state["skill"], revision_id=state["revision_id"], reasons=state["reasons"]
            )
            return {"draft": draft.model_dump(mode="json"), "own_result": own, "related": []}
    return {"draft": None}


def _met_by_users(services: Services, run: Signals, key: str) -> Iterator[tuple[Lesson, Signals, Recovery]]:
    """Each live cure for this error that a user of the same app has, with a run of theirs that found it."""
    for lesson in services.store.ledger.peers(run.scope, key):
        if lesson.state == "live" and lesson.basis == "recovery":
            for trace in islice(filter(None, map(services.store.traces.find, lesson.traces)), 1):
                other = Signals(trace)
                yield from ((lesson, other, recovery) for recovery in other.recoveries if recovery.key == key)


def has_draft(state: LearnState) -> bool:
    return state["draft"] is not None
