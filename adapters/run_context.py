"""Whose run this is, read from the LangGraph run that is under way."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from skillgrove.domain.scope import SHARED, Scope


class RunContext(NamedTuple):
    scope: Scope
    thread_id: str | None
    task_id: str | None  # the same for every retry of one step


def run_context() -> RunContext:
    """The server's signed-in user comes first, since a client can put any `user_id` into a config."""
    # Slow to import, and managing skills needs neither.
    from langchain_core.runnables.config import var_child_runnable_config
    from langgraph.runtime import get_runtime

    config = var_child_runnable_config.get() or {}
    configurable = config.get("configurable", {})
    runtime = get_runtime() if "configurable" in config else None
    places = (runtime and runtime.context, configurable, config.get("metadata"))
    user = runtime and runtime.server_info and runtime.server_info.user
    signed_in = user.identity if user and type(user).__name__ != "StudioUser" else None
    user_id, app = signed_in or _first("user_id", places), _first("app", places)
    thread_id = configurable.get("thread_id")
    return RunContext(
        SHARED if user_id is None and app is None else Scope(user_id=user_id, app=app),
        None if thread_id is None else str(thread_id),
        runtime.execution_info.task_id if runtime and runtime.execution_info else None,
    )


def _first(name: str, places: tuple[Any, ...]) -> Any:
    values = (place.get(name) if isinstance(place, Mapping) else getattr(place, name, None) for place in places)
    return next((value for value in values if value is not None and value != ""), None)
