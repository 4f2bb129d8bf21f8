"""A LangChain chat model over a GGUF file."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel, LanguageModelInput, ModelProfile
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata, add_usage
from langchain_core.output_parsers import JsonOutputParser, PydanticOutputParser
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_json_schema, convert_to_openai_tool
from llama_cpp import Llama, LlamaState
from pydantic import BaseModel

from skillgrove.adapters.local.dialect import (
    ANSWER_SCHEMA,
    Function,
    attempts_a_call,
    bounded,
    call_schema,
    plain_messages,
    read_answer,
    read_calls,
    repeats_a_success,
)

CONTEXT_TOKENS = 8192
_KEPT_PROMPTS, _MOST_KEPT_TOKENS = 4, 1_500  # a token takes about 0.2 MB

# One copy of the weights serves the agent and the reviewer, and llama.cpp takes one caller at a time.
_busy = threading.Lock()


@cache
def _engine(path: Path) -> Llama:
    cores = os.cpu_count() or 1
    threads = max(min(cores, 4), cores // 2)
    return Llama(str(path), n_ctx=CONTEXT_TOKENS, n_threads=threads, flash_attn=True, verbose=False)


@cache
def _prefixes(path: Path) -> dict[str, LlamaState | None]:
    return {}


def _engine_for(path: Path, opening: str) -> Llama:
    """llama.cpp reuses only its latest prompt. Roles take turns, so each one's is kept, by its first message."""
    engine, kept = _engine(path), _prefixes(path)
    latest = next(reversed(kept), None)
    if latest != opening:
        if latest is not None:
            kept[latest] = engine.save_state() if engine.n_tokens < _MOST_KEPT_TOKENS else None
        if state := kept.pop(opening, None):
            engine.load_state(state)
        kept[opening] = None
        if len(kept) > _KEPT_PROMPTS:
            del kept[next(iter(kept))]
    return engine


class ChatLocal(BaseChatModel):
    """Runs a GGUF chat model in this process, with tool calls and schema-constrained replies."""

    path: Path
    temperature: float = 0.2
    max_tokens: int = 512
    seed: int | None = None
    stepwise: bool = False  # after a tool's result it is asked for the next call, and not at once for its answer
    profile: ModelProfile | None = {"max_input_tokens": CONTEXT_TOKENS - 512, "tool_calling": True}  # noqa: RUF012

    @property
    def _llm_type(self) -> str:
        return "skillgrove-local"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        functions = [convert_to_openai_tool(tool)["function"] for tool in tools]
        named = [function for function in functions if function["name"] == tool_choice]
        forced = tool_choice not in (None, "auto", "none")
        return self.bind(functions=[] if tool_choice == "none" else named or functions, forced=forced)

    def with_structured_output(
        self, schema: dict[str, Any] | type, *, include_raw: bool = False, **kwargs: Any
    ) -> Runnable[LanguageModelInput, Any]:
        if include_raw:
            return super().with_structured_output(schema, include_raw=True)
        bound = self.bind(schema=bounded(convert_to_json_schema(schema)))
        if isinstance(schema, type) and issubclass(schema, BaseModel):
            return bound | PydanticOutputParser(pydantic_object=schema)
        return bound | JsonOutputParser()

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **bound: Any
    ) -> ChatResult:
        functions: list[Function] = bound.get("functions", [])
        turns = plain_messages(messages, functions, self.stepwise)
        forced = bool(functions and bound.get("forced"))
        reply = self._complete(turns, stop, call_schema(functions) if forced else bound.get("schema"))
        if functions and (forced or attempts_a_call(reply.text)):
            # A grammar slows every token, so it is used only once a free attempt has come out malformed.
            if not forced and not read_calls(reply.text, functions):
                wasted, reply = reply.usage_metadata, self._complete(turns, stop, call_schema(functions))
                reply.usage_metadata = add_usage(wasted, reply.usage_metadata)
            calls = read_calls(reply.text, functions)
            if not forced and repeats_a_success(calls, messages, self.stepwise):
                wasted, reply = reply.usage_metadata, self._complete(turns, stop, ANSWER_SCHEMA)
                reply.usage_metadata, reply.content = add_usage(wasted, reply.usage_metadata), read_answer(reply.text)
            elif calls:
                reply.content, reply.tool_calls = "", calls
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _complete(self, turns: list[Any], stop: list[str] | None, schema: dict[str, Any] | None) -> AIMessage:
        with _busy:
            try:
                answer: Any = _engine_for(
                    self.path, turns[0]["content"] if turns[0]["role"] == "system" else ""
                ).create_chat_completion(
                    turns,
                    stop=stop,
                    # With one seed for all prompts, every reply would be drawn with the same luck.
                    seed=None if self.seed is None else crc32(ascii((self.seed, turns)).encode()) >> 1,
                    temperature=self.temperature,
                    max_tokens=self.max_tokens,
                    response_format={"type": "json_object", "schema": schema} if schema else None,
                )
            except ValueError as error:
                if "context window" in str(error):
                    raise ContextOverflowError(str(error)) from error
                raise
        choice, usage = answer["choices"][0], answer["usage"]
        return AIMessage(
            choice["message"]["content"].strip(),
            response_metadata={"finish_reason": choice["finish_reason"], "model_name": self.path.stem},
            usage_metadata=UsageMetadata(
                input_tokens=usage["prompt_tokens"],
                output_tokens=usage["completion_tokens"],
                total_tokens=usage["total_tokens"],
            ),
        )
