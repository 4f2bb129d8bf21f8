"""A run as a reviewer is shown it: what code found in it, and the conversation cut to fit."""

import json
import re
from bisect import bisect_right

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from skillgrove.domain.signals import Recovery
from skillgrove.domain.steps import SKILL_TOOL, Step, is_error
from skillgrove.domain.trace import Trace
from skillgrove.domain.words import clip

_SHORTEST_LINE, _LONGEST_LINE = 200, 4000


def diagnosis(recovery: Recovery) -> str:
    """One error and its cure. Where the cure wraps the rejected value, a placeholder stands for it.

    Small models copy any concrete example into later calls, whatever they were asked.
    """
    error, cures = clip(" ".join((recovery.failed.result or "").split()), 600), []
    for name in recovery.changed[:5]:
        old, new = (_shown(step.args.get(name)) for step in (recovery.failed, recovery.fixed))
        if value := _wrapped(recovery, name):
            old, new, error = (f"<{name}>".join(value.split(text)) for text in (old, new, error))
        cures.append(f"`{name}` was {new} instead of {old}")
    if recovery.between:
        cures.append(f"{', '.join(f'`{tool}`' for tool in recovery.between)} had been called first")
    return f"A call to `{recovery.tool}` failed with: {error}\nIt worked once {' and '.join(cures)}."


def essentials(recovery: Recovery) -> list[str]:
    """What any rule for this error has to say: the tool, and whatever the cure put around the value."""
    found = [recovery.tool]
    for name in recovery.changed:
        if value := _wrapped(recovery, name):
            found += [
                part.strip() for part in value.split(str(recovery.fixed.args[name])) if 0 < len(part.strip()) < 16
            ]
    return found


def _wrapped(recovery: Recovery, name: str) -> re.Pattern[str] | None:
    """A pattern for the rejected value, if the accepted one holds it and more."""
    before, after = (step.args.get(name) for step in (recovery.failed, recovery.fixed))
    if (
        not isinstance(before, str | int)
        or not isinstance(after, str)
        or not 0 < len(str(before)) < min(len(after), 200)
    ):
        return None
    value = re.compile(
        rf"(?<!\d){re.escape(str(before))}(?!\d)"
        if str(before).isdigit()
        else rf"(?<![^\W_]){re.escape(str(before))}(?![^\W_])",
        re.IGNORECASE,
    )
    return value if value.search(after) else None


def _shown(value: object) -> str:
    return "left out" if value is None else clip(json.dumps(value, ensure_ascii=False), 300)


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
    step = Step("", {}, message.text, is_error(message), 0)
    return ["result: (a passing outage)" if step.passing_fault else f"{'error' if step.failed else 'result'}: {text}"]
