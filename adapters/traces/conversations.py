"""Records that each hold one whole conversation."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.checks import PARROTED
from skillgrove.domain.message_forms import as_messages
from skillgrove.domain.scope import Scope
from skillgrove.domain.trace import Outcome, Trace, read_messages

_MESSAGES = ("messages", "traj", "trajectory", "conversation")
_USEFULNESS = {"meaningful": 1.0, "declined": 1.0, "partial": 0.5, "unhelpful": 0.0}


def is_conversation(record: Mapping[str, Any]) -> bool:
    answered = "question" in record and ("response" in record or "final_response" in record)
    return answered or any(isinstance(record.get(key), list) for key in _MESSAGES)


def conversation(record: Mapping[str, Any]) -> Trace:
    """Only the messages, the score and the scope are taken. Other fields may hold the right answer."""
    answer = record.get("final_response") or record.get("response") or ""
    listed = next((record[key] for key in _MESSAGES if isinstance(record.get(key), list) and record[key]), None)
    asked = [("user", record["question"]), ("assistant", answer)] if "question" in record else []
    messages = read_messages(listed or asked)
    # A scored report lists the calls without their results or their turn. They go before the last answer.
    last = max((i for i, message in enumerate(messages) if isinstance(message, AIMessage)), default=len(messages))
    messages[last:last] = [
        m for n, call in enumerate(record.get("tool_calls_detail") or []) for m in _unanswered(n, call)
    ]
    error, scoped = record.get("error"), record["scope"] if isinstance(record.get("scope"), Mapping) else record
    scope = {key: scoped.get(key) for key in Scope.model_fields}
    fields = {
        "messages": messages,
        "scope": scope,
        "thread_id": next((str(record[key]) for key in ("thread_id", "session_id") if record.get(key)), None),
        "error": (answer if error is True else str(error)) if error else None,
    }
    outcome = _outcome(record)
    return Trace.model_validate(fields | (outcome.model_dump() if outcome else {}))


def _unanswered(number: int, call: Mapping[str, Any]) -> list[BaseMessage]:
    asked = as_messages({"type": "tool_call", **call, "id": f"call_{number}"})
    return [*asked, ToolMessage("(not recorded)", tool_call_id=f"call_{number}")]


def _outcome(record: Mapping[str, Any]) -> Outcome | None:
    metrics = record.get("metrics")
    if isinstance(metrics, Mapping) and (judged := metrics.get("response_usefulness")):
        if any(part.get("outcome") == "parroted" for part in record.get("sub_trajectories") or []):
            return Outcome(score=0, note=PARROTED)
        score = _USEFULNESS.get(judged.get("category"))
        return None if score is None else Outcome(score=score, note=judged.get("justification") or "")
    key = next((key for key in ("score", "reward", "outcome", "success") if record.get(key) not in (None, "")), None)
    try:
        outcome = Outcome.of(record[key]) if key else None
    except InputError:
        raise InputError(f"its {key} is {record[str(key)]!r}; give a number from 0 to 1, true or false") from None
    return outcome and Outcome(
        score=outcome.score, note=str(record.get("note") or record.get("feedback") or outcome.note)
    )
