"""What an agent's tools say of themselves. A tool is a LangChain tool, or a provider's description of one."""

from typing import Any


def described(tool: Any) -> tuple[str, str]:
    """Its name and its description."""
    if isinstance(tool, dict):
        function = tool.get("function", tool)
        return function.get("name", tool.get("type", "")), function.get("description", "")
    return getattr(tool, "name", ""), getattr(tool, "description", "")


def arguments(tool: Any) -> list[str]:
    if isinstance(tool, dict):
        return list(tool.get("function", tool).get("parameters", {}).get("properties", {}))
    return list(getattr(tool, "args", {}))


def says_read_only(tool: Any) -> bool:
    """MCP's hint, which LangChain's adapters put into a tool's metadata."""
    return (getattr(tool, "metadata", None) or {}).get("readOnlyHint") is True


def is_async_only(tool: Any) -> bool:
    return bool(getattr(tool, "coroutine", None)) and not getattr(tool, "func", None)
