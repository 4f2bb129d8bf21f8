"""LangSmith's runs: whole, or as the `post` and `patch` that each is sent in."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from skillgrove.adapters.traces.call_tree import Call, rebuild
from skillgrove.domain.message_forms import as_messages, is_message
from skillgrove.domain.trace import Trace


def trace_of(run: Mapping[str, Any]) -> str | None:
    return run.get("trace_id") or run.get("id") if "run_type" in run or "dotted_order" in run else None


def runs(records: Sequence[Mapping[str, Any]]) -> Trace:
    """The score is the root run's feedback, where it has exactly one kind."""
    whole: dict[str, dict[str, Any]] = {}
    for record in _with_children(records):
        whole.setdefault(record["id"], {}).update({key: value for key, value in record.items() if value})
    messages, error = rebuild([_call(run) for run in whole.values()])
    root = next((run for run in whole.values() if not run.get("parent_run_id")), {})
    scores = [stats.get("avg") for stats in root.get("feedback_stats", {}).values()]
    metadata = root.get("extra", {}).get("metadata", {})
    return Trace.model_validate(
        {
            "messages": messages or _messages(root.get("outputs", {}).get("messages")),
            "error": error,
            "score": scores[0] if len(scores) == 1 else None,
            "scope": {key: metadata.get(key) for key in ("user_id", "app")},
        }
    )


def _with_children(records: Sequence[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
    for record in records:
        yield record
        yield from _with_children(record.get("child_runs") or [])


def _call(run: Mapping[str, Any]) -> Call:
    call = Call(
        run["id"],
        run.get("parent_run_id"),
        str(run.get("start_time")),
        run.get("end_time", ""),
        "other",
        run.get("name", ""),
        error=run.get("error"),
    )
    outputs = run.get("outputs", {})
    if run.get("run_type") == "llm":
        answers = outputs.get("generations") or outputs.get("choices") or outputs
        call.kind, call.messages = "model", _messages(run.get("inputs", {}).get("messages")) + _messages(answers)
    elif run.get("run_type") == "tool":
        output = outputs.get("output", outputs)
        call.kind = "tool"
        call.result = (
            as_messages(output)[0].text
            if is_message(output)
            else output
            if isinstance(output, str)
            else json.dumps(output)
        )
    return call


def _messages(value: Any) -> list[BaseMessage]:
    """Batches are lists of lists, and a generation wraps its message."""
    if isinstance(value, list):
        return [message for item in value for message in _messages(item)]
    if isinstance(value, Mapping) and "message" in value:
        return _messages(value["message"])
    return as_messages(value) if is_message(value) else []
