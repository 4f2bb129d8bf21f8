"""Claude Code's stream-json, in which one run is many events."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from skillgrove.domain.message_forms import as_messages
from skillgrove.domain.trace import Trace


def session_of(event: Mapping[str, Any]) -> str | None:
    return event.get("session_id") or event.get("sessionId") if "type" in event else None


def session(events: Sequence[Mapping[str, Any]]) -> Trace:
    """A subagent's own steps are left out: its caller saw only the result."""
    messages: list[BaseMessage] = []
    answers: dict[str, AIMessage] = {}
    error = None
    for event in events:
        if event["type"] == "result":
            error = str(event.get("result") or event.get("subtype")) if event.get("is_error") else None
        if event["type"] not in ("user", "assistant") or event.get("parent_tool_use_id") or event.get("isSidechain"):
            continue
        for message in as_messages(event["message"]):
            # Each block of one answer is an event of its own.
            if (
                isinstance(message, AIMessage)
                and (first := answers.setdefault(message.id or str(len(messages)), message)) is not message
            ):
                first.content = "\n".join(filter(None, [first.text, message.text]))
                first.tool_calls += message.tool_calls
            elif not (isinstance(message, HumanMessage) and (event.get("isSynthetic") or event.get("isMeta"))):
                messages.append(message)
    return Trace.model_validate({"messages": messages, "thread_id": session_of(events[0]), "error": error})
