"""Tool calling for a model whose chat template knows only system, user and assistant text."""

import json
import re
import uuid
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.messages.tool import tool_call
from langchain_core.utils.json import parse_partial_json

CALL_TAG = "<tool_call>"
ANSWER_SCHEMA = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}

_MOST_SENTENCES = 5

Function = dict[str, Any]

_TOOLS = """You can call these tools:
<tools>{tools}</tools>
To call one, reply with only:
<tool_call>[{{"name": "tool_name", "arguments": {{"argument": "value"}}}}]</tool_call>"""
# A small model stops at a tool's result unless it is told what comes next.
_AFTER_RESULT = "The tool returned: {result}\nNow answer my question in a plain sentence."
_AFTER_STEP = "The tool returned: {result}\nIf that holds what I asked for, answer me. If not, call the next tool."
_AFTER_ERROR = "The tool failed: {result}\nCall the tool again with corrected arguments."


def plain_messages(
    messages: Sequence[BaseMessage], functions: Sequence[Function], stepwise: bool = False
) -> list[dict[str, str]]:
    """The conversation as alternating plain turns. Tools come first, so that their prefix stays cached."""
    turns = [{"role": "system", "content": _TOOLS.format(tools=json.dumps(functions))}] if functions else []
    for role, content in (_turn(message, stepwise) for message in messages):
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += f"\n\n{content}"
        else:
            turns.append({"role": role, "content": content})
    return turns


def _turn(message: BaseMessage, stepwise: bool) -> tuple[str, str]:
    match message:
        case SystemMessage():
            return "system", message.text
        case AIMessage(tool_calls=[_, *_]):
            calls = [{"name": call["name"], "arguments": call["args"]} for call in message.tool_calls]
            return "assistant", f"{CALL_TAG}{json.dumps(calls, ensure_ascii=False)}</tool_call>"
        case AIMessage():
            return "assistant", message.text
        case ToolMessage():
            template = _AFTER_ERROR if message.status == "error" else _AFTER_STEP if stepwise else _AFTER_RESULT
            return "user", template.format(result=message.text)
    return "user", message.text


def call_schema(functions: Sequence[Function]) -> dict[str, Any]:
    """The JSON schema of one call to any of the functions."""
    return {
        "oneOf": [
            {
                "type": "object",
                "properties": {"name": {"const": function["name"]}, "arguments": function["parameters"]},
                "required": ["name", "arguments"],
            }
            for function in functions
        ]
    }


def bounded(schema: Any) -> Any:
    """A small model would go on with a list of sentences until it is cut off."""
    if not isinstance(schema, dict):
        return schema
    limit = {"maxItems": _MOST_SENTENCES} if schema.get("items") == {"type": "string"} else {}
    return limit | {key: bounded(value) for key, value in schema.items()}


def attempts_a_call(text: str) -> bool:
    """A small model leaves out the tag at times."""
    return CALL_TAG in text or bool(re.match(r'\[?\s*\{\s*"name":\s*"[^"]*",\s*"arguments"', text))


def repeats_a_success(calls: Sequence[ToolCall], messages: Sequence[BaseMessage], stepwise: bool = False) -> bool:
    """Whether the call is the one that has just worked. A small model would go on making it for good.

    Stepwise, it would go round its tools, so none may be called again in the turn.
    """
    if stepwise:
        turn = takewhile(lambda message: message.type != "human", reversed(messages))
        worked = {message.name for message in turn if isinstance(message, ToolMessage) and message.status != "error"}
        return any(call["name"] in worked for call in calls)
    asked, result = [None, None, *messages][-2:]
    if not (isinstance(asked, AIMessage) and isinstance(result, ToolMessage) and result.status != "error"):
        return False
    return [(call["name"], call["args"]) for call in calls] == [
        (call["name"], call["args"]) for call in asked.tool_calls
    ]


def read_answer(text: str) -> str:
    """Of a reply in ANSWER_SCHEMA, which may have been cut off."""
    return str((parse_partial_json(text) or {}).get("answer", ""))


def read_calls(text: str, functions: Sequence[Function]) -> list[ToolCall]:
    """The calls in a reply; none if any of them is malformed."""
    needs = {function["name"]: set(function.get("parameters", {}).get("required", ())) for function in functions}
    try:
        parsed = json.loads(re.split("</?tool_call>", text.split(CALL_TAG, 1)[-1])[0])
        calls = [
            tool_call(name=call["name"], args=dict(call["arguments"]), id=f"call_{uuid.uuid4().hex[:12]}")
            for call in (parsed if isinstance(parsed, list) else [parsed])
        ]
        return calls if all(needs[call["name"]] <= call["args"].keys() for call in calls) else []
    except (ValueError, KeyError, TypeError):
        return []
