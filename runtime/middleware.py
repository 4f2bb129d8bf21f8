"""The seam between an agent and its library. Nothing that goes wrong here reaches the agent's run."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from skillgrove.adapters.pin import Request, pinned
from skillgrove.adapters.run_context import run_context
from skillgrove.adapters.stand_in import StandIn
from skillgrove.adapters.tools import Offered
from skillgrove.domain.recipes.thread import is_step
from skillgrove.domain.stamp import Stamp
from skillgrove.domain.steps import OWN_TOOLS
from skillgrove.domain.trace import turn_starts
from skillgrove.domain.warnings import warn_once
from skillgrove.draws import Draws, current
from skillgrove.recorder import Recorder, Run
from skillgrove.serving import Prepared, Server

_MOST_OFFERS = 64


@dataclass
class _Call:
    """One model call: what the agent asked, and what is sent."""

    sent: ModelRequest[Any]
    prepared: Prepared | None = None
    run: Run | None = None


class SkillMiddleware(AgentMiddleware[Any, Any, Any]):
    """Serves skills, and records runs. It adds no node to the agent's graph, and so no checkpoint."""

    def __init__(
        self, server: Server, recorder: Recorder | None, tools: Sequence[BaseTool], read_only: Sequence[str]
    ) -> None:
        self._server, self._recorder = server, recorder
        self.tools, self.always, self.read_only = tools, server.always, frozenset(read_only)
        self._offers: dict[tuple[int, ...], Offered] = {}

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
        with self._calling(request) as call:
            call.result = handler(request)
        if ended := self._after_tool(request, call.result):
            self._finish(ended)
        return call.result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        with self._calling(request) as call:
            call.result = await handler(request)
        if ended := self._after_tool(request, call.result):
            await asyncio.to_thread(self._finish, ended)
        return call.result

    def around(self, model: Runnable[LanguageModelInput, AIMessage]) -> Runnable[Any, AIMessage]:
        """The same for a graph that is built by hand: a runnable from messages to the model's answer."""
        tools = getattr(model, "kwargs", {}).get("tools", [])

        def request(messages: Any) -> ModelRequest[Any]:
            given: Any = convert_to_messages([messages] if isinstance(messages, str) else messages)
            return ModelRequest(model=model, messages=given, tools=tools)  # type: ignore[arg-type]

        def asked(served: ModelRequest[Any]) -> Runnable[LanguageModelInput, AIMessage]:
            return served.model.bind_tools(tools) if isinstance(served.model, StandIn) else model

        def call(messages: Any) -> Any:
            def answer(served: ModelRequest[Any]) -> ModelResponse[Any]:
                return ModelResponse([asked(served).invoke(served.messages)])

            return self.wrap_model_call(request(messages), answer).result[0]

        async def acall(messages: Any) -> Any:
            async def answer(served: ModelRequest[Any]) -> ModelResponse[Any]:
                return ModelResponse([await asked(served).ainvoke(served.messages)])

            return (await self.awrap_model_call(request(messages), answer)).result[0]

        return RunnableLambda(call, acall, name="skillgrove")

    def _before(self, request: ModelRequest[Any]) -> _Call:
        if pin := pinned.get():
            # A rollout that cannot be served must fail, or it would be scored without its skill.
            pin.served(Request(request.model, request.system_prompt, request.tools, self.read_only, self.always))
            read_only = self._offered(request.tools).for_recipes
            return self._served(request, self._server.prepare(request.messages, run_context(), read_only, pin), None)
        with _harmless("Skills cannot be served"):
            context, offered = run_context(), self._offered(request.tools)
            prepared = self._server.prepare(request.messages, context, offered.for_recipes, None)
            return self._served(request, prepared, Run(prepared.stamp.trace_id, request.messages, context, offered))
        return _Call(request.override(tools=[tool for tool in request.tools if tool is not self.tools[1]]))

    def _offered(self, tools: Sequence[Any]) -> Offered:
        if not (offered := self._offers.get(key := tuple(map(id, tools)))):
            known = self._offers if len(self._offers) < _MOST_OFFERS else {}
            self._offers = {**known, key: (offered := Offered(tools, self.read_only))}
        return offered

    def _served(self, request: ModelRequest[Any], prepared: Prepared, run: Run | None) -> _Call:
        idle = [
            id(own) for own, used in zip(self.tools, (prepared.loadable, prepared.runnable), strict=True) if not used
        ]
        tools, model = [tool for tool in request.tools if id(tool) not in idle], request.model
        if prepared.wave:
            model = StandIn(real=model, calls=prepared.wave, profile=getattr(model, "profile", None))
        return _Call(request.override(messages=prepared.messages, tools=tools, model=model), prepared, run)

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
        messages, stamp = _thread_of(request)
        if not (stamp and self._recorder) or pinned.get():
            return None
        return self._recorder.latest(stamp.trace_id) or Run(stamp.trace_id, messages, run_context(), None)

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
    def _calling(self, request: ToolCallRequest) -> Iterator[SimpleNamespace]:
        """The agent did not choose a recipe's call, so an exception in one is handed to it as a result."""
        call, asked, draws = SimpleNamespace(result=None), request.tool_call, None
        if asked["name"] in OWN_TOOLS:
            messages, stamp = _thread_of(request)
            recorded = bool(stamp and self._recorder and not pinned.get())
            draws = Draws(messages, run_context(), stamp.trace_id if stamp else "", recorded=recorded)
        token = current.set(draws)
        try:
            with (
                nullcontext()
                if is_step(asked["id"])
                else self._recording_failure(lambda: self._run_of(request), request)
            ):
                yield call
        except Exception as error:
            if isinstance(error, GraphBubbleUp) or not is_step(asked["id"]):
                raise
            cause = self._server.redact(f"{type(error).__name__}: {error}")
            call.result = ToolMessage(cause, tool_call_id=asked["id"], name=asked["name"], status="error")
        finally:
            current.reset(token)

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


def _thread_of(request: ToolCallRequest) -> tuple[list[Any], Stamp | None]:
    messages = request.state.get("messages", []) if isinstance(request.state, dict) else []
    return messages, Stamp.find(messages[max(turn_starts(messages), default=0) :])


@contextmanager
def _harmless(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        warn_once(f"{what}: {error}", error)
