"""Tasks from JSON and YAML files: in our own form, and in both of Revolution's."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from skillgrove.domain.build.task import Task
from skillgrove.domain.errors import InputError
from skillgrove.domain.message_forms import UNREADABLE
from skillgrove.domain.text import decode
from skillgrove.domain.words import single_spaced

MAX_TASK_BYTES = 5_000_000
SUFFIXES = (".json", ".yaml", ".yml")


def read_tasks(path: Path) -> list[Task]:
    """A file holds one task or a list of them. A folder's files are read in order of their names."""
    files = (
        [path]
        if not path.is_dir()
        else [f for f in sorted(path.iterdir()) if f.suffix.lower() in SUFFIXES and f.name[0] != "."]
    )
    tasks = []
    for file in files:
        try:
            data = _loaded(file)
            tasks += [task_of(item) for item in (data if isinstance(data, list) else [data])]
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
    if not tasks:
        raise InputError(f"There is no task in {path}. A task file ends in {', '.join(SUFFIXES)}.")
    return tasks


def _loaded(file: Path) -> Any:
    try:
        if file.stat().st_size > MAX_TASK_BYTES:
            raise InputError(f"It is over {MAX_TASK_BYTES:,} bytes. Put long material into reference_files.")
        text = decode(file.read_bytes())
        # YAML's base loader keeps each value as it was typed, so that the command `true` stays a command.
        return json.loads(text, strict=False) if file.suffix.lower() == ".json" else yaml.load(text, yaml.BaseLoader)
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InputError("It is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"It is cut off or malformed: {single_spaced(error)}.") from None


def task_of(record: object) -> Task:
    if not isinstance(record, Mapping):
        raise InputError("It holds no task. A task is an object with a `goal`.")
    try:
        fields = _from_revolution(record) if "task_id" in record else dict(record)
    except UNREADABLE as error:
        raise InputError(f"Its context, subtasks or history is malformed ({error!r}).") from None
    return Task.of(
        **{_OURS.get(key := str(name).strip().lower(), key): value for name, value in fields.items() if value != ""}
    )


_OURS = {"acceptance_criteria": "criteria", "dependencies": "depends_on"}


def _from_revolution(record: Mapping[str, Any]) -> dict[str, Any]:
    """Its bookkeeping is dropped. Fields of ours that were added to it are kept."""
    given = {**(record.get("context") or {}), **record}
    subtasks: list[dict[str, Any]] = [
        {"text": each} if isinstance(each, str) else _subtask(each) for each in given.get("subtasks") or []
    ]
    # Its progress marker moves on after a failed audit too, so only a passed audit counts. The last is always redone.
    for number in _audited(record.get("history") or []):
        if 0 < number < len(subtasks):
            subtasks[number - 1]["done"] = True
    ours = {key: value for key, value in given.items() if _OURS.get(key, key) in Task.model_fields}
    goal = given.get("goal") or "\n\n".join(dict.fromkeys(filter(None, [given.get("title"), given.get("description")])))
    advice = (given.get("reviewer") or {}).get("instructions")
    return {
        "max_attempts": given.get("max_iterations"),
        **ours,
        "id": given["task_id"],
        "goal": goal or None,
        "background": "\n\n".join(filter(None, [given.get("background"), advice])),
        "subtasks": subtasks,
    }


def _subtask(given: Mapping[str, Any]) -> dict[str, Any]:
    text = ": ".join(dict.fromkeys(filter(None, [given.get("title"), given.get("description"), given.get("text")])))
    return {
        "text": text,
        "criteria": given.get("acceptance_criteria") or given.get("criteria"),
        "verify": given.get("verify"),
    }


def _audited(history: list[Mapping[str, Any]]) -> Iterator[int]:
    executed = 0
    for entry in history:
        if str(entry.get("action")).endswith("_executed"):
            executed = entry.get("subtask") or 0
        elif str(entry.get("action")).endswith("_audited") and str(entry.get("verdict")).lower() == "pass":
            yield int(entry.get("subtask") or executed)
