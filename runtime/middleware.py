"""The seam between an agent and its library. Nothing that goes wrong here reaches the agent's run."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from skillgrove.adapters.pin import Request, pinned
from skillgrove.adapters.run_context import run_context
from skillgrove.adapters.tools import described
from skillgrove.domain.stamp import Stamp
from skillgrove.domain.trace import turn_starts
from skillgrove.domain.warnings import warn_once
from skillgrove.recorder import Recorder, Run
from skillgrove.serving import Prepared, Server


@dataclass
class _Call:
    """One model call: what the agent asked, and what is sent."""

    sent: ModelRequest[Any]
    prepared: Prepared | None = None
    run: Run | None = None


class SkillMiddleware(AgentMiddleware[Any, Any, Any]):
    """Serves skills, and records runs. It adds no node to the agent's graph, and so no checkpoint."""

    def __init__(
        self,
        server: Server,
        recorder: Recorder | None,
        skill_load: BaseTool,
        always: Sequence[str],
        read_only: Sequence[str],
    ) -> None:
        self._server, self._recorder = server, recorder
        self.tools, self.always, self.read_only = [skill_load], always, frozenset(read_only)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        call = self._before(request)
        with self._recording_failure(lambda: call.run):
            response = handler(call.sent)
        if ended := self._after(call, response):
            self._finish(ended)
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        call = await asyncio.to_thread(self._before, request)
        with self._recording_failure(lambda: call.run):
            response = await handler(call.sent)
        if ended := self._after(call, response):
            await asyncio.to_thread(self._finish, ended)
        return response

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        with self._recording_failure(lambda: self._run_of(request), request):
            result = handler(request)
        if ended := self._after_tool(request, result):
            self._finish(ended)
        return result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        with self._recording_failure(lambda: self._run_of(request), request):
            result = await handler(request)
        if ended := self._after_tool(request, result):
            await asyncio.to_thread(self._finish, ended)
        return result

    def around(self, model: Runnable[LanguageModelInput, AIMessage]) -> Runnable[Any, AIMessage]:
        """The same for a graph that is built by hand: a runnable from messages to the model's answer."""
        tools = getattr(model, "kwargs", {}).get("tools", [])

        def request(messages: Any) -> ModelRequest[Any]:
            given: Any = convert_to_messages([messages] if isinstance(messages, str) else messages)
            return ModelRequest(model=model, messages=given, tools=tools)  # type: ignore[arg-type]

        def call(messages: Any) -> Any:
            return self.wrap_model_call(request(messages), lambda r: ModelResponse([model.invoke(r.messages)])).result[
                0
            ]

        async def acall(messages: Any) -> Any:
            async def answer(served: ModelRequest[Any]) -> ModelResponse[Any]:
                return ModelResponse([await model.ainvoke(served.messages)])

            return (await self.awrap_model_call(request(messages), answer)).result[0]

        return RunnableLambda(call, acall, name="skillgrove")

    def _before(self, request: ModelRequest[Any]) -> _Call:
        if pin := pinned.get():
            # A rollout that cannot be served must fail, or it would be scored without its skill.
            pin.served(Request(request.model, request.system_prompt, request.tools, self.read_only, self.always))
            return self._served(request, self._server.prepare(request.messages, run_context(), self.always, pin), None)
        with _harmless("Skills cannot be served"):
            context = run_context()
            prepared = self._server.prepare(request.messages, context, self.always, None)
            run = Run(prepared.stamp.trace_id, request.messages, context, dict(map(described, request.tools)))
            return self._served(request, prepared, run)
        return _Call(request)

    def _served(self, request: ModelRequest[Any], prepared: Prepared, run: Run | None) -> _Call:
        tools = request.tools if prepared.loadable else [tool for tool in request.tools if tool is not self.tools[0]]
        return _Call(request.override(messages=prepared.messages, tools=tools), prepared, run)

    def _after(self, call: _Call, response: ModelResponse[Any]) -> Run | None:
        """Returns the run if this answer ends it."""
        answer = next((message for message in response.result if isinstance(message, AIMessage)), None)
        if answer and call.prepared and call.prepared.first_call:
            call.prepared.stamp.put_on(answer)
        if not (answer and call.run):
            return None
        run = call.run._replace(messages=[*call.run.messages, *response.result])  # type: ignore[list-item]
        if self._recorder and answer.tool_calls and response.structured_response is None:
            self._recorder.under_way(run)
            return None
        return run if self._recorder else None

    def _run_of(self, request: ToolCallRequest) -> Run | None:
        messages = request.state.get("messages", []) if isinstance(request.state, dict) else []
        stamp = Stamp.find(messages[max(turn_starts(messages), default=0) :])
        if not (stamp and self._recorder) or pinned.get():
            return None
        return self._recorder.latest(stamp.trace_id) or Run(stamp.trace_id, messages, run_context(), {})

    def _after_tool(self, request: ToolCallRequest, result: object) -> Run | None:
        """A tool that returns directly ends the run with no further model call."""
        if (
            request.tool
            and request.tool.return_direct
            and isinstance(result, ToolMessage)
            and (run := self._run_of(request))
        ):
            return run._replace(messages=[*run.messages, result])
        return None

    @contextmanager
    def _recording_failure(self, run: Callable[[], Run | None], tool: ToolCallRequest | None = None) -> Iterator[None]:
        try:
            yield
        except GraphBubbleUp:  # an interrupt: the run is paused, and has not failed
            raise
        except Exception as error:
            with _harmless("A failed run could not be recorded"):
                if self._recorder and (failed := run()):
                    cause = f"{type(error).__name__}: {error}"
                    result = [ToolMessage(cause, tool_call_id=tool.tool_call["id"], status="error")] if tool else []
                    self._recorder.finish(failed._replace(messages=[*failed.messages, *result], error=cause))
            raise

    def _finish(self, run: Run) -> None:
        with _harmless("A run could not be recorded"):
            if self._recorder:
                self._recorder.finish(run)


@contextmanager
def _harmless(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        warn_once(f"{what}: {error}")
