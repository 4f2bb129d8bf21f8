"""What an agent's tools say of themselves. A tool is a LangChain tool, or a provider's description of one."""

from collections.abc import Collection, Sequence
from typing import Any

from skillgrove.domain.steps import OWN_TOOLS, RECIPE_TOOL
from skillgrove.domain.toolset import Tool, Toolset


def described(tool: Any) -> tuple[str, str]:
    """Its name and its description."""
    if isinstance(tool, dict):
        function = tool.get("function", tool)
        return function.get("name", tool.get("type", "")), function.get("description", "")
    return getattr(tool, "name", ""), getattr(tool, "description", "")


def arguments(tool: Any) -> dict[str, Any]:
    """Each one's JSON schema, by name."""
    if isinstance(tool, dict):
        return dict(tool.get("function", tool).get("parameters", {}).get("properties", {}))
    return dict(getattr(tool, "args", {}))


class Offered:
    """What one request's tools say. Working it out is slow, so the same objects are asked once."""

    def __init__(self, tools: Sequence[Any], read_only: Collection[str]) -> None:
        self._tools = list(tools)  # kept, so that their ids are not given to others
        self.purposes = dict(map(described, tools))
        own = {name: tool for tool in tools if (name := described(tool)[0]) not in OWN_TOOLS}
        self.toolset = Toolset(tools={name: _summary(tool, name in read_only) for name, tool in own.items()})
        self.for_recipes = self.toolset.read_only if RECIPE_TOOL in self.purposes else frozenset()


def _summary(tool: Any, marked: bool) -> Tool:
    """A tool that returns directly would end the run in the middle of a recipe."""
    signature = ", ".join(f"{name}: {_type(schema)}" for name, schema in sorted(arguments(tool).items()))
    return Tool(signature, (marked or says_read_only(tool)) and not getattr(tool, "return_direct", False))


def _type(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any"
    return "|".join(map(str, schema.get("enum") or map(_type, schema.get("anyOf", ())))) or str(
        schema.get("type", "any")
    )


def says_read_only(tool: Any) -> bool:
    """MCP's hint, which LangChain's adapters put into a tool's metadata."""
    return (getattr(tool, "metadata", None) or {}).get("readOnlyHint") is True


def is_async_only(tool: Any) -> bool:
    return bool(getattr(tool, "coroutine", None)) and not getattr(tool, "func", None)
