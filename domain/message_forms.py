"""One message, as LangChain, OpenAI, Anthropic or OpenTelemetry writes it, in LangChain's classes."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.messages.tool import tool_call

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "agent", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_CALLS = ("tool_use", "tool_call", "function_call")
_RESULTS = ("tool_result", "tool_call_response", "function_call_output")

UNREADABLE = (ValueError, KeyError, IndexError, TypeError, AttributeError, NotImplementedError, RecursionError)


def is_message(item: object) -> bool:
    if not isinstance(item, Mapping):
        return False
    fields = _fields(item)
    speaks = _role(fields) and any(key in fields for key in ("content", "parts", "text", "tool_calls"))
    return bool(speaks or fields.get("type") in (*_CALLS, *_RESULTS, "reasoning"))


def as_messages(item: Any) -> list[BaseMessage]:
    """Usually one. A user message that carries tool results becomes several. Raises one of UNREADABLE."""
    if not isinstance(item, Mapping):
        return convert_to_messages([item])
    if not is_message(item):
        raise ValueError("it has no role and content")
    fields = _fields(item)
    role, blocks = _role(fields), _blocks(fields)
    results: list[BaseMessage] = [_result(block) for block in blocks if block.get("type") in _RESULTS]
    calls = [_call(block) for block in blocks if block.get("type") in _CALLS]
    text = _text(blocks)
    if role == "assistant" or calls:
        listed = fields.get("tool_calls") or ([fields["function_call"]] if fields.get("function_call") else [])
        kept = {key: fields[key] for key in ("id", "response_metadata", "usage_metadata") if fields.get(key)}
        return [AIMessage(text, tool_calls=[*map(_call, listed)] or calls, **kept)]
    if role == "tool":
        return results or [_result(fields)]
    said = [SystemMessage(text) if role == "system" else HumanMessage(text)] if role and (text or not results) else []
    return [*results, *said]


def _fields(item: Mapping[str, Any]) -> Mapping[str, Any]:
    """LangChain wraps a message in two ways when it saves one."""
    inner = item.get("kwargs") if item.get("type") == "constructor" else item.get("data")
    if not isinstance(inner, Mapping):
        return item
    return {"type": item["id"][-1] if item.get("type") == "constructor" else item.get("type"), **inner}


def _role(fields: Mapping[str, Any]) -> str | None:
    name = str(fields.get("role") or fields.get("type")).strip().lower()
    return _ROLES.get(name.removesuffix("chunk").removesuffix("message"))


def _blocks(fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    if not _role(fields):
        return [fields]
    return list(
        _as_blocks(next((fields[key] for key in ("content", "parts", "text") if fields.get(key) is not None), ""))
    )


def _as_blocks(content: Any) -> Iterator[Mapping[str, Any]]:
    for block in content if isinstance(content, list) else [content]:
        typed = isinstance(block, Mapping) and "type" in block
        yield (
            block
            if typed
            else {"type": "text", "text": block if isinstance(block, str) else json.dumps(block, default=str)}
        )


def _text(blocks: list[Mapping[str, Any]]) -> str:
    return "\n".join(b.get("text") or b.get("content") or "" for b in blocks if str(b.get("type")).endswith("text"))


def _call(call: Mapping[str, Any]) -> ToolCall:
    function = call.get("function") or call
    args: Any = next((function[key] for key in ("args", "arguments", "input") if function.get(key)), {})
    if isinstance(args, str):
        try:
            args = json.loads(args)
        except ValueError:
            args = {"unparsed": args}  # a model's malformed call is part of what happened
    call_id = call.get("call_id") or call.get("id") or function["name"]
    return tool_call(name=function["name"], args=args if isinstance(args, dict) else {"input": args}, id=str(call_id))


def _result(block: Mapping[str, Any]) -> ToolMessage:
    call_id = next(
        (block[key] for key in ("tool_call_id", "tool_use_id", "call_id", "id", "name") if block.get(key)), None
    )
    if call_id is None:
        raise ValueError("a tool's result has no tool_call_id")
    content = next(
        (block[key] for key in ("content", "response", "result", "output") if block.get(key) is not None), ""
    )
    blocks = list(_as_blocks(content))
    # Data that happens to have a "type" is still the result; an image is left out.
    text = _text(blocks) or "\n".join(json.dumps(b) for b in blocks if b["type"] not in ("text", "image", "image_url"))
    failed = block.get("is_error") or block.get("status") == "error"
    return ToolMessage(
        text, tool_call_id=str(call_id), status="error" if failed else "success", artifact=block.get("artifact")
    )
