"""The user's own folder: read into the private repository, and written only by `apply`."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock

from skillgrove.adapters.git import Repository, listing, names, run_git
from skillgrove.domain.build.protection import Change
from skillgrove.domain.errors import InputError, WorkspaceError
from skillgrove.domain.ids import derive_id

MAX_FILES, MAX_BYTES = 200_000, 5_000_000_000
_INDEX = "user.index"
_THEIR_SETTINGS = ("HOME", "XDG_CONFIG_HOME")


class UserFolder:
    """The library's `home` and `builds` are never copied, should they lie inside."""

    def __init__(self, path: Path, git: Repository, home: Path, builds: Path) -> None:
        self.path, self._git, self._ours = path, git, (home.resolve(), builds.resolve())
        self._record = builds / f"{derive_id(str(path))}.json"
        self.lock = FileLock(self._record.with_suffix(".lock"))

    def snapshot(self) -> str:
        """Its files as a tree: all that are tracked, and all that are not ignored."""
        self.path.mkdir(parents=True, exist_ok=True)
        ours = tuple(f"{own.relative_to(self.path).as_posix()}/" for own in self._ours if own.is_relative_to(self.path))
        paths, size = [], 0
        for path in dict.fromkeys([*self._untracked(""), *names(self._theirs("ls-files", "-z") or b"")]):
            file = self.path / path
            if not path.startswith(ours) and (file.is_symlink() or file.is_file()):
                paths.append(path)
                size += file.lstat().st_size
            if len(paths) > MAX_FILES or size > MAX_BYTES:
                raise InputError(
                    f"{self.path} holds over {MAX_FILES:,} files or {MAX_BYTES:,} bytes. Name the rest in a .gitignore."
                )
        gone = set(names(self._in_place("ls-files", "-z"))) - set(paths)
        self._in_place("update-index", "--force-remove", "-z", "--stdin", data=listing(gone))
        self._in_place("update-index", "--add", "--replace", "--remove", "-z", "--stdin", data=listing(paths))
        return self._in_place("write-tree").decode().strip()

    def _in_place(self, *arguments: str, data: bytes = b"") -> bytes:
        return self._git(*arguments, folder=self.path, index=_INDEX, data=data)

    def _untracked(self, prefix: str) -> Iterator[str]:
        """A repository inside the folder is listed by its name alone, and is then looked into."""
        ours = self._git("ls-files", "-z", "-o", "--exclude-standard", folder=self.path / prefix, index="none.index")
        theirs = None if prefix else self._theirs("ls-files", "-z", "-o", "-c", "--exclude-standard")
        # Their repository may ignore more, by rules above the folder. If it ignores all of it, it has no say.
        seen = {name.rstrip("/") for name in names(theirs)} if theirs else None
        for name in names(ours):
            if seen is None or name.rstrip("/") in seen:
                yield from self._untracked(prefix + name) if name[-1] == "/" else [prefix + name]

    def _theirs(self, *arguments: str) -> bytes | None:
        """From the repository that the folder is in, if any."""
        try:
            return run_git(
                self.path,
                *arguments,
                environment={key: os.environ[key] for key in _THEIR_SETTINGS if key in os.environ},
            )
        except WorkspaceError:
            return None

    def uncommitted(self) -> list[str]:
        """Where the folder is in a repository, the files whose content is in no commit."""
        unstaged = self._theirs("ls-files", "-z", "-m", "-o", "--exclude-standard") or b""
        return names(unstaged + (self._theirs("diff", "--cached", "--name-only", "--relative", "-z") or b""))

    def hooks(self) -> str | None:
        """The folder in which their repository looks for hooks, if it is inside."""
        found = self._theirs("rev-parse", "--git-path", "hooks")
        folder = (self.path / os.fsdecode(found.strip())).resolve() if found else None
        return folder.relative_to(self.path).as_posix() if folder and folder.is_relative_to(self.path) else None

    def delivered(self) -> dict[str, str]:
        """By path, the blob that an earlier build left there. It is not the user's own work."""
        return dict(json.loads(self._record.read_text())) if self._record.exists() else {}

    def apply(self, patch: bytes, changes: Sequence[Change]) -> None:
        """All of the patch or none. git refuses to write beyond a link, or over a file that is not as expected."""
        scratch = self._record.with_suffix(".new")
        scratch.write_text(json.dumps(self.delivered() | {change.path: change.new for change in changes}))
        scratch.replace(self._record)
        if patch:
            self._in_place("apply", "--whitespace=nowarn", data=patch)
