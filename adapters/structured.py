"""The one way in which a learning model is called: for a typed answer, with timeout, retry and repair."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.exceptions import ContextOverflowError, ModelInvalidRequestError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import LLMResult
from langchain_core.runnables.config import ensure_config, merge_configs
from pydantic import BaseModel, ValidationError

from skillgrove.adapters.deadline import within
from skillgrove.domain.errors import ModelCallError, UnusableReplyError
from skillgrove.domain.records import Usage
from skillgrove.domain.words import clip, single_spaced

Answer = TypeVar("Answer", bound=BaseModel)

_RETRIES = 2
_REPAIRS = 1
_LONGEST_WAIT = 60
_SLOW = "raise model_timeout if the model is just slow"


@dataclass(frozen=True)
class Caller:
    """`before` runs ahead of each request and may refuse it; `meter` is told of each reply, usable or not."""

    model: BaseChatModel
    timeout: float
    retry_seconds: float
    before: Callable[[], None]
    meter: Callable[[Usage, BaseModel | None], None]

    def ask(self, messages: list[BaseMessage], schema: type[Answer]) -> Answer:
        """Raises ModelCallError, or ContextOverflowError so that the caller can send less."""
        for _ in range(_REPAIRS + 1):
            reply = self._request(messages, schema)
            text = json.dumps(reply.tool_calls[0]["args"]) if reply.tool_calls else str(reply.text)
            try:
                answer = schema.model_validate(_json_in(text))
            except ValueError as error:
                self.meter(usage_of(messages, reply), None)
                if refusal := reply.additional_kwargs.get("refusal"):
                    raise ModelCallError(f"The model refused: {refusal}", retryable=False) from None
                problem = _problem(error)
                repair = f"That cannot be used: {problem}. Reply with only a short JSON object of this schema:"
                shape = json.dumps(schema.model_json_schema())
                messages = [*messages, AIMessage(clip(text, 1000) or "(nothing)"), HumanMessage(f"{repair}\n{shape}")]
            else:
                self.meter(usage_of(messages, reply), answer)
                return answer
        raise UnusableReplyError(
            f"The model's reply cannot be used ({problem}): {clip(text, 200)!r}. Try a stronger model."
        )

    def _request(self, messages: list[BaseMessage], schema: type[BaseModel]) -> AIMessage:
        attempt, constrained = 0, True
        while True:
            self.before()
            try:
                return within(self.timeout, partial(self._once, messages, schema if constrained else None), _SLOW)
            except ContextOverflowError:
                raise
            except Exception as error:
                # LangChain looks for this code in the message, where OpenAI's client no longer puts it.
                if getattr(error, "code", None) == "context_length_exceeded":
                    raise ContextOverflowError(str(error)) from error
                # Many OpenAI-compatible servers take no schema. The prompt asks for JSON all the same.
                if constrained and _refuses_schemas(error):
                    constrained = False
                    continue
                retryable = is_passing(error)
                if not retryable or attempt == _RETRIES:
                    cause = f"{type(error).__name__}: {clip(single_spaced(error), 400)}"
                    raise ModelCallError(f"The model call failed with {cause}", retryable=retryable) from error
                time.sleep(_retry_after(error) or self.retry_seconds * 2**attempt / 4)
                attempt += 1

    def _once(self, messages: list[BaseMessage], schema: type[BaseModel] | None) -> AIMessage:
        """The raw reply. LangChain's parsers raise on some bad replies and mend others, so theirs is not used."""
        model = self.model.with_structured_output(schema.model_json_schema()) if schema else self.model
        heard = _LastReply()
        try:
            model.invoke(messages, merge_configs(ensure_config(), {"callbacks": [heard]}))
        except Exception as error:
            if cut_off := getattr(error, "completion", None):  # OpenAI's client keeps a cut-off reply to itself
                used = cut_off.usage
                counts = used and {
                    "input_tokens": used.prompt_tokens,
                    "output_tokens": used.completion_tokens,
                    "total_tokens": used.total_tokens,
                }
                return AIMessage(cut_off.choices[0].message.content or "", usage_metadata=counts)
            if heard.reply is None:
                raise
        return heard.reply or AIMessage("")


class _LastReply(BaseCallbackHandler):
    reply: AIMessage | None = None

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        self.reply = getattr(response.generations[0][0], "message", None)


def _json_in(text: str) -> Any:
    """Fences, a reasoning block and words around the object are forgiven. A cut-off object is not."""
    text = text.rpartition("</think>")[2]
    return json.JSONDecoder(strict=False).raw_decode(text, max(text.find("{"), 0))[0]


def is_passing(error: Exception) -> bool:
    """OpenAI answers 429 when an account's credit is used up, too, and no wait mends that."""
    causes = (getattr(error, "code", None), getattr(error, "type", None))
    return getattr(error, "is_retryable", True) and "insufficient_quota" not in causes


def _refuses_schemas(error: Exception) -> bool:
    return isinstance(error, NotImplementedError | ModelInvalidRequestError) or "response_format" in str(error)


def _retry_after(error: Exception) -> float:
    header = str(getattr(getattr(error, "response", None), "headers", {}).get("retry-after", ""))
    return min(float(header), _LONGEST_WAIT) if header.replace(".", "", 1).isdigit() else 0


def _problem(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
    return "it is not a whole JSON object"


def usage_of(messages: list[BaseMessage], reply: AIMessage) -> Usage:
    """As the provider reports it, or else estimated: an unmetered call would escape the daily cap."""
    if used := reply.usage_metadata:
        return Usage(calls=1, input_tokens=used["input_tokens"], output_tokens=used["output_tokens"])
    return Usage(
        calls=1, input_tokens=count_tokens_approximately(messages), output_tokens=count_tokens_approximately([reply])
    )
