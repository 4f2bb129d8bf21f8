"""Keep the library in step with people's folders and with the clock."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from skillgrove.adapters.skill_files import last_change
from skillgrove.domain.ids import derive_id
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.publish.decisions import decide_overdue
from skillgrove.nodes.publish.intake import take_in_edit
from skillgrove.nodes.publish.sources import read_sources
from skillgrove.nodes.publish.trials import tend
from skillgrove.nodes.services import Services

_LEAST_PAUSE = _CLOCK_SLACK = 2.0
_SLICE = 0.05
_PAUSE_FACTOR = 100  # a large library is looked over less often, so that this takes 1% of a core at most


class Upkeep:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._started_in: int | None = None
        self._stopped, self._busy = threading.Event(), threading.Lock()
        self._scan: Iterator[str] = iter(())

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
                    self.run(seconds=_SLICE)
            except Exception as error:
                warn_once(f"The library's upkeep failed: {error}")
            pause = max(_LEAST_PAUSE, (time.monotonic() - began) * _PAUSE_FACTOR)

    def run(self, seconds: float = math.inf) -> None:
        """Given `seconds`, the look over the skills folder stops after so long, and goes on next time."""
        with self._busy:
            store = self._services.store
            read_sources(self._services)
            if seconds == math.inf or next(self._scan, None) is None:
                self._scan = self._take_in_edits()
            deadline = time.monotonic() + seconds
            for _ in self._scan:
                if time.monotonic() >= deadline:
                    break
            decide_overdue(self._services)
            self._services.note_uses()
            tend(self._services)
            self._start_the_curator()
            store.erasure.expire(self._services.settings.retention_days)
            store.index.sync()
            store.folder.sync(everything=True)

    def _start_the_curator(self) -> None:
        """Every process arrives at the same job, so one of them runs it."""
        store, period = self._services.store, self._services.settings.curate_seconds
        last, _ = store.revisions.curated()
        due = (time.time() - last) // period if period else 0
        if due > 0 and not store.jobs.any_open("curate") and store.jobs.enqueue(derive_id(last, due), "curate", ""):
            self._services.wake()

    def _take_in_edits(self) -> Iterator[str]:
        """Only folders that were written to since any process last looked are read."""
        store, began = self._services.store, time.time()
        mark = store.home / "skills.seen"
        since = mark.stat().st_mtime - _CLOCK_SLACK if mark.exists() else 0
        for entry in list(os.scandir(store.folder.root)) if store.folder.root.is_dir() else ():
            yield entry.name
            with suppress(FileNotFoundError):  # it is being replaced
                if entry.is_dir() and not entry.name.startswith(".") and last_change(entry.path) >= since:
                    take_in_edit(self._services, Path(entry.path))
        mark.touch()
        os.utime(mark, (began, began))
