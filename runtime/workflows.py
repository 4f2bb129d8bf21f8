"""The graphs, compiled for one library."""

import os
from collections.abc import Sequence
from typing import Any

from langgraph.channels import EphemeralValue
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from skillgrove.domain.errors import InputError
from skillgrove.domain.trace import Outcome, plain_messages, read_messages
from skillgrove.graphs.learn import learn_graph
from skillgrove.graphs.publish import publish_graph
from skillgrove.nodes.services import Services

Graph = CompiledStateGraph[Any, Any, Any, Any]

_BUILDERS = {"learn": learn_graph, "publish": publish_graph}


class Workflows:
    """`grove.graphs`: ready to invoke, stream, interrupt and inspect, given only a `thread_id`."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._compiled: dict[tuple[str, int], Graph] = {}

    @property
    def learn(self) -> Graph:
        """Its input is `{"messages": [...]}`, and optionally an `"outcome"`."""
        return self._checkpointed("learn")

    @property
    def publish(self) -> Graph:
        """Its input is `{"text": skill_text}`."""
        return self._checkpointed("publish")

    def for_server(self, name: str) -> Graph:
        """A graph without a checkpointer, as `langgraph.json` needs it: the server brings its own."""
        if name not in _BUILDERS:
            raise InputError(f"There is no graph {name!r}. The graphs are: {', '.join(_BUILDERS)}.")
        return self._compile(name, None)

    def resume_decided(self, revision_id: str) -> None:
        """Let the runs that paused for this revision go on. They read the decision from the store."""
        store = self._services.store
        for thread_id in store.traces.threads_of([revision_id]):
            config: Any = {"configurable": {"thread_id": thread_id}}
            if saved := store.checkpoints.get_tuple(config):
                graph = self.learn if "trace_id" in saved.checkpoint["channel_values"] else self.publish
                if any(pause.value.get("revision_id") == revision_id for pause in graph.get_state(config).interrupts):
                    graph.invoke(Command(resume="decided"), config, durability="sync")

    def _checkpointed(self, name: str) -> Graph:
        if (key := (name, os.getpid())) not in self._compiled:
            self._compiled[key] = self._compile(name, self._services.store.checkpoints)
        return self._compiled[key]

    def _compile(self, name: str, checkpointer: Any) -> Graph:
        builder: StateGraph[Any, Any, Any, Any] = _BUILDERS[name](self._services)
        graph = builder.compile(checkpointer, name=name)
        redact = self._redact

        class RedactedInput(EphemeralValue[Any]):
            """LangGraph checkpoints a graph's input before any node can see it, so it is redacted on entry."""

            __slots__ = ()

            def update(self, values: Sequence[Any]) -> bool:
                return super().update([redact(value) for value in values])

        graph.channels[START] = RedactedInput(builder.input_schema)
        return graph

    def _redact(self, given: Any) -> Any:
        redact = self._services.redact
        # An empty input is how LangGraph draws a graph.
        if not isinstance(given, dict) or (given and given.keys().isdisjoint(("messages", "trace_id", "text"))):
            raise InputError('A graph takes a dict: {"messages": [...]} for learn, {"text": "..."} for publish.')
        # Both keys are always written, so that neither is left over from an earlier run on the thread.
        outcome = Outcome.of(given.get("outcome"))
        given = {"messages": None, **given, "outcome": outcome and redact.data(outcome.model_dump())}
        if given.get("messages") is not None:
            given["messages"] = plain_messages(read_messages(given["messages"]), redact)
        if isinstance(given.get("text"), str):
            given["text"] = redact.tokens(given["text"])
        return given
