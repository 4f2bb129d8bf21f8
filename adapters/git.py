"""A private git repository. No setting, hook or attribute of the user's or of the executor's bears on it."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from skillgrove.domain.build.protection import Change
from skillgrove.domain.errors import SettingsError, WorkspaceError

_SETTINGS = (
    "[core]\nhooksPath = /dev/null\nquotePath = false\ncompression = 1\n[gc]\nauto = 0\n"
    "[user]\nname = skillgrove\nemail = skillgrove@localhost\n"
)
_APART = {"GIT_CONFIG_NOSYSTEM": "1"}  # and with no HOME, there is no global file either
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding !diff\n"
_EXCLUDED = "__pycache__/\n*.pyc\n.*_cache/\n.hypothesis/\n.DS_Store\n.env\n.env.local\n.venv/\nvenv/\nnode_modules/\n"


def run_git(folder: Path, *arguments: str, environment: Mapping[str, str], data: bytes = b"") -> bytes:
    if not (program := shutil.which("git")):
        raise SettingsError("A build needs git. Install it.")
    clean = {"PATH": os.environ.get("PATH", ""), "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
    done = subprocess.run(
        [program, *arguments], cwd=folder, input=data, env={**clean, **environment}, capture_output=True, check=False
    )
    if done.returncode:
        raise WorkspaceError(
            f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()[:400]}"
        )
    return done.stdout


def names(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def listing(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


class Repository:
    """It lies apart from every folder that it tracks, each of which has an index of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        if not (self.path / "info/attributes").exists():
            self.path.mkdir(parents=True, exist_ok=True)
            run_git(
                self.path, "init", "--quiet", "--bare", "--template=", "--initial-branch=result", environment=_APART
            )
            with (self.path / "config").open("a") as config:
                config.write(_SETTINGS)
            (self.path / "info").mkdir(exist_ok=True)
            (self.path / "info/exclude").write_text(_EXCLUDED)
            (self.path / "info/attributes").write_text(_ATTRIBUTES)

    def __call__(self, *arguments: str, folder: Path | None = None, index: str = "index", data: bytes = b"") -> bytes:
        place = {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(self.path / index)} if folder else {}
        return run_git(
            folder or self.path, *arguments, data=data, environment={"GIT_DIR": str(self.path), **_APART, **place}
        )

    def unlock(self) -> None:
        """After a kill."""
        for lock in (*self.path.glob("*.lock"), *self.path.glob("refs/heads/*.lock")):
            lock.unlink(missing_ok=True)

    def commit(self, tree: str, parent: str | None, message: str) -> str:
        commit = self("commit-tree", tree, *(["-p", parent] if parent else []), data=message.encode()).decode().strip()
        self("update-ref", "refs/heads/result", commit)
        return commit

    def changes(self, old: str, new: str) -> list[Change]:
        fields = names(self("diff-tree", "-r", "-z", "--no-renames", old, new))
        found = ((path, *about.split()[1:4]) for about, path in zip(fields[::2], fields[1::2], strict=True))
        return [
            Change(path, was * bool(was.strip("0")), now * bool(now.strip("0")), mode) for path, mode, was, now in found
        ]

    def patch(self, old: str, new: str, *options: str) -> bytes:
        return self("diff-tree", "-p", "--no-renames", old, new, *options)

    def diff(self, old: str, new: str) -> str:
        lines = self.patch(old, new).decode(errors="replace").split("\n")
        return "\n".join(line for line in lines if not line.startswith(("diff --git ", "index "))).strip()

    def holds(self, tree: str, text: str) -> bool:
        with suppress(WorkspaceError):  # git fails where it finds nothing
            return bool(self("grep", "--files-with-matches", "--fixed-strings", "-e", text, tree))
        return False

    def blob(self, name: str) -> bytes:
        return self("cat-file", "blob", name)
