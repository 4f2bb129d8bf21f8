"""Rebuild a conversation from a tree of recorded model and tool calls."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage


@dataclass
class Call:
    """A span or a run. A model call has `messages`, its input and then its output; a tool call has a `result`."""

    id: str
    parent: str | None
    start: str  # times are texts that sort in order
    end: str
    kind: Literal["model", "tool", "other"]
    name: str = ""
    messages: list[BaseMessage] = field(default_factory=list)
    result: str = ""
    error: str | None = None


def rebuild(calls: Sequence[Call]) -> tuple[list[BaseMessage], str | None]:
    """The outermost agent's messages, and the error that ended the run. What happened inside a tool is left out."""
    by_id = {call.id: call for call in calls}
    outer = sorted((call for call in calls if not _inside_a_tool(call, by_id)), key=lambda call: call.start)
    # Some tracers hang a subagent beside the tool that ran it. It still runs within that tool's time.
    tools = [call for call in outer if call.kind == "tool"]
    outer = [call for call in outer if not any(_ran_within(call, tool) for tool in tools)]
    messages: list[BaseMessage] = []
    seen: Counter[str] = Counter()
    # Each request repeats the ones before it, whole or trimmed.
    for call in outer:
        here: Counter[str] = Counter()
        for message in call.messages:
            here[mark := _mark(message)] += 1
            if here[mark] > seen[mark]:
                seen[mark] += 1
                messages.append(message)
    error = next((call.error for call in outer if call.error and call.parent not in by_id), None)
    return _with_results(messages, [call for call in outer if call.kind == "tool"]), error


def _inside_a_tool(call: Call, by_id: dict[str, Call]) -> bool:
    for _ in by_id:  # bounded, should the parents form a loop
        if (parent := by_id.get(call.parent or "")) is None or parent.kind == "tool":
            return parent is not None
        call = parent
    return False


def _ran_within(call: Call, tool: Call) -> bool:
    made_together = call.kind == "tool" and call.parent == tool.parent
    return not made_together and tool.start < call.start < tool.end and call.end <= tool.end


def _mark(message: BaseMessage) -> str:
    calls = [(call["name"], call["args"]) for call in getattr(message, "tool_calls", ())]
    return json.dumps(
        [message.type, getattr(message, "tool_call_id", None) or message.text.strip(), calls], sort_keys=True
    )


def _with_results(messages: list[BaseMessage], tools: list[Call]) -> list[BaseMessage]:
    """A tool's own record gives the result that no later request holds, and says whether the call failed."""
    results = {message.tool_call_id: message for message in messages if isinstance(message, ToolMessage)}
    whole = []
    for message in messages:
        whole.append(message)
        for asked in message.tool_calls if isinstance(message, AIMessage) else ():
            if ran := next((tool for tool in tools if tool.name == asked["name"]), None):
                tools.remove(ran)
                if (result := results.get(str(asked["id"]))) is None:
                    whole.append(result := ToolMessage(ran.error or ran.result, tool_call_id=asked["id"]))
                result.status = "error" if ran.error else result.status
    return whole
