"""`home/skills`: the shared, active skills as folders that any Agent Skills client can read.

A folder is overwritten only when all that it holds is also in the store, so no edit made there is lost.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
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
        self.lock = FileLock(f"{root}.lock")

    def sync(self, *, everything: bool = False) -> int:
        """Write what has changed since the last time. `everything` also puts back folders that were deleted.

        Returns the library's version that the folder now shows.
        """
        with self.lock:
            library, version = self._revisions.version()
            written = self._cursor.read_text().split() if self._cursor.exists() and self.root.is_dir() else []
            since = int(written[1]) if len(written) == 2 and written[0] == library and written[1].isdigit() else 0
            self.root.mkdir(0o700, exist_ok=True)
            heads = self._revisions.changed_since(since if since <= version else 0)
            if everything:
                present = set(os.listdir(self.root))  # noqa: PTH208
                absent = [skill.name for skill in self._revisions.active(SHARED) if skill.name not in present]
                heads += [head for name in absent if (head := self._revisions.head(SHARED, name))]
            for head in {head.id: head for head in heads if not head.scope}.values():
                self._bring_up_to_date(head)
            if since != version:
                self._cursor.write_text(f"{library} {version}")
            for left_by_a_crash in self.root.parent.glob(f"{_SCRATCH}*"):
                shutil.rmtree(left_by_a_crash, ignore_errors=True)
            return version

    def _bring_up_to_date(self, head: Head) -> None:
        target = self.root / head.name
        if target.exists() and not self._is_saved(target):
            return
        if active := self._revisions.find(head.active_id):
            write_skill(self._revisions.whole(active), target, self.root.parent)
        elif target.exists():
            shutil.rmtree(target)

    def _is_saved(self, folder: Path) -> bool:
        """Whether the folder equals a revision that is not waiting for a decision."""
        try:
            same = self._revisions.with_digest(SHARED, folder.name, self._read(folder).renamed(folder.name).digest)
        except InputError as error:
            warn_once(f"{folder} is left as it is, and is not served: {error}")
            return not any(folder.iterdir())
        return any(revision.status not in WAITING for revision in same)

    def remove(self, name: str) -> None:
        shutil.rmtree(self.root / name, ignore_errors=True)
