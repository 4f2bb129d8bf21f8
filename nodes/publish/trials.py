"""Start live trials, and end them as their outcomes decide."""

import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from skillgrove.domain.errors import ConflictError
from skillgrove.domain.revision import TRIAL, Decision, Finding, Revision
from skillgrove.domain.trial import Trial, TrialState, weigh
from skillgrove.nodes.publish.decisions import deciding_on, put_live, successor_of
from skillgrove.nodes.services import Services

_LONGEST_SECONDS = 30 * 86_400


def tend(services: Services, also: Iterable[str] = (), *, scored: Collection[str] = ()) -> list[Trial]:
    """Take in the latest runs and outcomes. Returns the trials that this starts or ends.

    `scored` are the revisions of a run whose outcome has just been reported. Only that starts a trial, and so only
    the application's own settings do.
    """
    store, changed = services.store, []
    for revision_id in sorted(store.uses.tally().union(also, scored)):
        with suppress(ConflictError):  # someone has just changed the skill, and the next look sees that
            trial = store.trials.find(revision_id)
            if trial and trial.state in ("running", "undecided"):
                changed += _look(services, trial)
            elif not trial and revision_id in scored and _is_open(services, revision_id):
                changed += _start(services, store.revisions.get(revision_id))
    if changed:
        store.derive()
    return changed


def _look(services: Services, trial: Trial) -> list[Trial]:
    store, revision_id = services.store, trial.revision_id
    runs, threads = store.uses.of_trial(revision_id)
    weighed = weigh(threads, trial.share)
    over = runs >= trial.most_runs or time.time() - trial.started_at > _LONGEST_SECONDS
    if str(weighed) == trial.evidence and (trial.ended_at or (not over and _is_open(services, revision_id))):
        return []
    with store.database.write():
        if not (now := store.trials.find(revision_id)) or now.state != trial.state:
            return []
        state: TrialState
        if _is_open(services, revision_id):
            state = weighed.verdict or ("undecided" if over else trial.state)
        elif trial.state == "running":
            state = "overtaken"
        else:
            return []
        store.trials.note(trial, state, str(weighed))
        if state == trial.state:
            return []
        trial = trial.model_copy(update={"state": state, "evidence": str(weighed)})
        _conclude(services, revision := store.revisions.get(revision_id), trial)
        heir = store.revisions.current(revision.scope, revision.name) if state == "overtaken" else None
        return [trial, *(_start(services, heir) if heir and heir.parent_id == revision.id else [])]


def _is_open(services: Services, revision_id: str) -> bool:
    """Whether a trial may withhold it: it is active, and no person has approved or pinned it."""
    revision = services.store.revisions.find(revision_id)
    head = revision and services.store.revisions.head(revision.scope, revision.name)
    return bool(revision and revision.provisional and head and head.active_id == revision_id and not head.pinned)


def _conclude(services: Services, revision: Revision, trial: Trial) -> None:
    read, lifecycle, scope, name = services.store.revisions, services.store.lifecycle, revision.scope, revision.name
    lifecycle.mark(scope, name)
    if trial.state == "proven":
        lifecycle.vouch(revision, "proven", actor=TRIAL, note=trial.evidence)
        return
    lifecycle.log(trial.state, revision, TRIAL, trial.evidence)
    if trial.state == "harmful":
        note = f"it did harm: {trial.evidence}"
        if control := read.find(trial.control_id):
            lifecycle.rollback(scope, name, control, actor=TRIAL, note=note)
        else:
            lifecycle.retire(scope, name, actor=TRIAL, note=note)
    elif trial.state == "undecided" and trial.candidate:
        unproven = Finding(
            gate="effectiveness", reason=f"its trial was undecided: {trial.evidence}", status="pending_eval"
        )
        while (active := read.current(scope, name)) and active.id != trial.control_id:
            lifecycle.suspend(active, [unproven], actor=TRIAL)


def _start(services: Services, revision: Revision, *, candidate: bool = False, actor: str = TRIAL) -> list[Trial]:
    store, settings = services.store, services.settings
    if not services.holds_trials or (not candidate and _is_exempt(services, revision)):
        return []
    with store.database.write():
        if store.trials.find(revision.id) or not _is_open(services, revision.id):
            return []
        control_id = revision.parent_id
        # Built on a revision whose own trial it cut short, it answers for that one too.
        cut = store.trials.find(control_id)
        if cut and cut.state in ("running", "overtaken") and store.revisions.get(cut.revision_id).provisional:
            control_id, candidate = cut.control_id, candidate or cut.candidate
        if control_id and not store.revisions.servable(control_id):
            return []
        trial = Trial(
            revision_id=revision.id,
            control_id=control_id,
            share=settings.trial_share,
            most_runs=settings.trial_runs,
            candidate=candidate,
            state="running",
            started_at=time.time(),
            evidence="no outcome yet",
        )
        store.trials.open(trial)
        store.lifecycle.mark(revision.scope, revision.name)
        other = store.revisions.get(control_id).label if control_id else "no skill"
        store.lifecycle.log("trial", revision, actor, f"{trial.share:.0%} of the matching threads get {other}")
    return [trial]


def _is_exempt(services: Services, revision: Revision) -> bool:
    """What evolve has confirmed needs no trial, and what a user asked for is not kept from them."""
    lessons = services.store.ledger.of_revision(revision.id) if revision.scope.user_id else []
    confirmed = revision.source == "evolve" and all(finding.gate != "effectiveness" for finding in revision.findings)
    return confirmed or any(lesson.basis == "user" for lesson in lessons)


def admit_on_trial(services: Services, revision_id: str, *, by: str, note: str = "") -> Trial:
    """Serve a revision that waits for evidence to a share of the matching threads."""
    store = services.store
    revision = store.revisions.get(revision_id)
    if revision.status != "pending_eval" or revision.action == "retire":
        raise ConflictError(f"The revision {revision.id} is not a text in pending_eval, so it cannot enter a trial.")
    if store.trials.find(revision.id):
        raise ConflictError(f"The revision {revision.id} has had its trial. Approve or reject it.")
    successor = successor_of(services, revision, Decision(approve=True, by=by))
    with deciding_on(services, revision):
        active = put_live(services, revision, successor, actor=by, note=note, decided=False)
        if not (started := _start(services, active, candidate=True, actor=by)):
            raise ConflictError(
                "No trial can start: trial_share is 0, shadow is on, or the earlier revision was withdrawn."
            )
    return started[0]
