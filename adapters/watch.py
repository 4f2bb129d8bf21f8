"""A callback on one rollout: it meters the model calls, keeps the messages, and stops what must not run."""

from collections.abc import Callable, Collection, Iterable
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import LLMResult

from skillgrove.adapters.structured import usage_of
from skillgrove.domain.errors import InputError
from skillgrove.domain.records import Usage


def unsafe_tools(names: Iterable[str]) -> InputError:
    return InputError(
        f"Rollouts repeat the agent many times, and these tools are not marked read-only: {', '.join(names)}. "
        "Name the safe ones in grove.middleware(read_only=[...]), or pass live_tools=True."
    )


class Watch(BaseCallbackHandler):
    """`allowed`: the tools that may run, or None for all. `before` is told each prompt's size, and may raise."""

    raise_error = run_inline = True

    def __init__(
        self,
        allowed: Collection[str] | None,
        before: Callable[[int], None] = lambda _: None,
        after: Callable[[Usage], None] = lambda _: None,
    ) -> None:
        self.usage, self._allowed, self._before, self._after = Usage(), allowed, before, after
        self._asked: dict[UUID, list[BaseMessage]] = {}
        self._calls: dict[UUID, str] = {}
        self._in_a_tool: set[UUID | None] = set()
        self._messages: list[BaseMessage] = []

    def stop(self) -> None:
        """A rollout that has been left behind ends at its next call."""

        def refuse(_: int) -> None:
            raise TimeoutError("The rollout was given up.")

        self._allowed, self._before = (), refuse

    def since_last_turn(self) -> list[BaseMessage]:
        messages, self._messages = self._messages, []
        return messages

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **_: Any
    ) -> None:
        self._before(count_tokens_approximately(messages[0]))
        self._asked[run_id] = messages[0]

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        generation = response.generations[0][0]
        reply = getattr(generation, "message", None) or AIMessage(generation.text)
        usage = usage_of(self._asked.pop(run_id, []), reply)
        self.usage += usage
        self._messages.append(reply)
        self._after(usage)

    def on_chain_start(self, *_: Any, run_id: UUID, parent_run_id: UUID | None = None, **__: Any) -> None:
        if parent_run_id in self._in_a_tool:
            self._in_a_tool.add(run_id)

    def on_tool_start(
        self, serialized: Any, input_str: str, *, run_id: UUID, parent_run_id: UUID | None = None, **more: Any
    ) -> None:
        """What a read-only tool calls in its turn is its own affair."""
        if parent_run_id not in self._in_a_tool:
            if self._allowed is not None and serialized["name"] not in self._allowed:
                raise unsafe_tools([serialized["name"]])
            self._calls[run_id] = more.get("tool_call_id") or ""
        self._in_a_tool.add(run_id)

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        if run_id in self._calls and isinstance(output, ToolMessage):
            self._messages.append(output)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if run_id in self._calls:
            self._messages.append(ToolMessage(str(error), tool_call_id=self._calls[run_id], status="error"))
