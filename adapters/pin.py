"""The skill text that a rollout is to be served, whatever the library holds."""

from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple

from skillgrove.domain.skill import Skill


class Request(NamedTuple):
    """An agent's model and tools, and the settings of its middleware."""

    model: Any
    system: str | None
    tools: Sequence[Any]
    read_only: Collection[str]
    always: Collection[str]


@dataclass(frozen=True)
class Pin:
    """While it is set, runs are not recorded. `skill` is None for a run without the skill.

    `served` is told of each request that the middleware sees.
    """

    name: str
    skill: Skill | None
    served: Callable[[Request], None] = lambda _: None


pinned: ContextVar[Pin | None] = ContextVar("pinned", default=None)
