"""Keep the library in step with people's folders and with the clock."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from skillgrove.adapters.skill_files import last_change, read_skill
from skillgrove.domain.errors import InputError
from skillgrove.domain.gates import hold
from skillgrove.domain.names import is_valid_name
from skillgrove.domain.scope import SHARED
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.publish.decisions import decide_overdue
from skillgrove.nodes.publish.intake import propose
from skillgrove.nodes.publish.sources import read_sources
from skillgrove.nodes.services import Services

_LEAST_PAUSE = 2.0
_PAUSE_FACTOR = 100  # a large library is looked over less often, so that this takes 1% of a core at most


class Upkeep:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._started_in: int | None = None
        self._stopped, self._busy = threading.Event(), threading.Lock()
        self._looked_at = 0.0

    def start(self, also: Callable[[], None]) -> None:
        """Go round in the background from now on."""
        if self._started_in != os.getpid() and not self._stopped.is_set():
            self._started_in, self._busy = os.getpid(), threading.Lock()
            threading.Thread(target=self._loop, args=[also], name="skillgrove-upkeep", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        with self._busy:
            pass

    def _loop(self, also: Callable[[], None]) -> None:
        pause = _LEAST_PAUSE
        while not self._stopped.wait(pause):
            began = time.monotonic()
            try:
                also()
                if self._services.database_path.exists():
                    self.run()
            except Exception as error:
                warn_once(f"The library's upkeep failed: {error}")
            pause = max(_LEAST_PAUSE, (time.monotonic() - began) * _PAUSE_FACTOR)

    def run(self) -> None:
        with self._busy:
            store = self._services.store
            read_sources(self._services)
            self._take_in_edits()
            decide_overdue(self._services)
            store.erasure.expire(time.time() - self._services.settings.retention_days * 86_400)
            store.index.sync()
            store.folder.sync(everything=True)

    def _take_in_edits(self) -> None:
        """An edit made in `home/skills` becomes a revision that waits for approval."""
        store, began = self._services.store, time.time()
        with store.folder.lock:
            for entry in os.scandir(store.folder.root) if store.folder.root.is_dir() else ():
                if not entry.is_dir() or entry.name.startswith(".") or last_change(entry.path) < self._looked_at - 2:
                    continue
                try:
                    if not is_valid_name(entry.name):
                        raise InputError("its name is not a valid skill name; use `skills add` on it")
                    skill = read_skill(Path(entry.path)).renamed(entry.name)
                except InputError as error:
                    warn_once(f"{entry.path} is left as it is, and is not served: {error}")
                    continue
                if not store.revisions.with_digest(SHARED, skill.name, skill.digest):
                    held = [hold("it was edited in the skills folder, by a person or by an agent's file tools")]
                    with store.database.write():
                        propose(self._services, skill, SHARED, source="folder", by="folder", findings=held)
        self._looked_at = began
