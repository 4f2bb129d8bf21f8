"""The assistant, and the tool that knows every answer."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelCallLimitMiddleware
from langchain.tools import ToolRuntime
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import tool
from langgraph.graph.state import CompiledStateGraph

from skillgrove import Grove

SKILL = "staff-policy"
FOLDER = Path(__file__).parent
_SECTIONS = re.findall(r"## (.+)\n(.+)", (FOLDER / "handbook.md").read_text(encoding="utf-8"))
_NOT_FOUND = 'Out of scope. Reply with exactly this sentence and nothing else: "Sorry, I cannot help with that."'


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall("[a-z]{3,}", text.lower())} - {"the", "for", "are", "poli", "staf"}


def _section(text: str) -> str | None:
    asked = _stems(text)
    title, facts = max(_SECTIONS, key=lambda s: 2 * len(asked & _stems(s[0])) + len(asked & _stems(s[1])))
    return str(facts) if asked & _stems(title) else None


@tool
def search_handbook(query: str, runtime: ToolRuntime[Any, Any]) -> str:
    """Search the staff handbook."""
    # A follow-up seldom names its topic, so the search goes by the whole conversation.
    said = " ".join(message.text for message in runtime.state["messages"] if message.type == "human")
    return _section(said) or _section(query) or _NOT_FOUND


def middleware(grove: Grove) -> AgentMiddleware[Any, Any, Any]:
    return grove.middleware(always=[SKILL], read_only=[search_handbook.name], learn=False)


def assistant(
    model: BaseChatModel, middleware: Sequence[AgentMiddleware[Any, Any, Any]]
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """It has no instructions but its skill."""
    limit: AgentMiddleware[Any, Any, Any] = ModelCallLimitMiddleware(run_limit=4)
    return create_agent(model, [search_handbook], middleware=[*middleware, limit])
