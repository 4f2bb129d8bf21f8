"""A scripted chat model, for testing agents and their learning with no real model.

It tests logic, and says nothing of quality.
"""

import json
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.messages.tool import tool_call as _tool_call
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from pydantic import PrivateAttr

Reply = str | dict[str, Any] | AIMessage | Exception
Script = Reply | Callable[[list[BaseMessage]], Reply]


class ScriptedModel(BaseChatModel):
    """Gives its replies in order, and then the last one again.

    A reply is text, a dict (sent as JSON), a message, an exception to raise, or a function
    from the request's messages to one of those. `requests` holds all that it was sent.
    """

    _script: list[Script] = PrivateAttr()
    _requests: list[list[BaseMessage]] = PrivateAttr(default_factory=list)
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def __init__(self, *replies: Script, **fields: Any) -> None:
        super().__init__(**fields)
        self._script = list(replies) or ["Done."]

    @property
    def requests(self) -> list[list[BaseMessage]]:
        return self._requests

    @property
    def prompts(self) -> list[str]:
        """Each request as one text."""
        return ["\n".join(message.text for message in request) for request in self._requests]

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=tools)

    def _answer(self, messages: list[BaseMessage]) -> AIMessage:
        with self._lock:
            step = self._script[min(len(self._requests), len(self._script) - 1)]
            self._requests.append(list(messages))
        reply = step(messages) if callable(step) else step
        if isinstance(reply, Exception):
            raise reply
        if not isinstance(reply, AIMessage):
            reply = AIMessage(reply if isinstance(reply, str) else json.dumps(reply))
        read, written = count_tokens_approximately(messages), count_tokens_approximately([reply])
        usage = UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written)
        calls = [{**call, "id": f"call_{uuid.uuid4().hex[:12]}"} for call in reply.tool_calls]
        return reply.model_copy(update={"usage_metadata": reply.usage_metadata or usage, "tool_calls": calls})

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._answer(messages))])

    def _stream(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        answer = self._answer(messages).model_dump(exclude={"type"})
        yield ChatGenerationChunk(message=AIMessageChunk(**answer, chunk_position="last"))


def tool_call(tool: str, /, **args: Any) -> AIMessage:
    """An agent's reply that calls one tool."""
    return AIMessage("", tool_calls=[_tool_call(name=tool, args=args, id=f"call_{uuid.uuid4().hex[:12]}")])


def lesson(*rules: str, name: str = "lesson", description: str = "", **more: Any) -> dict[str, Any]:
    """A learning model's reply that teaches these rules, whichever role is asked. With none, it teaches nothing."""
    title = {"name": name, "description": description}
    return {"rule": rules[0] if rules else "", "rules": list(rules), **title, "changes": [], "retire": False, **more}
