"""Begin a run: read what it is given, split the cases, and make use of the traces."""

from skillgrove.adapters.run_context import run_context
from skillgrove.domain.errors import BudgetSpentError, InputError
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.evidence import LEAST_PAIRS
from skillgrove.domain.ids import derive_id
from skillgrove.domain.words import folded
from skillgrove.nodes.evolve.assignment import Assignment, turns_of
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services


def plan(state: EvolveState, services: Services) -> EvolveState:
    """Check the input, and set aside the cases that will confirm the result."""
    context = run_context()
    request, study = None, services.live.get(str(context.thread_id))
    if study is None:
        request = {**(state.get("options") or {}), **{key: state.get(key) for key in ("cases", "traces", "agent")}}
        study = Study(state["skill"], Assignment.read(services, context.scope, request))
        study.open(derive_id(context.task_id), context.thread_id or derive_id(context.task_id))
    journal, (search, confirm, unused) = study.journal, study.split
    journal.keep("scope", study.work.scope.key)
    journal.keep("parent", study.parent_id)
    journal.keep("fingerprint", study.fingerprint)
    start = study.parent.label if study.parent else f"{study.name}, which does not exist yet"
    work = f"{len(search)} cases to search on and {len(confirm)} to confirm" if study.bench else "no agent to run"
    tell(f"Evolving {start}: {len(study.work.traces):,} traces, {work}. Budget: {study.work.budget}.")
    if unused:
        journal.note("unused", f"{len(unused)} cases were not run: they are marked test, or the budget has no room.")
    if study.bench and len(confirm) < LEAST_PAIRS:
        journal.note("few", f"No gain can be proved on under {LEAST_PAIRS} cases. Give {3 * LEAST_PAIRS} or more.")
    if bad := study.work.bad_records:
        journal.note("bad", f"{len(bad)} records could not be read. The first: {bad[0]}")
    counters: EvolveState = {"round": 0, "dry_rounds": 0, "stopped": None, "finishers": [], "field": []}
    unpublished: EvolveState = {"text": None, "proposal": None, "revision_id": None, "status": "nothing", "reasons": []}
    begun: EvolveState = {"run_id": journal.run_id, "skill": study.name, "request": request}
    return {**begun, **counters, **unpublished, "champion": study.original.model_dump(mode="json")}


def score_traces(state: EvolveState, services: Services) -> EvolveState:
    """A trace that asks what a case asks saves its rollout. One with no score is scored if there is a way."""
    study = study_of(state, services)
    work, journal = study.work, study.journal
    cases, scorer = {case.wording: case for case in study.split.search}, work.scorer(journal)
    asked_for = work.score == "judge" or (callable(work.score) and not work.cases)
    outdated = set(services.store.revisions.ever_served(study.name)) - {study.parent_id}
    unscored = 0
    try:
        for trace in study.traces:
            turns = turns_of(trace)
            case = cases.get(tuple(map(folded, turns)))
            if case and study.bench and not trace.error and outdated.isdisjoint(trace.served):
                study.bench.adopt(study.arm(study.original), case, trace)
            if trace.score is not None or trace.error:
                continue
            if not (turns and (asked_for or (case and not callable(work.score)))):
                unscored += 1
            elif journal.get(f"scored/{trace.id}") is None:
                score, note = scorer.score_trace(case or Case(turns), trace)
                journal.keep(f"scored/{trace.id}", (score, services.redact.text(note)))
    except BudgetSpentError as spent:
        return {"stopped": f"the budget's {spent.limit} ran out while the traces were scored"}
    except InputError as error:
        raise InputError(f"A trace could not be scored. {error}") from error
    if unscored:
        journal.note(
            "unscored",
            f'{unscored} traces have no score, so only their errors were studied. score="judge" scores them.',
        )
    return {}
