"""The private copy in which a build works."""

import re
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from skillgrove.adapters.git import Repository, listing, names
from skillgrove.domain.errors import WorkspaceError

_LITTER = re.compile(r"(?:cache_*|venv|node_modules)/$")


class Workspace:
    """Trees and commits are the truth. The folder is made to match one whenever it is needed."""

    def __init__(self, root: Path) -> None:
        self.root, self.folder, self.git = root, root / "work", Repository(root / "git")
        self.ignored: list[str] = []  # what the latest snapshot left out
        self._mark = root / "work.tree"  # what the folder is known to hold

    def _git(self, *arguments: str, data: bytes = b"") -> bytes:
        return self.git(*arguments, folder=self.folder, data=data)

    def open(self, tree: str, *, afresh: bool = False) -> Path:
        """The folder, holding this tree and nothing else. From now on it may be changed."""
        self.show(tree, afresh=afresh)
        self._mark.unlink()
        return self.folder

    def show(self, tree: str, *, afresh: bool = False) -> Path:
        """The same, to read."""
        if afresh or not self.folder.is_dir():
            self.discard()
            self.folder.mkdir()
        elif self._mark.exists() and self._mark.read_text() == tree:
            return self.folder
        self._mark.unlink(missing_ok=True)
        try:
            self._git("read-tree", "-u", "--reset", tree)
            self._clean()
        except WorkspaceError:  # a command can take away its own permissions
            if afresh:
                raise
            return self.show(tree, afresh=True)
        self._mark.write_text(tree)
        return self.folder

    def snapshot(self) -> str:
        """The folder as a tree. What is ignored is then removed, so that what is verified is what is delivered."""
        # git would take a nested repository for a submodule, and run there with that one's settings.
        while nested := [
            name for name in names(self._git("ls-files", "-z", "-o", "--exclude-standard")) if name[-1] == "/"
        ]:
            for name in nested:
                remove(self.folder / name / ".git")
        self._git("add", "--all")
        tree = self._git("write-tree").decode().strip()
        self.ignored = [name for name in self._clean() if not _LITTER.search(name)]
        self._mark.write_text(tree)
        return tree

    def _clean(self) -> list[str]:
        remove(self.folder / ".git")
        return [
            line.removeprefix("Removing ") for line in self._git("clean", "-ffdx").decode(errors="replace").splitlines()
        ]

    def altered(self) -> list[str]:
        """The files of the tree that commands have changed since it was opened."""
        return names(self._git("ls-files", "-z", "--modified"))

    def paths(self) -> list[str]:
        return names(self._git("ls-files", "-z"))

    def combined(self, tree: str, other: str, paths: Iterable[str]) -> str:
        """A tree with these paths as the other has them."""
        self.open(tree)
        self._git("reset", "--quiet", other, "--pathspec-from-file=-", "--pathspec-file-nul", data=listing(paths))
        combined = self._git("write-tree").decode().strip()
        self.discard()
        return combined

    def discard(self) -> None:
        for path in (self._mark, self.git.path / "index", self.folder):
            remove(path)


def remove(path: Path) -> None:
    """A file, a link or a folder, whatever its permissions."""
    if path.is_symlink() or not path.is_dir():
        return path.unlink(missing_ok=True)
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(stat.S_IRWXU)
        for inner in path.iterdir():
            remove(inner)
        with suppress(FileNotFoundError):
            path.rmdir()
    return None
