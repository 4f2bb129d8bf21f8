"""A trace: one run of an agent, and how it went."""

import time
from collections.abc import Iterable, Sequence
from typing import Any, Self, cast

from langchain_core.messages import (
    AIMessage,
    AnyMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    message_chunk_to_message,
)
from pydantic import BaseModel, Field, ValidationError

from skillgrove.domain.errors import InputError
from skillgrove.domain.message_forms import UNREADABLE, as_messages
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.secrets import Redactor
from skillgrove.domain.speech import Directive, directives
from skillgrove.domain.stamp import Stamp, drawn, load_artifact, loaded
from skillgrove.domain.steps import result_text
from skillgrove.domain.words import clip

MAX_TRACE_CHARS = 50_000_000
MAX_TRACE_MESSAGES = 100_000
MAX_MESSAGE_CHARS = 100_000
_LONGEST_SECRET = 10_000


class Outcome(BaseModel):
    """How a run went, as its application judged it."""

    score: float = Field(ge=0, le=1)
    note: str = ""

    @classmethod
    def of(cls, value: object) -> Self | None:
        """From a score, a bool, "success" or "failure", a mapping, or None."""
        if value is None:
            return None
        if isinstance(value, str):
            value = {"success": 1, "failure": 0, "fail": 0}.get(value.strip().lower(), value)
        try:
            return cls.model_validate({"score": value} if isinstance(value, int | float | str) else value)
        except ValidationError:
            raise InputError(
                f"The outcome {clip(repr(value), 80)} is not understood. Give a score from 0 to 1, True or False."
            ) from None


class Trace(BaseModel):
    """The messages of a run. Those before `start` are context, and were reviewed with an earlier run."""

    messages: list[AnyMessage]
    score: float | None = Field(default=None, ge=0, le=1)
    note: str = ""
    error: str | None = Field(default=None, description="Why the run ended without an answer.")
    id: str = ""
    thread_id: str | None = None
    scope: Scope = SHARED
    start: int = 0
    served: list[str] = Field(default_factory=list, description="The revisions that were in the prompt.")
    arms: list[str] = Field(default_factory=list, description="Its thread's places in live trials.")
    toolset: str = Field(default="", description="The id of the tools that its agent was offered, if that is known.")
    tools: dict[str, str] = Field(default_factory=dict, description="What each called tool says that it does.")
    directives: list[Directive] = Field(default_factory=list, description="Standing instructions of earlier turns.")
    guards: list[str] = Field(default_factory=list, description="The approval and gates that its process had.")
    created_at: float = Field(default_factory=time.time)

    @property
    def new_messages(self) -> list[AnyMessage]:
        return self.messages[self.start :]

    @property
    def request(self) -> str:
        """What the user asked for."""
        return "\n".join(message.text for message in self.new_messages if isinstance(message, HumanMessage))

    @property
    def tokens(self) -> int | None:
        """What the agent's model reports for the run."""
        used = [m.usage_metadata for m in self.new_messages if isinstance(m, AIMessage) and m.usage_metadata]
        return sum(each["total_tokens"] for each in used) if used else None

    @property
    def outcome(self) -> Outcome | None:
        return None if self.score is None else Outcome(score=self.score, note=self.note)

    def redacted(self, redact: Redactor) -> Self:
        """All that is ever stored: text and tool calls, without secrets, media or the system prompt."""
        context, new = (plain_messages(part, redact) for part in (self.messages[: self.start], self.new_messages))
        texts = {"note": _bounded(self.note, redact), "error": self.error and _bounded(self.error, redact)}
        tools = {name: _bounded(text, redact) for name, text in self.tools.items()}
        said = [Directive(source, redact.text(text)) for source, text in self.directives]
        return self.model_copy(
            update={"messages": context + new, "start": len(context), "tools": tools, "directives": said, **texts}
        )


def read_messages(given: object) -> list[BaseMessage]:
    """Messages as LangChain, OpenAI or Anthropic writes them, or an agent's result."""
    given = given.get("messages") if isinstance(given, dict) else given
    if not isinstance(given, list | tuple) or not given:
        raise InputError("There are no messages to learn from. Pass a list of messages, or an agent's result.")
    if len(given) > MAX_TRACE_MESSAGES:
        raise InputError(f"The trace has over {MAX_TRACE_MESSAGES:,} messages. Pass one run at a time.")
    messages = []
    for number, item in enumerate(given, 1):
        try:
            messages += as_messages(item)
        except UNREADABLE:
            raise InputError(
                f"Message {number} cannot be read. Each needs a role and content, and a tool's its tool_call_id."
            ) from None
    if size(messages) > MAX_TRACE_CHARS:
        raise InputError(f"The trace is over {MAX_TRACE_CHARS:,} characters. Pass one run at a time.")
    return messages


def size(messages: Iterable[BaseMessage]) -> int:
    """Characters of text and of tool arguments."""
    return sum(len(m.text) + len(str(getattr(m, "tool_calls", ""))) for m in messages)


def turn_starts(messages: Sequence[BaseMessage]) -> list[int]:
    """Where each user turn begins. Several user messages in a row are one turn."""
    human = [isinstance(message, HumanMessage) for message in messages]
    return [i for i, is_human in enumerate(human) if is_human and not (i and human[i - 1])]


def with_context(messages: Sequence[BaseMessage], start: int) -> dict[str, Any]:
    """A Trace's fields for the part from `start` on, with the question and answer that it may be correcting."""
    earlier = messages[:start]
    asked = next((m for m in reversed(earlier) if isinstance(m, HumanMessage)), None)
    answered = next((m for m in reversed(earlier) if isinstance(m, AIMessage) and not m.tool_calls), None)
    context = [message for message in (asked, answered) if message]
    return {"messages": [*context, *messages[start:]], "start": len(context), "directives": directives(earlier)}


def plain_messages(messages: Iterable[BaseMessage], redact: Redactor) -> list[AnyMessage]:
    """Text, tool calls and what each turn was served. Secrets, media and system messages are left out."""
    return [_plain(m, redact) for m in messages if isinstance(m, AIMessage | HumanMessage | ToolMessage)]


def _plain(message: AIMessage | HumanMessage | ToolMessage, redact: Redactor) -> AnyMessage:
    fields: dict[str, Any] = {"additional_kwargs": {}, "response_metadata": {}}
    text = str(message.text)
    if isinstance(message, AIMessage):
        calls = [{**call, "args": _bounded_args(call["args"], redact)} for call in message.tool_calls]
        fields |= {"tool_calls": calls, "invalid_tool_calls": []}
    elif isinstance(message, ToolMessage):
        # The library has a loaded skill's text, and must be able to erase it.
        ids, arms = loaded(message), drawn(message)
        text = "(a skill)" if ids else result_text(message)
        fields["artifact"] = load_artifact(ids, arms) if ids or arms else None
    plain = message_chunk_to_message(message).model_copy(update={**fields, "content": _bounded(text, redact)})
    if stamp := Stamp.on(message):
        stamp.put_on(plain)
    return cast(AnyMessage, plain)


def _bounded_args(args: dict[str, Any], redact: Redactor) -> Any:
    return redact.data({k: _bounded(str(v), redact) if len(str(v)) > MAX_MESSAGE_CHARS else v for k, v in args.items()})


def _bounded(text: str, redact: Redactor) -> str:
    # The first cut bounds the work. It leaves a margin, so that a secret that it splits falls in the second.
    return clip(redact.text(clip(str(text), MAX_MESSAGE_CHARS + 8 * _LONGEST_SECRET)), MAX_MESSAGE_CHARS)
