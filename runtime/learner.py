"""Run the learn and curate graphs: in the background, at once, or again when an outcome comes in."""

import contextvars
import time
import uuid
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from skillgrove.adapters.run_context import run_context
from skillgrove.domain.curation import CurateReport
from skillgrove.domain.errors import NotFoundError, TokenCapError
from skillgrove.domain.records import Job, LearnReport, Usage
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.signals import Signals
from skillgrove.domain.trace import Outcome, Trace, read_messages
from skillgrove.nodes.learn.record import save_new_part
from skillgrove.nodes.learn.thrift import wants_review
from skillgrove.nodes.publish.outcomes import reconsider
from skillgrove.nodes.publish.trials import tend
from skillgrove.nodes.services import Services
from skillgrove.recorder import enqueue
from skillgrove.worker import Worker

if TYPE_CHECKING:
    from skillgrove.workflows import Workflows


def run_job(graphs: "Workflows", job: Job) -> dict[str, Any]:
    """Start the job's graph, or go on from its last checkpoint. A wait for a person ends the job."""
    graph, config = getattr(graphs, job.kind), graphs.config(job.thread_id)
    given = {"trace_id": job.subject_id, "thrifty": not job.asked} if job.kind == "learn" else {}
    begun = graph.get_state(config)
    # `next` is no guide: it is empty between a node's last write and the checkpoint that follows.
    if not begun.interrupts:
        graph.invoke(None if begun.created_at else given, config, durability="sync")
    state = graph.get_state(config)
    if state.interrupts:
        return {**state.interrupts[0].value, "status": "pending_approval"}
    return dict(state.values)


def learn_now(services: Services, worker: Worker, given: object, outcome: object, scope: Scope) -> LearnReport:
    services.require_model()
    store = services.store
    if isinstance(given, Trace):
        thread = given.model_copy(update={"messages": read_messages(given.messages)})
    else:
        thread = Trace.model_construct(messages=read_messages(given))
    thread.scope = next((s for s in (scope, thread.scope) if s != SHARED), run_context().scope)
    with store.database.write():
        trace = save_new_part(services, thread, Outcome.of(outcome) or thread.outcome)
        job_id = enqueue(services, trace)
        if store.jobs.get(job_id).status in ("failed", "cancelled"):
            store.jobs.retry(job_id)
        elif store.jobs.get(job_id).status == "done" and store.kinds.was_passed_over(trace.id):
            store.jobs.reopen(job_id)
        job = store.jobs.claim("learn", services.settings.lease_seconds, job_id)
    try:
        result = (
            worker.run(job.model_copy(update={"asked": True}))
            if job
            else _as_another_worker_left_it(services, job_id, trace)
        )
    except TokenCapError as error:
        result = {"status": "queued", "reasons": [str(error)]}
    finally:
        worker.wake()
    spent = store.spend.by_role(trace.id).values()
    return LearnReport(
        status=result["status"],
        reason="; ".join(result["reasons"]),
        revision=store.revisions.find(result.get("revision_id")),
        trace_id=trace.id,
        usage=sum(spent, Usage()),
    )


def _as_another_worker_left_it(services: Services, job_id: str, trace: Trace) -> dict[str, Any]:
    store = services.store
    while (job := store.jobs.get(job_id)).status == "running" and job.due_at > time.time():
        time.sleep(0.02)
    if job.status != "done":
        return {"status": "queued", "reasons": [job.error or "another worker has it"]}
    tried = [i for lesson in store.ledger.of_trace(trace.id) for i in lesson.revisions]
    revision = store.revisions.find(tried[-1] if tried else None)
    status = revision.status if revision else "nothing"
    return {"status": status, "revision_id": revision and revision.id, "reasons": ["this run was reviewed already"]}


def curate_now(services: Services, graphs: "Workflows", read_only: Sequence[str]) -> CurateReport:
    """A round that is cut short loses nothing: the next finds the same work."""
    thread_id = f"curate-{uuid.uuid4().hex}"
    run: Any = partial(graphs.curate.invoke, {"read_only": read_only}, graphs.config(thread_id), durability="exit")
    try:
        return CurateReport(**contextvars.Context().run(run))
    finally:
        services.store.threads.drop(thread_id)


def feed_back(services: Services, run_id: str, outcome: Outcome) -> None:
    store = services.store
    trace = next(iter(store.traces.list(None, run_id, 1)), None) or store.traces.find(run_id)
    if trace is None:
        raise NotFoundError(f"No run was recorded on the thread {run_id!r}. Pass the thread_id of the agent's config.")
    outcome.note = services.redact.text(outcome.note)
    with store.database.write():
        store.traces.set_outcome(trace.id, outcome)
        if wants_review(services, Signals(trace := trace.model_copy(update=outcome.model_dump()))):
            enqueue(services, trace)
    reconsider(services, trace.id)
    tend(services, scored=trace.served)
