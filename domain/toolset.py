"""The tools that an agent was offered, and what has since become of them."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from skillgrove.domain.ids import derive_id
from skillgrove.domain.skill import Skill

_ABSENT_SECONDS = 7 * 86_400


class Tool(NamedTuple):
    arguments: str  # their names and types
    read_only: bool


class Toolset(BaseModel):
    tools: dict[str, Tool]
    first_seen: float = 0
    last_seen: float = 0

    @cached_property
    def id(self) -> str:
        return derive_id(sorted(self.tools.items()))

    @cached_property
    def read_only(self) -> frozenset[str]:
        return frozenset(name for name, tool in self.tools.items() if tool.read_only)


class ToolHistory:
    def __init__(self, toolsets: Sequence[Toolset]) -> None:
        self._offers: dict[str, list[Toolset]] = {}  # by tool, the latest last
        for toolset in sorted(toolsets, key=lambda toolset: toolset.last_seen):
            for name in toolset.tools:
                self._offers.setdefault(name, []).append(toolset)
        self._now = max((toolset.last_seen for toolset in toolsets), default=0)

    @property
    def read_only(self) -> set[str]:
        """As each tool was last offered."""
        return {name for name, offers in self._offers.items() if name in offers[-1].read_only}

    @property
    def unsteady(self) -> list[str]:
        """The tools of which `trouble` could have anything to say."""
        return [
            name
            for name, offers in self._offers.items()
            if offers[-1].last_seen < self._now or len({each.tools[name].arguments for each in offers}) > 1
        ]

    def trouble(self, tool: str, written_at: float, used_at: float) -> str | None:
        """For a skill about the tool. Agents can share a library, so one that lacks it proves nothing."""
        offers = self._offers[tool]
        if used_at > offers[-1].last_seen or self._now - offers[-1].last_seen > _ABSENT_SECONDS:
            return f"its tool {tool} is no longer offered"
        earlier = [each for each in offers if each.first_seen <= written_at]
        then = max(earlier, key=lambda each: each.first_seen) if earlier else min(offers, key=lambda e: e.first_seen)
        was, now = then.tools[tool].arguments, offers[-1].tools[tool].arguments
        return f"its tool {tool} took ({was}), and now takes ({now})" if was != now else None


def speaks_of(skill: Skill, tool: str) -> bool:
    """A tool whose name is a plain word counts only where it is set as code."""
    name = re.escape(tool)
    return tool in skill.tools or bool(
        re.search(f"`{name}[`(]" if tool.isalpha() and tool.islower() else rf"(?<!\w){name}(?!\w)", skill.body)
    )
