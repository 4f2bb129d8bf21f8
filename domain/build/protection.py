"""Which files define a task's checks, so that the executor cannot pass by weakening them."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from skillgrove.domain.build.task import Task

_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|__snapshots__|testdata|fixtures|checks)/|(?:^|/)tests?(?:[_.-][^/]*)$"
    r"|[._-](?:tests?|spec)\.\w+$|[a-z]Tests?\.\w+$"
)
_SOUNDS_LIKE_A_CHECK = re.compile(
    r"(?:^|[\W_])(?:tests?|checks?|verify|expected|golden|want|ci)(?:[\W_\d]|$)", re.IGNORECASE
)
# These steer a runner by merely being there.
_STEERING = re.compile(
    r"(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|(?:site|user)customize\.py"
    r"|\.?ruff\.toml|\.?mypy\.ini|\.flake8|\.npmrc|\.mocharc[^/]*|(?:jest|vitest|eslint)\.config\.\w+|[^/]*\.pth)$"
)
_RUNNER_FILES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}
_CHECK_TOOLS = ("pytest", "coverage", "mypy", "ruff", "pylint", "pyright", "tox")
_PROGRAM = re.compile(r"(?m)(?:^|[;&|(])\s*[\"']?([\w./-]+)")
_SCRIPT = re.compile(r"\b(?:python[\d.]*|bash|sh|node|ruby|perl|source)\s+(?:-\w+\s+)*[\"']?([\w./-]+)")
_RUNS_ON_THE_HOST = re.compile(
    r"(?:^|/)(?:\.husky/|\.?githooks/|\.git(?:attributes|modules|config)$|\.envrc$|\.pre-commit-config\.ya?ml$"
    r"|\.?lefthook\.ya?ml$|\.vscode/(?:tasks|settings)\.json$)"
)


class Change(NamedTuple):
    """One path that differs between two trees. A blob is empty where the path is absent."""

    path: str
    old: str
    new: str
    mode: str


def weakened(task: Task, commands: Sequence[str], changes: Iterable[Change], read: Callable[[str], bytes]) -> list[str]:
    """The paths whose change could let the checks pass for a wrong reason. `read` gives a blob's bytes."""
    line = "\n".join(commands)
    named = {posixpath.normpath(word) for word in re.findall(r"[\w./-]+", line)}
    run = {posixpath.normpath(path) for path in _PROGRAM.findall(line) + _SCRIPT.findall(line)}
    run |= {name for runner, names in _RUNNER_FILES.items() if runner in named for name in names}

    def weakens(path: str, old: str, new: str, _: str) -> bool:
        asked_for = bool(re.search(rf"(?<![\w-]){re.escape(posixpath.basename(path))}(?![\w-])", task.words))
        if _matches(path, task.editable):
            return False
        if _matches(path, task.protect):
            return True
        if _STEERING.search(path):
            return bool(old or (commands and not asked_for))
        if commands and (settings := _SETTINGS.get(posixpath.basename(path))):
            return bool(old or not asked_for) and _settings(settings, old, read) != _settings(settings, new, read)
        if not old:  # `python -m pytest` runs a pytest.py in the folder, if there is one
            return bool(commands) and path.partition("/")[0].removesuffix(".py") in (
                *_CHECK_TOOLS,
                "unittest",
                "doctest",
            )
        is_named = path in named or path.removesuffix(".py").replace("/", ".") in named
        return bool(
            _TEST.search(path) or (is_named and _SOUNDS_LIKE_A_CHECK.search(path)) or (path in run and not asked_for)
        )

    return [change.path for change in changes if weakens(*change)]


def _matches(path: str, patterns: Iterable[str]) -> bool:
    bare = (posixpath.normpath(pattern) for pattern in patterns)
    return any(fnmatchcase(path, each) for p in bare for each in (p, f"{p}/*", f"*/{p}", p.removeprefix("**/")))


def _settings(part: Callable[[str], Any], blob: str, read: Callable[[str], bytes]) -> Any:
    with suppress(ValueError, AttributeError):
        return (part(read(blob).decode("utf-8-sig")) or None) if blob else None
    return blob


# Of a file that also holds other things, the part that steers the checks.
_SETTINGS: dict[str, Callable[[str], Any]] = {
    "pyproject.toml": lambda text: {k: v for k, v in tomllib.loads(text).get("tool", {}).items() if k in _CHECK_TOOLS},
    "package.json": lambda text: {
        k: v for k, v in json.loads(text).items() if k in ("scripts", "jest", "mocha", "ava")
    },
    "setup.cfg": lambda text: re.findall(r"(?ms)^\[(?:tool:pytest|flake8|mypy|coverage).*?(?=^\[|\Z)", text),
}


def runs_on_the_host(path: str) -> bool:
    """Whether git, a shell or an editor would act on the file as soon as it is in a user's folder."""
    return bool(_RUNS_ON_THE_HOST.search(path))
