"""What a run is given to work on, read and checked before anything is spent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from langchain_core.messages import HumanMessage

from skillgrove.adapters.cases.reader import read_cases
from skillgrove.adapters.player import AgentPlayer, FunctionPlayer
from skillgrove.adapters.references import resolve
from skillgrove.adapters.tools import arguments, described
from skillgrove.adapters.traces.conversations import conversation
from skillgrove.adapters.traces.reader import read_traces
from skillgrove.domain.budget import Budget
from skillgrove.domain.errors import InputError, SettingsError
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.options import EvolveOptions
from skillgrove.domain.ids import derive_id
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.steps import OWN_TOOLS
from skillgrove.domain.trace import Trace, read_messages
from skillgrove.domain.words import clip, single_spaced
from skillgrove.nodes.evolve.bench import Bench
from skillgrove.nodes.evolve.scorer import Score, Scorer, needs_a_judge
from skillgrove.nodes.journal import Journal
from skillgrove.nodes.services import Services

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


@dataclass
class Assignment:
    services: Services
    options: EvolveOptions
    budget: Budget
    scope: Scope = SHARED
    cases: list[Case] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    player: AgentPlayer | FunctionPlayer | None = None
    score: Score = None
    bad_records: list[str] = field(default_factory=list)
    _given: tuple[Any, ...] = ()

    @classmethod
    def read(cls, services: Services, scope: Scope, given: Mapping[str, Any]) -> Self:
        """`given` holds the arguments of `evolve`. Objects may be named, and cases and traces may be paths."""
        options = dict(given)
        agent, run, score = (_named(options.pop(key, None)) for key in ("agent", "run", "score"))
        cases, traces, budget = (options.pop(key, None) for key in ("cases", "traces", "budget"))
        self = cls(services, EvolveOptions.of(**options), _budget(budget), scope, score=score, _given=(run, score))
        if agent is not None and run is not None:
            raise InputError("Give either `agent` or `run`, and not both.")
        if cases is None and (agent is not None or run is not None):
            raise InputError("There are no cases to run. Give `cases`, or leave the agent out to work from traces.")
        if cases is not None and agent is None and run is None and traces is None:
            raise InputError("Nothing can run the cases. Give `agent`, or a function as `run`.")
        self.cases = [] if cases is None else read_cases([cases] if isinstance(cases, Case) else cases)
        if traces is not None:
            self._read_traces(traces)
            if not (self.traces or self.cases):
                raise InputError("There are no traces among those given. Choose more of them.")
        judged = needs_a_judge(score, self.cases)
        if agent is not None:
            self.player = AgentPlayer(agent, scope, live_tools=self.options.live_tools)
        elif run is not None:
            self.player = FunctionPlayer(run)
        if judged and not self.has_model:
            raise SettingsError(
                f"The case {judged.label!r} has no short expected answer, so a model must judge it. "
                'Give Grove a model, or pass score="contains" or a function.'
            )
        return self

    def _read_traces(self, given: Any) -> None:
        if isinstance(given, str | PathLike):
            given = read_traces(given)
        self.bad_records = list(getattr(given, "problems", ()))
        for number, item in enumerate([given] if isinstance(given, Trace) else given, 1):
            trace = _trace(item).redacted(self.services.redact)
            trace.id = trace.id or derive_id(number, [message.text for message in trace.messages])
            self.traces.append(trace)

    @property
    def _request(self) -> Any:
        return self.player and self.player.request

    @property
    def has_model(self) -> bool:
        return self.services.has_model or hasattr(getattr(self._request, "model", None), "with_structured_output")

    def model(self) -> "BaseChatModel":
        """The library's, or else the agent's own."""
        own = not self.services.has_model and self.has_model
        return self._request.model if own else self.services.require_model()

    @cached_property
    def tools(self) -> dict[str, str]:
        """By name, each tool as analysts are told of it."""
        found = {
            name: f"{name}({', '.join(arguments(tool))}): {clip(single_spaced(purpose), 200)}"
            for tool in getattr(self._request, "tools", ())
            for name, purpose in [described(tool)]
            if name not in OWN_TOOLS
        }
        return tools_of(self.traces) | found

    def journal(self, run_id: str) -> Journal:
        return Journal(self.services, run_id, self.budget, self.options.concurrency, lambda _: self.model())

    def scorer(self, journal: Journal) -> Scorer:
        return Scorer(self.score, journal, bool(self.tools))

    def bench(self, name: str, journal: Journal) -> Bench | None:
        return Bench(name, self.player, self.scorer(journal), journal, self.options) if self.player else None

    @property
    def fingerprint(self) -> str:
        """Equal for two calls of which the second may take up the first's results. The budget may differ."""
        options = self.options.model_dump(exclude={"concurrency", "rollout_timeout"})
        model = getattr(self._request, "model", None)
        names = [getattr(model, key, None) for key in ("model_name", "model", "model_id", "path")]
        agent = [type(model).__name__, names, getattr(self._request, "system", None), self.tools]
        work = [[case.key for case in self.cases], [(trace.id, trace.score) for trace in self.traces]]
        return derive_id(options, self.scope.key, agent, work, [*map(_identity, self._given)])


def tools_of(traces: Iterable[Trace]) -> dict[str, str]:
    return {
        call["name"]: f"{call['name']}({', '.join(call['args'])}){f': {clip(purpose, 200)}' if purpose else ''}"
        for trace in traces
        for message in trace.messages
        for call in getattr(message, "tool_calls", ())
        for purpose in [trace.tools.get(call["name"])]
        if call["name"] not in OWN_TOOLS
    }


def turns_of(trace: Trace) -> list[str]:
    return [
        str(message.text) for message in trace.messages if isinstance(message, HumanMessage) and message.text.strip()
    ]


def _named(value: Any) -> Any:
    return resolve(value) if isinstance(value, str) and ":" in value else value


def _budget(given: Any) -> Budget:
    if isinstance(given, Mapping) and given.keys() <= vars(Budget()).keys():
        return Budget(**given)
    if given is not None and not isinstance(given, Budget):
        raise InputError(f"The budget is {given!r}. Give it as Budget(rollouts=..., tokens=..., seconds=...).")
    return given or Budget()


def _trace(item: Any) -> Trace:
    if isinstance(item, Trace):
        return item
    return conversation(item) if isinstance(item, Mapping) else Trace.model_construct(messages=read_messages(item))


def _identity(value: Any) -> Any:
    """A function by its code, so that a mended scorer does not take up the broken one's scores."""
    value = value.func if isinstance(value, partial) else value
    if (code := getattr(value, "__code__", value if hasattr(value, "co_code") else None)) is None:
        return value if value is None or isinstance(value, str | int | float) else type(value).__name__
    return code.co_name, code.co_code, code.co_names, [*map(_identity, code.co_consts)]
