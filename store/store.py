"""One home: its database, and all that is derived from it."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from skillgrove.domain.errors import StoreError
from skillgrove.domain.settings import Settings
from skillgrove.domain.skill import Skill
from skillgrove.domain.warnings import warn_once
from skillgrove.store.audit import Audit
from skillgrove.store.database import Database
from skillgrove.store.erasure import Erasure
from skillgrove.store.folder import SkillsFolder
from skillgrove.store.index import SearchIndex
from skillgrove.store.jobs import Jobs
from skillgrove.store.kinds import Kinds
from skillgrove.store.ledger import Ledger
from skillgrove.store.lifecycle import Lifecycle
from skillgrove.store.location import Location
from skillgrove.store.revisions import Revisions
from skillgrove.store.runs import Runs
from skillgrove.store.spend import Spend
from skillgrove.store.tasks import Tasks
from skillgrove.store.threads import Threads
from skillgrove.store.toolsets import Toolsets
from skillgrove.store.traces import Traces
from skillgrove.store.trials import Trials
from skillgrove.store.uses import Uses
from skillgrove.store.vectors import Vectors

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from skillgrove.store.checkpoints import Checkpoints

_OWN_FILES = (
    "/{}*\n/checkpoints.db*\n/skillgrove.home\n/index/\n/index.lock\n/runs/\n/builds/\n/skills/\n/skills.*\n"
    "/vectors.db*\n"
)


class Store:
    """`read_skill` reads a skill's folder, for telling whether a person has edited one."""

    def __init__(
        self, settings: Settings, read_skill: Callable[[Path], Skill], embeddings: "Embeddings | None" = None
    ) -> None:
        self.home, location = settings.home, Location.of(settings.database, settings.home)
        _make_home(self.home, location.file)
        self.database = location.open(self.home, settings.lease_seconds)
        self.builds = settings.builds or self.home / "builds"
        derived = self.home if os.access(self.home, os.W_OK) else _stand_in(self.database)
        self.audit = Audit(self.database)
        self.revisions = Revisions(self.database)
        self.lifecycle = Lifecycle(self.database, self.revisions, self.audit)
        self.traces = Traces(self.database)
        self.threads = Threads(self.database, lambda thread_id: self.checkpoints.delete_thread(thread_id))
        self.ledger = Ledger(self.database)
        self.spend = Spend(self.database)
        self.uses = Uses(self.database)
        self.trials = Trials(self.database)
        self.kinds = Kinds(self.database)
        self.toolsets = Toolsets(self.database)
        self.runs = Runs(self.database)
        self.tasks = Tasks(self.database)
        self.jobs = Jobs(self.database)
        self.vectors, self.meanings = Vectors(derived / "vectors.db", self.database.turnstile), None
        if embeddings:
            from skillgrove.store.meanings import Meanings  # imports NumPy

            self.meanings = Meanings(embeddings, self.vectors, self.revisions)
        self.index = SearchIndex(derived / "index", self.revisions, self.database.turnstile, self.meanings)
        self.folder = SkillsFolder(derived / "skills", self.revisions, read_skill)
        self.erasure = Erasure(self)

    @cached_property
    def checkpoints(self) -> "Checkpoints":
        from skillgrove.store.checkpoints import Checkpoints  # imports LangGraph, which the CLI seldom needs

        return Checkpoints(self.database)

    def derive(self) -> None:
        """Bring the index and the folder up to date. The change itself is stored, so a failure only warns."""
        for derived in (self.index, self.folder):
            try:
                derived.sync()
            except (OSError, StoreError) as error:
                warn_once(f"The index or the skills folder is behind, and will be tried again: {error}", error)

    def forget(self, *, trace_id: str | None, user_id: str | None, app: str | None, actor: str) -> int:
        """Erase from the tables, and from every file in which deleted bytes could linger."""
        with self.folder.lock:
            count = self.erasure.forget(trace_id=trace_id, user_id=user_id, app=app, actor=actor)
            self.folder.sync()
        self.index.sync()
        if self.vectors.path.exists():
            self.vectors.keep_only(self.revisions.heads())
        self.database.scrub()
        return count

    def close(self) -> None:
        self.database.close()


def _stand_in(database: Database) -> Path:
    """A home that cannot be written is still served, from an index that is made elsewhere.

    A thread may go on writing there after `close`, so the folder lasts until nothing refers to the database.
    """
    folder = tempfile.mkdtemp(prefix="skillgrove-")
    weakref.finalize(database, shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _make_home(home: Path, database: Path | None) -> None:
    """A folder that holds other things, such as a project's root, keeps its permissions. Our files are private."""
    mark, own = home / "skillgrove.home", database.name if database else "skillgrove.db"
    try:
        if not mark.exists():
            home.mkdir(0o700, parents=True, exist_ok=True)
            names = {path.name for path in home.iterdir() if not path.name.startswith(own)}
            if not names:
                home.chmod(0o700)
            elif names & {"skills", "index"} and not mark.exists():
                raise StoreError(f"{home} has a `skills` or `index` of its own. Choose an empty folder as home.")
            if ".gitignore" not in names:
                (home / ".gitignore").write_text(_OWN_FILES.format(own) if names else "*\n")
            mark.touch()
        if database:
            database.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"The home {home} cannot be made: {error.strerror}. Choose a folder that you can write."
        ) from error
