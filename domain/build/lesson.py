"""A subtask's attempts, as a run that the learn graph can review."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from skillgrove.domain.build.report import Attempt
from skillgrove.domain.trace import Trace
from skillgrove.domain.words import clip

_CHARS = 3_000


def lesson_run(attempts: Sequence[Attempt]) -> Trace | None:
    """The last failure that says something of the work, and the attempt that then passed."""
    failures = [attempt for attempt in attempts[:-1] if attempt.verdict != "unusable"]
    if not failures:
        return None
    messages: list[AnyMessage] = [
        HumanMessage(attempts[-1].subtask),
        AIMessage(
            f"My first change:\n{clip(failures[-1].diff, _CHARS)}",
            tool_calls=[{"name": "checks", "args": {}, "id": "1"}],
        ),
        ToolMessage(clip(failures[-1].feedback, _CHARS), tool_call_id="1", status="error"),
        AIMessage(f"The change that then passed every check:\n{clip(attempts[-1].diff, _CHARS)}"),
    ]
    return Trace(messages=messages, score=1, note="The first change failed its checks, and the second passed.")
