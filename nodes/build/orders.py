"""Read what `build` was given, and refuse what could not work."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from skillgrove.adapters.sandbox.backends import choose_sandbox
from skillgrove.adapters.task_files import SUFFIXES, read_tasks, task_of
from skillgrove.domain.build.order import Order
from skillgrove.domain.build.task import ROLES, BuildOptions, Task
from skillgrove.domain.errors import InputError, SettingsError
from skillgrove.domain.scope import Scope
from skillgrove.nodes.services import Services


def read_orders(
    services: Services, what: object, workspace: object, scope: Scope, given: Mapping[str, Any]
) -> list[Order]:
    """`what` is a goal, a task, or the path of task files. `given` holds options, and fields of the task."""
    given = {key: value for key, value in given.items() if value is not None and value not in ((), [])}
    known = [*Task.model_fields, *BuildOptions.model_fields]
    if unknown := given.keys() - set(known):
        raise InputError(f"There is no option {min(unknown)}. There are: {', '.join(known)}.")
    options = BuildOptions.of(**{key: value for key, value in given.items() if key in BuildOptions.model_fields})
    options.readable = [str(Path(folder).expanduser().absolute()) for folder in options.readable]
    fields = {key: value for key, value in given.items() if key in Task.model_fields}
    place, orders = _workspace(workspace, services.settings.home), []
    for task in _tasks(what):
        changed = Task.of(**{**task.model_dump(), **fields})
        changed.verify = [*dict.fromkeys([*task.verify, *changed.verify])]  # a file's own checks are never dropped
        if (text := changed.model_dump_json()) != services.redact.tokens(text):
            raise InputError("The task holds a secret, which would be stored and sent to a model. Take it out.")
        orders.append(Order(task=changed, workspace=str(place), options=options, scope=scope))
    return orders


def refuse_unworkable(services: Services, order: Order, models: Mapping[str, Any]) -> None:
    """What only the machine that does the work can tell."""
    choose_sandbox(order.options.sandbox)
    named = {role for role in ROLES if getattr(order.options, role)} | models.keys()
    if not services.has_model and not named >= {"reviewer", "executor"}:
        raise SettingsError("A build needs a model. Pass one to Grove, or set SKILLGROVE_MODEL.")


def _tasks(what: object) -> list[Task]:
    if isinstance(what, Task):
        return [what]
    if isinstance(what, list | tuple):
        return [task for each in what for task in _tasks(each)]
    if isinstance(what, PathLike) or (isinstance(what, str) and _is_a_path(what)):
        return read_tasks(Path(what).expanduser())
    return [Task.of(goal=what) if isinstance(what, str) else task_of(what)]


def _is_a_path(text: str) -> bool:
    """A goal may end in a file's name, but is then more than one word."""
    if os.path.isdir(text) and "/" in text:  # noqa: PTH112  (Path raises on a long name)
        return True
    return text.lower().endswith(SUFFIXES) and (len(text.split()) == 1 or os.path.isfile(text))  # noqa: PTH113


def _workspace(given: object, home: Path) -> Path:
    if not isinstance(given, str | PathLike) or not str(given):
        raise InputError("Give a workspace: the folder that the result goes to.")
    place = Path(given).expanduser().resolve()
    if place.is_file() or not place.parent.is_dir():
        raise InputError(f"The workspace {place} is no folder, and cannot be made. Check the path.")
    if Path.home().resolve().is_relative_to(place) or place.is_relative_to(home.resolve()):
        raise InputError(f"{place} is too wide a workspace, or is the library's own folder. Give a project's folder.")
    return place
