"""A recipe's calls in an agent's messages.

They stand in the thread as the agent's own, so that its graph runs them like any others. Their ids say which
`skill_run` call they belong to, and the model is shown them as that one call's result.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, ToolCall, ToolMessage
from langchain_core.messages.tool import tool_call

from skillgrove.domain.ids import derive_id
from skillgrove.domain.recipes.calls import Call, follow, read_result
from skillgrove.domain.recipes.recipe import Recipe
from skillgrove.domain.steps import is_error, result_text

STARTED = "The recipe's calls follow."

_KEY = "skillgrove_recipe"
_STEP = re.compile(r"recipe_(\w{10})_(\d+)of(\d+)_\w{12}")
_FAILED = "The recipe stopped at that error. Carry on by hand, and do not repeat what has worked."
_ENDED_EARLY = "The recipe made no further call. If the task needs more, carry on by hand."


def started(revision_id: str, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The artifact of a `skill_run` result."""
    return {_KEY: {"revision_id": revision_id, "inputs": dict(inputs)}}


def is_step(call_id: str | None) -> bool:
    return bool(_STEP.fullmatch(call_id or ""))


def _start(message: BaseMessage) -> dict[str, Any] | None:
    artifact = getattr(message, "artifact", None)
    return artifact.get(_KEY) if isinstance(artifact, dict) else None


def is_wave(message: BaseMessage) -> bool:
    calls = getattr(message, "tool_calls", None)
    return bool(calls) and all(is_step(call["id"]) for call in calls or ())


def next_wave(messages: Sequence[AnyMessage], runnable: Callable[[str], Recipe | None]) -> list[ToolCall]:
    """The calls that are due, of the recipes that the model's latest reply started."""
    if not (messages and isinstance(messages[-1], ToolMessage)):
        return []
    asked = next((i for i in reversed(range(len(messages))) if _is_the_models(messages[i])), 0)
    tail = messages[asked + 1 :]
    results = {m.tool_call_id: m for m in tail if isinstance(m, ToolMessage)}
    waves = sum(map(is_wave, tail))
    return [
        call
        for call_id, message in results.items()
        if (start := _start(message)) and (recipe := runnable(start["revision_id"]))
        for call in _due(derive_id(call_id, length=10), recipe, start["inputs"], results, waves)
    ]


def _is_the_models(message: BaseMessage) -> bool:
    return not isinstance(message, ToolMessage) and not is_wave(message)


def _due(
    run: str, recipe: Recipe, inputs: Mapping[str, Any], results: Mapping[str, ToolMessage], waves: int
) -> list[ToolCall]:
    """A wave is asked for once. If a call of it failed, was refused or was taken out, the recipe goes no further."""

    def id_of(wave: int, call: Call) -> str:
        return f"recipe_{run}_{wave + 1}of{len(recipe.waves)}_{derive_id(call.key, length=12)}"

    def result_of(wave: int, call: Call) -> Any:
        result = results.get(id_of(wave, call))
        return None if result is None or is_error(result) else read_result(result_text(result))

    made, due, _, _ = follow(recipe, inputs, result_of)
    return [tool_call(name=c.tool, args=c.args, id=id_of(waves, c)) for c in due] if len(made) == waves else []


def folded(turn: list[AnyMessage]) -> list[AnyMessage]:
    """The turn as the model sees it: each recipe's calls and results are the result of its `skill_run`."""
    if not any(map(_start, turn)):
        return turn
    out: list[AnyMessage] = []
    runs: dict[str, tuple[int, list[tuple[ToolCall, ToolMessage]]]] = {}
    taken: dict[str | None, ToolCall] = {}
    done = []
    for message in turn:
        if isinstance(message, AIMessage) and is_wave(message) and all(_run(c) in runs for c in message.tool_calls):
            taken |= {call["id"]: call for call in message.tool_calls}
        elif isinstance(message, ToolMessage) and (call := taken.pop(message.tool_call_id, None)):
            runs[_run(call)][1].append((call, message))
        else:
            if isinstance(message, ToolMessage) and _start(message):
                runs[run := derive_id(message.tool_call_id, length=10)] = (len(out), [])
                done.append(runs[run])
            out.append(message)
    for position, steps in done:
        parts = list(_report(steps))
        whole = "\n".join(parts) if all(isinstance(p, str) for p in parts) else [*map(_block, parts)]
        out[position] = out[position].model_copy(update={"content": whole})
    return out


def _run(call: ToolCall) -> str:
    return str(call["id"]).split("_")[1]


def _report(steps: Sequence[tuple[ToolCall, ToolMessage]]) -> Iterator[Any]:
    for call, result in steps:
        yield f"{call['name']}({json.dumps(call['args'], ensure_ascii=False)}): {result_text(result)}"
        if isinstance(result.content, list):
            yield from (b for b in result.content if isinstance(b, dict) and b.get("type", "text") != "text")
    last = _STEP.fullmatch(str(steps[-1][0]["id"])) if steps else None
    if any(is_error(result) for _, result in steps):
        yield _FAILED
    elif not last or last[2] != last[3]:
        yield _ENDED_EARLY


def _block(part: Any) -> Any:
    return {"type": "text", "text": part} if isinstance(part, str) else part
