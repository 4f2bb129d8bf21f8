"""One home: its database, and all that is derived from it."""

import logging
import os
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from skillgrove.domain.errors import StoreError
from skillgrove.domain.skill import Skill
from skillgrove.store.audit import Audit
from skillgrove.store.database import Database
from skillgrove.store.erasure import Erasure
from skillgrove.store.folder import SkillsFolder
from skillgrove.store.index import SearchIndex
from skillgrove.store.jobs import Jobs
from skillgrove.store.kinds import Kinds
from skillgrove.store.ledger import Ledger
from skillgrove.store.lifecycle import Lifecycle
from skillgrove.store.revisions import Revisions
from skillgrove.store.runs import Runs
from skillgrove.store.spend import Spend
from skillgrove.store.tasks import Tasks
from skillgrove.store.toolsets import Toolsets
from skillgrove.store.traces import Traces
from skillgrove.store.trials import Trials
from skillgrove.store.uses import Uses

if TYPE_CHECKING:
    from skillgrove.store.checkpoints import Checkpoints

_OWN_FILES = "/{}*\n/checkpoints.db*\n/skillgrove.home\n/index/\n/index.lock\n/runs/\n/builds/\n/skills/\n/skills.*\n"

log = logging.getLogger(__name__)


class Store:
    """`read_skill` reads a skill's folder, for telling whether a person has edited one."""

    def __init__(self, home: Path, database: Path, read_skill: Callable[[Path], Skill]) -> None:
        self.home = home
        _make_home(home, database)
        self.database = Database(database)
        self.audit = Audit(self.database)
        self.revisions = Revisions(self.database)
        self.lifecycle = Lifecycle(self.database, self.revisions, self.audit)
        self.traces = Traces(self.database)
        self.ledger = Ledger(self.database)
        self.spend = Spend(self.database)
        self.uses = Uses(self.database)
        self.trials = Trials(self.database)
        self.kinds = Kinds(self.database)
        self.toolsets = Toolsets(self.database)
        self.runs = Runs(self.database)
        self.tasks = Tasks(self.database)
        self.jobs = Jobs(self.database)
        self.index = SearchIndex(home / "index", self.revisions)
        self.folder = SkillsFolder(home / "skills", self.revisions, read_skill)
        self.erasure = Erasure(
            self.database,
            self.revisions,
            self.lifecycle,
            self.audit,
            self.drop_thread,
            self.folder.remove,
            self._drop_build,
        )
        self._checkpoints: dict[int, Checkpoints] = {}  # by process: a connection must not cross a fork
        self._opening = threading.Lock()

    @property
    def checkpoints(self) -> "Checkpoints":
        from skillgrove.store.checkpoints import Checkpoints  # imports LangGraph, which the CLI seldom needs

        with self._opening:
            if os.getpid() not in self._checkpoints:
                self._checkpoints[os.getpid()] = Checkpoints(self.home / "checkpoints.db")
            return self._checkpoints[os.getpid()]

    def drop_thread(self, thread_id: str) -> None:
        self.checkpoints.delete_thread(thread_id)

    def _drop_build(self, run_id: str) -> None:
        shutil.rmtree(self.home / "builds" / run_id, ignore_errors=True)

    def derive(self) -> None:
        """Bring the index and the folder up to date. The change itself is stored, so a failure only warns."""
        for derived in (self.index, self.folder):
            try:
                derived.sync()
            except (OSError, ValueError) as error:
                log.warning("Could not update %s, and will try again: %s", type(derived).__name__, error)

    def forget(self, *, trace_id: str | None, user_id: str | None, app: str | None, actor: str) -> int:
        """Erase from the tables, and from every file in which deleted bytes could linger."""
        with self.folder.lock:
            count = self.erasure.forget(trace_id=trace_id, user_id=user_id, app=app, actor=actor)
            self.folder.sync()
        self.index.sync(rebuild=True)
        self.erasure.purge_empty()
        self.database.scrub()
        self.checkpoints.scrub()
        return count

    def close(self) -> None:
        self.database.close()
        with self._opening:
            if checkpoints := self._checkpoints.pop(os.getpid(), None):
                checkpoints.close()


def _make_home(home: Path, database: Path) -> None:
    """A folder that holds other things, such as a project's root, keeps its permissions. Our files are private."""
    mark = home / "skillgrove.home"
    try:
        if not mark.exists():
            home.mkdir(0o700, parents=True, exist_ok=True)
            names = {path.name for path in home.iterdir() if not path.name.startswith(database.name)}
            if not names:
                home.chmod(0o700)
            elif names & {"skills", "index"} and not mark.exists():
                raise StoreError(f"{home} has a `skills` or `index` of its own. Choose an empty folder as home.")
            if ".gitignore" not in names:
                (home / ".gitignore").write_text(_OWN_FILES.format(database.name) if names else "*\n")
            mark.touch()
        database.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"The home {home} cannot be made: {error.strerror}. Choose a folder that you can write."
        ) from error
