"""Store the new part of a run, and decide whether it is worth a review."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage

from skillgrove.adapters.run_context import run_context
from skillgrove.domain.errors import NotFoundError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.scope import SHARED
from skillgrove.domain.signals import Signals
from skillgrove.domain.stamp import Stamp
from skillgrove.domain.trace import Outcome, Trace, read_messages, turn_starts, with_context
from skillgrove.nodes.learn.state import LearnState
from skillgrove.nodes.publish.outcomes import reconsider
from skillgrove.nodes.publish.trials import tend
from skillgrove.nodes.services import Services


def record(state: LearnState, services: Services) -> LearnState:
    """Save the run as a trace. From here on the state holds only its id."""
    run, outcome = run_context(), Outcome.of(state.get("outcome"))
    if state.get("messages") is not None or not state.get("trace_id"):
        trace = Trace.model_construct(messages=read_messages(state.get("messages")), scope=run.scope)
        trace = save_new_part(services, trace, outcome)
    else:
        trace = services.store.traces.get(state["trace_id"])
        if not run.scope.may_manage(trace.scope):
            raise NotFoundError(f"There is no trace {trace.id!r} in the scope: {run.scope}.")
        if outcome:
            services.store.traces.set_outcome(trace.id, outcome)
    if run.thread_id:
        services.store.threads.note(run.thread_id, trace.id)
    if outcome or trace.outcome:
        reconsider(services, trace.id)
        tend(services, scored=trace.served if trace.toolset and not state.get("thrifty") else ())
    return {
        "trace_id": trace.id,
        "messages": None,
        "outcome": None,
        "draft": None,
        "proposal": None,
        "revision_id": None,
        "objections": [],
        "reviews": 0,
        "rounds": 0,
        "own_result": None,
        "skill": "",
        "status": "nothing",
        "reasons": ["the policy saw nothing worth a review"],
    }


def worth_reviewing(state: LearnState, services: Services) -> bool:
    return bool(services.policy(signals(state, services)))


def signals(state: LearnState, services: Services) -> Signals:
    return Signals(services.store.traces.get(state["trace_id"]))


def save_new_part(services: Services, thread: Trace, outcome: Outcome | None) -> Trace:
    """Of a whole thread, keep the turns that no stored trace has. The last is always kept."""
    traces, messages = services.store.traces, thread.messages
    starts = [0, *turn_starts(messages)[1:]]
    ids = _turn_ids(messages, starts, thread.scope.key)
    stored = traces.scores(ids[-1000:])
    first = max((turn + 1 for turn, trace_id in enumerate(ids[:-1]) if trace_id in stored), default=0)
    trace = traces.find(ids[-1])
    if trace and thread.scope not in (SHARED, trace.scope):
        ids[-1] = derive_id(ids[-1], thread.scope.key)
        trace = traces.find(ids[-1])
    if trace is None or len(trace.new_messages) < len(messages) - starts[-1] - sum(
        m.type == "system" for m in messages
    ):
        fields = with_context(messages, starts[first]) | {"id": ids[-1], "served": Stamp.all_shown(messages)}
        fields |= {"guards": services.guards, "arms": Stamp.places(messages)}
        # A run that the middleware recorded stays its user's when it is handed in again without one.
        kept = (
            trace.model_dump(include={"thread_id", "tools", "guards", "toolset"}) | {"scope": trace.scope}
            if trace
            else {}
        )
        trace = thread.model_copy(update=fields | kept)
    trace = trace.model_copy(update=outcome.model_dump() if outcome else {}).redacted(services.redact)
    with services.store.database.write():
        traces.save(trace)
    return trace


def _turn_ids(messages: Sequence[BaseMessage], starts: list[int], scope_key: str) -> list[str]:
    """The id that the middleware gave each turn, or else one that derives from the thread so far."""
    ids, chain = [], scope_key
    for start, end in zip(starts, [*starts[1:], len(messages)], strict=True):
        turn = messages[start:end]
        calls = [(m.id, m.tool_calls) for m in turn if isinstance(m, AIMessage)]
        chain = derive_id(chain, [str(message.text) for message in turn], calls)
        stamp = Stamp.find(turn)
        ids.append(stamp.trace_id if stamp else chain)
    return ids
