"""The graphs, compiled for one library."""

import json
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from langgraph.channels import EphemeralValue
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command
from pydantic_core import PydanticSerializationError, to_json

from skillgrove.domain.errors import InputError
from skillgrove.domain.trace import Outcome, plain_messages, read_messages
from skillgrove.graphs.build import build_graph
from skillgrove.graphs.curate import curate_graph
from skillgrove.graphs.evolve import evolve_graph
from skillgrove.graphs.learn import learn_graph
from skillgrove.graphs.publish import publish_graph
from skillgrove.nodes.services import Services

Graph = CompiledStateGraph[Any, Any, Any, Any]

_BUILDERS = {
    "learn": learn_graph,
    "evolve": evolve_graph,
    "build": build_graph,
    "publish": publish_graph,
    "curate": curate_graph,
}
_INPUTS = {"evolve": ("skill", "cases", "traces", "agent"), "build": ("goal", "workspace", "verify")}
_OWN_KEYS = {"learn": "trace_id", "evolve": "champion", "build": "subtasks"}  # by which a checkpoint's graph is known


class Workflows:
    """`grove.graphs`: ready to invoke, stream, interrupt and inspect, given only a `thread_id`."""

    def __init__(self, services: Services, callbacks: Sequence[Any]) -> None:
        self._services, self._callbacks = services, callbacks
        self._compiled: dict[tuple[str, int], Graph] = {}

    @property
    def learn(self) -> Graph:
        """Its input is `{"messages": [...]}`, and optionally an `"outcome"`."""
        return self._checkpointed("learn")

    @property
    def evolve(self) -> Graph:
        """Its input is `{"skill": name, "cases": path, "traces": path, "agent": "module:attr"}`."""
        return self._checkpointed("evolve")

    @property
    def build(self) -> Graph:
        """Its input is `{"goal": ..., "workspace": ..., "verify": [...]}`."""
        return self._checkpointed("build")

    @property
    def publish(self) -> Graph:
        """Its input is `{"text": skill_text}`."""
        return self._checkpointed("publish")

    @property
    def curate(self) -> Graph:
        """Its input is `{}`."""
        return self._checkpointed("curate")

    def for_server(self, name: str) -> Graph:
        """A graph without a checkpointer, as `langgraph.json` needs it: the server brings its own."""
        if name not in _BUILDERS:
            raise InputError(f"There is no graph {name!r}. The graphs are: {', '.join(_BUILDERS)}.")
        return self._compile(name, None)

    def config(self, thread_id: str) -> Any:
        """For a run that the library starts itself."""
        return {"configurable": {"thread_id": thread_id}, "callbacks": list(self._callbacks), "tags": ["skillgrove"]}

    def resume_decided(self, revision_id: str) -> None:
        """Let the runs that paused for this revision go on. They read the decision from the store."""
        store = self._services.store
        for thread_id in store.threads.holding([revision_id]):
            config = self.config(thread_id)
            if saved := store.checkpoints.get_tuple(config):
                values = saved.checkpoint["channel_values"]
                graph = self._checkpointed(next((name for name, key in _OWN_KEYS.items() if key in values), "publish"))
                if any(pause.value.get("revision_id") == revision_id for pause in graph.get_state(config).interrupts):
                    graph.invoke(Command(resume="decided"), config, durability="sync")

    def _checkpointed(self, name: str) -> Graph:
        if (key := (name, os.getpid())) not in self._compiled:
            self._compiled[key] = self._compile(name, self._services.store.checkpoints)
        return self._compiled[key]

    def _compile(self, name: str, checkpointer: Any) -> Graph:
        builder: StateGraph[Any, Any, Any, Any] = _BUILDERS[name](self._services)
        graph = builder.compile(checkpointer, name=name)
        redact = partial(self._named_input, name) if name in _INPUTS else _round if name == "curate" else self._redact

        class RedactedInput(EphemeralValue[Any]):
            """LangGraph checkpoints a graph's input before any node can see it, so it is redacted on entry."""

            __slots__ = ()

            def update(self, values: Sequence[Any]) -> bool:
                return super().update([redact(value) for value in values])

        graph.channels[START] = RedactedInput(builder.input_schema)
        return graph

    def _named_input(self, name: str, given: Any) -> Any:
        """Every key is written, so that none is left over from an earlier run. Other keys are options."""
        keys = _INPUTS[name]
        if not isinstance(given, dict) or (given and keys[0] not in given):
            raise InputError(f"The {name} graph takes a dict with the keys: {', '.join(keys)}.")
        options = {**(given.get("options") or {}), **{k: v for k, v in given.items() if k not in (*keys, "options")}}
        try:
            text = to_json({**{key: given.get(key) for key in keys}, "options": options}).decode()
        except PydanticSerializationError:
            raise InputError(
                f"A graph's input names objects, as module:attr. To pass them, call grove.{name}."
            ) from None
        return json.loads(self._services.redact.tokens(text))

    def _redact(self, given: Any) -> Any:
        redact = self._services.redact
        # An empty input is how LangGraph draws a graph.
        if not isinstance(given, dict) or (given and given.keys().isdisjoint(("messages", "trace_id", "text"))):
            raise InputError('A graph takes a dict: {"messages": [...]} for learn, {"text": "..."} for publish.')
        # Both keys are always written, so that neither is left over from an earlier run on the thread.
        outcome = Outcome.of(given.get("outcome"))
        given = {"messages": None, "thrifty": False, **given, "outcome": outcome and redact.data(outcome.model_dump())}
        if given.get("messages") is not None:
            given["messages"] = plain_messages(read_messages(given["messages"]), redact)
        if isinstance(given.get("text"), str):
            given["text"] = redact.tokens(given["text"])
        return given


def _round(given: Any) -> Any:
    names = given.get("read_only") or [] if isinstance(given, dict) and given.keys() <= {"read_only"} else None
    if not isinstance(names, list | tuple | set | frozenset | str):
        raise InputError('The curate graph takes {}, or {"read_only": [the names of tools]}.')
    return {"read_only": [names] if isinstance(names, str) else sorted(map(str, names))}
