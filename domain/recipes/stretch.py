"""The stretches of a trace in which the agent only read, and a recipe's replay against one."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from skillgrove.domain.ids import derive_id
from skillgrove.domain.recipes.calls import Call, Progress, follow, read_result
from skillgrove.domain.recipes.recipe import Input, Recipe, cast
from skillgrove.domain.recipes.thread import is_wave
from skillgrove.domain.routine import CHAIN, Kind
from skillgrove.domain.signals import Signals
from skillgrove.domain.steps import leaves, read_steps
from skillgrove.domain.trace import Trace, turn_starts
from skillgrove.domain.words import folded

Match = Literal["same", "more", "wrong", "other"]
FOLLOWS = ("same", "more")


class Recorded(NamedTuple):
    call: Call
    result: Any
    round: int


@dataclass(eq=False)
class Stretch:
    """Successful read-only calls, with no user's turn and no other tool's call between them."""

    trace: Trace
    calls: dict[str, Recorded]
    asked: str  # what the user had said by then

    @cached_property
    def _said(self) -> str:
        return folded(self.asked)

    def was_said(self, value: object) -> bool:
        return all(folded(text) in self._said for _, text in leaves(value))

    def of(self, tool: str) -> list[Recorded]:
        return [each for each in self.calls.values() if each.call.tool == tool]

    def inputs(self, recipe: Recipe, first: Call) -> dict[str, Any] | None:
        """What the agent would have passed: the first call's arguments, and what else the user gave."""
        found: dict[str, Any] = {}
        for step in recipe.steps:
            calls = [first] if step is recipe.steps[0] else [each.call for each in self.of(step.tool)]
            for name, arg in step.args.items():
                if isinstance(arg, Input) and arg.input not in found:
                    given = [call.args[name] for call in calls if name in call.args]
                    given = [value for value in given if step is recipe.steps[0] or self.was_said(value)]
                    try:
                        found[arg.input] = cast(given[0], recipe.inputs[arg.input])
                    except (IndexError, ValidationError):
                        return None
        return found

    def run(self, recipe: Recipe, first: Call) -> Progress:
        if (inputs := self.inputs(recipe, first)) is None:
            return Progress([], [], {}, stuck=True)
        return follow(recipe, inputs, lambda _, call: (each := self.calls.get(call.key)) and each.result)

    def calls_of(self, recipe: Recipe) -> tuple[set[str], bool]:
        """The keys of the calls that the recipe would have made, as far as results were recorded, and if it stuck."""
        ours: set[str] = set()
        stuck = False
        for first in self.of(recipe.steps[0].tool):
            if first.call.key not in ours:
                progress = self.run(recipe, first.call)
                ours.update(call.key for call in progress.calls)
                stuck |= progress.stuck
        return ours, stuck

    def replay(self, recipe: Recipe) -> Match:
        """Whether it makes the very calls that the agent made to its tools, or those and `more`.

        `other`: the agent was doing something else.
        """
        theirs = {key: each for key, each in self.calls.items() if each.call.tool in recipe.tools}
        ours, stuck = self.calls_of(recipe)
        if ours and ours == theirs.keys() and not stuck:
            return "same"
        # Calls that the user's words account for say nothing about a chain.
        drawn = {each.call.tool for each in theirs.values() if not self.was_said(each.call.args)}
        if not all(self.of(s.tool) and (s.tool in drawn or not s.needs) for s in recipe.steps):
            return "other"
        return "more" if theirs.keys() <= ours and not stuck else "wrong"

    def follows(self, recipe: Recipe) -> bool:
        return self.replay(recipe) in FOLLOWS


def chain_of(run: Signals, read_only: Collection[str]) -> Kind | None:
    """The run's kind, if the model itself asked for read-only calls in two rounds or more."""
    messages = run.trace.new_messages
    reads = [step for step in run.steps if step.succeeded and step.tool in read_only] if read_only else []
    rounds = {step.round for step in reads}
    if run.trace.error or len(rounds) < 2 or all(is_wave(messages[position]) for position in rounds):
        return None
    return Kind(CHAIN + derive_id(run.scope.app, sorted({step.tool for step in reads})))


def stretches(trace: Trace, read_only: Collection[str]) -> Iterator[Stretch]:
    """Those of two rounds or more."""
    messages = trace.new_messages
    starts = turn_starts(messages)
    steps = [step for step in read_steps(messages) if step.succeeded or step.tool not in read_only]
    for (_, reads), group in groupby(steps, lambda s: (bisect_right(starts, s.round), s.tool in read_only)):
        calls: dict[str, Recorded] = {}
        for step in group if reads else ():
            call = Call(step.tool, step.args)
            calls.setdefault(call.key, Recorded(call, read_result(step.result or ""), step.round))
        if len(rounds := {each.round for each in calls.values()}) > 1:
            before = trace.messages[: trace.start + min(rounds)]
            yield Stretch(trace, calls, "\n".join(str(m.text) for m in before if m.type == "human"))
