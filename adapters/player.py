"""Play one case under one skill text, through the user's agent or their own `run`."""

import contextvars
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableLambda
from langgraph.prebuilt import ToolNode

from skillgrove.adapters.awaiting import finished
from skillgrove.adapters.pin import Pin, Request, pinned
from skillgrove.adapters.tools import described, is_async_only, says_read_only
from skillgrove.adapters.watch import Watch, unsafe_tools
from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.answers import Answer
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import Skill
from skillgrove.domain.trace import read_messages

_MOST_STEPS = 100  # LangGraph's own limit would let a looping agent make thousands of calls
_NO_MIDDLEWARE = (
    "The agent does not have skillgrove's middleware, so a candidate would never reach it. "
    "Add grove.middleware() to it, or pass `run` in place of `agent`."
)


class _SeenError(BaseException):
    """Ends a look at the agent. As a BaseException, it gets past middleware that retries."""


class AgentPlayer:
    """It looks at the agent when it is made, and refuses one that it cannot run safely."""

    def __init__(self, agent: Any, scope: Scope, *, live_tools: bool) -> None:
        if not hasattr(agent, "invoke"):
            raise InputError(f"The agent is a {type(agent).__name__}. Pass a compiled graph, or a function as `run`.")
        # Rollouts must leave no threads in the user's checkpointer.
        self._agent = agent.copy({"checkpointer": None}) if getattr(agent, "checkpointer", None) else agent
        self._scope, self._async = scope.model_dump(exclude_none=True), False
        self.request = self._look()
        tools = {described(tool)[0]: tool for tool in [*self.request.tools, *_tools_in(agent)]}
        self._async = self._async or any(map(is_async_only, tools.values()))
        safe = {*self.request.read_only, *(name for name, tool in tools.items() if says_read_only(tool))}
        if not live_tools and (unsafe := sorted(tools.keys() - safe)):
            raise unsafe_tools(unsafe)
        self.allowed: Collection[str] | None = None if live_tools else safe

    def _look(self) -> Request:
        """Run the agent as far as our middleware, which comes before its model and its tools."""
        seen: list[Request] = []

        def stop(request: Request) -> None:
            seen.append(request)
            raise _SeenError

        try:
            with suppress(_SeenError, InputError):
                self._turns(Pin("", None, stop), ["Hello."], Watch(allowed=()), [])
        except Exception as error:
            if self._async or not isinstance(error, NotImplementedError | TypeError):
                raise InputError(
                    f"The agent fails before it reaches skillgrove's middleware, or has none: {error!r}. "
                    "If it needs more than messages, pass `run` in place of `agent`."
                ) from error
            self._async = True
            return self._look()
        if not seen:
            raise InputError(_NO_MIDDLEWARE)
        return seen[0]

    def play(self, name: str, skill: Skill | None, case: Case, watch: Watch, heard: list[BaseMessage]) -> Any:
        """`heard` is kept up to date, so that a run that raises can still be read."""
        self._turns(Pin(name, skill), case.turns, watch, heard)
        return Answer.of(list(heard))

    def _turns(self, pin: Pin, turns: list[str], watch: Watch, heard: list[BaseMessage]) -> None:
        own = (getattr(self._agent, "config", None) or {}).get("recursion_limit", _MOST_STEPS)
        config = {"callbacks": [watch], "recursion_limit": own if own < 9_000 else _MOST_STEPS, "tags": ["rollout"]}
        config["configurable"] = {"thread_id": f"rollout-{uuid.uuid4()}", **self._scope}
        for turn in turns:
            heard.append(HumanMessage(turn))
            call = self._agent.ainvoke if self._async else self._agent.invoke
            try:
                result = apart(pin, call, {"messages": list(heard)}, config)
            except Exception:
                heard += watch.since_last_turn()
                raise
            if isinstance(result, dict) and result.get("__interrupt__"):
                raise InputError("The agent paused for a person. Pass `run`, and resume it there.")
            watch.since_last_turn()
            heard[:] = read_messages(result)


class FunctionPlayer:
    """Our middleware, should the function use it, serves the same text and records nothing."""

    request = allowed = None

    def __init__(self, run: Callable[[str, Case], Any]) -> None:
        if not callable(run):
            raise InputError(f"`run` is a {type(run).__name__}. Pass a function of a skill's text and a case.")
        self._run = run

    def play(self, name: str, skill: Skill | None, case: Case, watch: Watch, heard: list[BaseMessage]) -> Any:
        # Within a runnable, the LangChain models that the function calls report to our callback.
        step = RunnableLambda(lambda _: finished(self._run(skill.text if skill else "", case)), name="rollout")
        try:
            output = apart(Pin(name, skill), step.invoke, None, {"callbacks": [watch]})
        except Exception:
            heard += [*map(HumanMessage, case.turns), *watch.since_last_turn()]
            raise
        said = _as_messages(output)
        heard += [*(map(HumanMessage, case.turns) if all(m.type != "human" for m in said) else ()), *said]
        return output


def _as_messages(output: object) -> list[BaseMessage]:
    if output is None:
        raise InputError("`run` returned None. Return the answer as a string, or the run's messages.")
    if isinstance(output, BaseMessage):
        return [output]
    if not isinstance(output, str) and not (isinstance(output, list) and all(isinstance(o, str) for o in output)):
        with suppress(InputError):
            return read_messages(output)
    return [AIMessage(str(output))]


def _tools_in(graph: Any) -> Iterator[Any]:
    for node in getattr(graph, "nodes", {}).values():
        if isinstance(bound := getattr(node, "bound", None), ToolNode):
            yield from bound.tools_by_name.values()
        for subgraph in getattr(node, "subgraphs", ()):
            yield from _tools_in(subgraph)


def apart(pin: Pin, call: Callable[..., Any], *args: Any) -> Any:
    """In a context of its own: within ours, the user's graph would become a subgraph, and share our checkpoints."""

    def run() -> Any:
        pinned.set(pin)
        return finished(call(*args))

    return contextvars.Context().run(run)
