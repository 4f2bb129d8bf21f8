"""A run as a reviewer is shown it, cut to fit."""

import json
from bisect import bisect_right

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from skillgrove.domain.steps import SKILL_TOOL, is_error, is_outage
from skillgrove.domain.trace import Trace
from skillgrove.domain.words import clip

_SHORTEST_LINE, _LONGEST_LINE = 200, 4000


def transcript(trace: Trace, limit: int) -> str:
    """At most `limit` characters. Long messages are shortened first, and then the middle of the run goes."""
    loads = {c["id"] for m in trace.messages for c in getattr(m, "tool_calls", ()) if c["name"] == SKILL_TOOL}
    lines = [
        f"(earlier) {line}" if position < trace.start else line
        for position, message in enumerate(trace.messages)
        for line in _lines(message, loads)
    ]
    widths = range(_SHORTEST_LINE, _LONGEST_LINE + 1)
    fitting = bisect_right(widths, limit, key=lambda width: sum(min(len(line), width) + 1 for line in lines))
    return clip("\n".join(clip(line, widths[max(fitting - 1, 0)]) for line in lines), limit)


def _lines(message: BaseMessage, skipped_calls: set[str | None]) -> list[str]:
    """Each text is a JSON string on one line, so that nothing inside it can pose as another speaker."""
    text = json.dumps(message.text, ensure_ascii=False)
    if isinstance(message, AIMessage):
        calls = [call for call in message.tool_calls if call["id"] not in skipped_calls]
        said = [f"agent: {text}"] if message.text else []
        return said + [f"call: {c['name']}({json.dumps(c['args'], ensure_ascii=False)})" for c in calls]
    if not isinstance(message, ToolMessage):
        return [f"user: {text}"]
    if message.tool_call_id in skipped_calls:
        return []
    if not is_error(message):
        return [f"result: {text}"]
    return ["result: (a passing outage)" if is_outage(message.text) else f"error: {text}"]
