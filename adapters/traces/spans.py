"""OpenTelemetry spans, in the GenAI and the OpenInference conventions."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from skillgrove.adapters.traces.call_tree import Call, rebuild
from skillgrove.domain.message_forms import as_messages, is_message
from skillgrove.domain.steps import as_json
from skillgrove.domain.trace import Trace


def trace_of(span: Mapping[str, Any]) -> str | None:
    return _first(span, "trace_id", "traceId") if _first(span, "span_id", "spanId") else None


def spans(records: Sequence[Mapping[str, Any]]) -> Trace:
    messages, error = rebuild([_call(span) for span in records])
    user_id = next(filter(None, (_attributes(span).get("user.id") for span in records)), None)
    return Trace.model_validate({"messages": messages, "error": error, "scope": {"user_id": user_id}})


def _first(record: Mapping[str, Any], *keys: str) -> Any:
    """The SDK's console export keeps the ids under `context`."""
    places = (record, record["context"] if isinstance(record.get("context"), Mapping) else {})
    return next((place[key] for place in places for key in keys if place.get(key) not in (None, "")), None)


def _attributes(span: Mapping[str, Any]) -> Mapping[str, Any]:
    """OTLP lists them, each with a typed value."""
    found = span.get("attributes") or {}
    return (
        {item["key"]: next(iter(item["value"].values()), None) for item in found} if isinstance(found, list) else found
    )


def _call(span: Mapping[str, Any]) -> Call:
    attributes, status = _attributes(span), span.get("status") or {}
    failed = str(_first(status, "code", "status_code")).upper() in ("2", "ERROR", "STATUS_CODE_ERROR")
    call = Call(
        id=_first(span, "span_id", "spanId"),
        parent=_first(span, "parent_span_id", "parentSpanId", "parent_id"),
        start=str(_first(span, "start_time", "startTimeUnixNano")).zfill(30),
        end=str(_first(span, "end_time", "endTimeUnixNano") or "").zfill(30),
        kind="other",
        error=str(_first(status, "message", "description") or "It failed.") if failed else None,
    )
    kind = _first(attributes, "openinference.span.kind", "gen_ai.operation.name")
    if kind in ("TOOL", "execute_tool"):
        call.kind, call.name = "tool", _first(attributes, "tool.name", "gen_ai.tool.name") or span.get("name", "")
        result = str(_first(attributes, "output.value", "gen_ai.tool.call.result") or "")
        call.result = as_messages(wrapped)[0].text if is_message(wrapped := as_json(result)) else result
    elif kind in ("LLM", "chat", "generate_content", "text_completion"):
        call.kind, call.messages = "model", _messages(attributes, "input") + _messages(attributes, "output")
    return call


def _messages(attributes: Mapping[str, Any], side: str) -> list[BaseMessage]:
    listed = attributes.get(f"gen_ai.{side}.messages") or _flattened(attributes, f"llm.{side}_messages.")
    return [
        message for item in (json.loads(listed) if isinstance(listed, str) else listed) for message in as_messages(item)
    ]


def _flattened(attributes: Mapping[str, Any], prefix: str) -> list[dict[str, Any]]:
    """OpenInference spells a list of messages as keys such as `0.message.tool_calls.1.tool_call.id`."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            *path, leaf = key.removeprefix(prefix).split(".")
            branch = tree
            for part in path:
                branch = branch.setdefault(part, {})
            branch[leaf] = value
    return [
        {
            **message,
            "content": message.get("content") or _items(message.get("contents", {}), "message_content"),
            "tool_calls": _items(message.get("tool_calls", {}), "tool_call"),
        }
        for message in _items(tree, "message")
    ]


def _items(numbered: Mapping[str, Any], wrapper: str) -> list[Any]:
    return [numbered[number][wrapper] for number in sorted(numbered, key=int)]
