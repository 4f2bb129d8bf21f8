"""`home/skills`: the shared, active skills as folders that any Agent Skills client can read.

A folder is overwritten only when all that it holds is also in the store, so no edit made there is lost.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from skillgrove.domain.errors import InputError
from skillgrove.domain.revision import WAITING
from skillgrove.domain.scope import SHARED
from skillgrove.domain.skill import SKILL_FILE, Skill
from skillgrove.domain.warnings import warn_once
from skillgrove.store.revisions import Head, Revisions

_SCRATCH = ".writing-"


def write_skill(skill: Skill, target: Path, scratch: Path) -> None:
    """Replace `target` with the skill's folder, which is first written whole under `scratch`."""
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=scratch) as work:
        new = Path(work, "new")
        new.mkdir()
        (new / SKILL_FILE).write_bytes(skill.portable_text.encode())
        for path, file in skill.files.items():
            (new / path).parent.mkdir(parents=True, exist_ok=True)
            (new / path).write_bytes(file.data)
            if file.executable:
                (new / path).chmod((new / path).stat().st_mode | 0o111)
        if target.exists():
            target.rename(Path(work, "old"))
        new.rename(target)


class SkillsFolder:
    def __init__(self, root: Path, revisions: Revisions, read: Callable[[Path], Skill]) -> None:
        self.root, self._revisions, self._read = root, revisions, read
        self._cursor = root.with_name("skills.version")
        self._written = root.with_name("skills.written")  # by name, the digest of what was put there
        self.lock = FileLock(f"{root}.lock")

    def sync(self, *, everything: bool = False) -> int:
        """Write what has changed since the last time. `everything` also puts back folders that were deleted.

        Returns the library's version that the folder now shows.
        """
        with self.lock:
            library, version = self._revisions.version()
            written = self._cursor.read_text().split() if self._cursor.exists() and self.root.is_dir() else []
            seen = int(written[1]) if len(written) == 2 and written[1].isdigit() else 0
            since = seen if written[:1] == [library] else 0
            self.root.mkdir(0o700, exist_ok=True)
            heads = self._revisions.changed_since(since if since <= version else 0)
            self._written.mkdir(0o700, exist_ok=True)
            if not since:  # another machine may have erased skills
                for name in {mark.name for mark in self._written.iterdir()} - {h.name for h in heads if not h.scope}:
                    if self.is_ours(name):
                        self.remove(name)
                digests = self._revisions.active_digests() if seen else {}
                heads = [h for h in heads if h.version > seen or not self._has(h.name, digests.get(h.id))]
            if everything:
                present = set(os.listdir(self.root))  # noqa: PTH208
                absent = set(os.listdir(self._written)) - present  # noqa: PTH208
                heads += [head for name in absent if (head := self._revisions.head(SHARED, name))]
            for head in {head.id: head for head in heads if not head.scope}.values():
                self._bring_up_to_date(head)
            if since != version or not since:
                self._cursor.write_text(f"{library} {version}")
            for left_by_a_crash in self.root.parent.glob(f"{_SCRATCH}*"):
                shutil.rmtree(left_by_a_crash, ignore_errors=True)
            return version

    def _bring_up_to_date(self, head: Head) -> None:
        target = self.root / head.name
        if target.exists() and not self._is_saved(target):
            return None
        if not (active := self._revisions.find(head.active_id)):
            return self.remove(head.name)
        skill = self._revisions.whole(active)
        if not (target.exists() and self._mark(head.name) == skill.digest and self.is_ours(head.name)):
            write_skill(skill, target, self.root.parent)
            (self._written / head.name).write_text(skill.digest)
        return None

    def _has(self, name: str, digest: str | None) -> bool:
        """Without reading the folder."""
        return bool(digest) and self._mark(name) == digest and (self.root / name).exists()

    def _mark(self, name: str) -> str | None:
        return (self._written / name).read_text() if (self._written / name).exists() else None

    def _digest(self, name: str) -> str:
        return self._read(self.root / name).renamed(name).digest

    def is_ours(self, name: str) -> bool:
        """Whether the folder is as it was written here, even if the store no longer has that text."""
        with suppress(InputError):
            return self._digest(name) == self._mark(name)
        return False

    def _is_saved(self, folder: Path) -> bool:
        """Whether the folder is untouched, or equals a revision that is not waiting for a decision."""
        try:
            if (digest := self._digest(folder.name)) == self._mark(folder.name):
                return True
            same = self._revisions.with_digest(SHARED, folder.name, digest)
        except InputError as error:
            warn_once(f"{folder} is left as it is, and is not served: {error}")
            return not any(folder.iterdir())
        return any(revision.status not in WAITING for revision in same)

    def remove(self, name: str) -> None:
        shutil.rmtree(self.root / name, ignore_errors=True)
        (self._written / name).unlink(missing_ok=True)
