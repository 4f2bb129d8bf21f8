"""A trace's tool calls, each paired with its result."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

SKILL_TOOL, RECIPE_TOOL = OWN_TOOLS = ("skill_load", "skill_run")

_ERROR_TEXT = re.compile(
    r"\s*(?:[\w.]*(?:error|exception)\b ?(?:[:(!-]|\d|invoking|executing|calling|while|$)|failed\b|fatal:"
    r"|(?:\w+ ){1,2}(?:error|exception|failed):|traceback \(most recent|exit (?:code|status):? *[1-9]|错误|失败)",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"timed[ -]out|timeout(?:error|exception| after| exceeded| expired|\W*$)|deadline exceeded|rate.?limit"
    r"|too many requests|temporar(?:y|ily)|try again later|service unavailable|bad gateway|overloaded"
    r"|internal server error|(?:http|status|code|error)\W{0,3}(?:429|50[0234])\b|network (?:error|is unreachable)"
    r"|connection ?(?:error|refused|reset|aborted|closed)|no module named|modulenotfound|command not found"
    r"|is not installed|no space left",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Step:
    """One tool call. Calls made together share a `round`; `result` is None if the run ended first."""

    tool: str
    args: dict[str, Any]
    result: str | None
    failed: bool
    round: int

    @property
    def succeeded(self) -> bool:
        return self.result is not None and not self.failed

    @property
    def passing_fault(self) -> bool:
        """An outage or a gap in the environment, which says nothing of how to use the tool."""
        return self.failed and is_outage(self.result or "")

    @property
    def is_mistake(self) -> bool:
        """It failed for a reason that a skill could bear on."""
        return self.failed and not self.passing_fault


def is_outage(error: str) -> bool:
    return bool(_PASSING.search(error))


def read_steps(messages: Sequence[BaseMessage]) -> list[Step]:
    """The calls in order, leaving out those that only load a skill or start a recipe."""
    steps: list[Step] = []
    results: dict[str | None, ToolMessage] = {}
    # Backwards, so that a call id that is used again still finds its own result.
    for position in reversed(range(len(messages))):
        message = messages[position]
        if isinstance(message, ToolMessage):
            results[message.tool_call_id] = message
        elif isinstance(message, AIMessage):
            for call in reversed(message.tool_calls):
                result = results.pop(call["id"], None)
                if call["name"] not in OWN_TOOLS:
                    text = None if result is None else result_text(result)
                    steps.append(Step(call["name"], call["args"], text, is_error(result), position))
    return steps[::-1]


def result_text(result: ToolMessage) -> str:
    """LangChain takes a tool's list of strings or records for content blocks. As text, they are JSON."""
    blocks = result.content
    if isinstance(blocks, list) and not any(isinstance(block, dict) and "type" in block for block in blocks):
        return json.dumps(blocks, ensure_ascii=False, default=str)
    return str(result.text)


def is_error(result: ToolMessage | None) -> bool:
    """Whether the result reports a failure: by its status, in its opening words, or as JSON."""
    if result is None:
        return False
    if result.status == "error" or _ERROR_TEXT.match(result.text[:200]):
        return True
    data = as_json(result.text)
    return isinstance(data, dict) and bool(
        data.get("error")
        or data.get("isError")
        or (isinstance(data.get("errors"), list) and data["errors"])
        or any(data.get(key) is False for key in ("ok", "success"))
        or data.get("status") == "error"
    )


def as_json(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.lstrip()[:1] in "{[" else None


def leaves(data: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each scalar in nested data, as text, with the key that it stands under."""
    if isinstance(data, dict):
        for name, item in data.items():
            yield from leaves(item, str(name))
    elif isinstance(data, list):
        for item in data:
            yield from leaves(item, key)
    elif data is not None:
        yield key, str(data)
