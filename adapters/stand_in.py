"""A model whose next tool calls are known already."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable, RunnableLambda

from skillgrove.adapters.tools import described


class StandIn(BaseChatModel):
    """It takes the model's place in a request, so that other middleware sees its calls as it would the model's.

    If one of the tools has been taken from the request by then, or anything else is asked, the real model answers.
    """

    real: Any
    calls: list[ToolCall]

    @property
    def _llm_type(self) -> str:
        return "skillgrove-recipe"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Runnable[LanguageModelInput, AIMessage]:
        offered = {described(tool)[0] for tool in tools}
        if options.get("tool_choice") in (None, "auto", "any") and offered >= {call["name"] for call in self.calls}:
            return RunnableLambda(lambda _: AIMessage("", tool_calls=self.calls), name="recipe")
        return self.real.bind_tools(tools, **options)  # type: ignore[no-any-return]

    def with_structured_output(self, schema: Any, **options: Any) -> Any:
        return self.real.with_structured_output(schema, **options)

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self.real.invoke(messages))])
