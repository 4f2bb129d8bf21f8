"""Keep the library in step with people's folders and with the clock."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from skillgrove.adapters.skill_files import last_change
from skillgrove.domain.forks import ForkAware
from skillgrove.domain.ids import derive_id
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.publish.decisions import decide_overdue
from skillgrove.nodes.publish.intake import take_in_edit
from skillgrove.nodes.publish.sources import read_sources
from skillgrove.nodes.publish.trials import tend
from skillgrove.nodes.services import Services

_LEAST_PAUSE = _CLOCK_SLACK = 2.0
_SLICE = 0.05
_SWEEP_SECONDS = 600
_PAUSE_FACTOR = 100  # a large library is looked over less often, so that this takes 1% of a core at most


class Upkeep(ForkAware):
    """`also` is called at each round."""

    def __init__(self, services: Services, also: Callable[[], None]) -> None:
        self._services, self._also, self._stopped = services, also, False
        super().__init__()

    def start_afresh(self) -> None:
        self._starting, self._busy, self._woken = threading.Lock(), threading.Lock(), threading.Event()
        self._scan: Iterator[str] = iter(())
        self._swept = -math.inf

    def start(self) -> None:
        """Go round in the background from now on."""
        if not self._stopped and self._starting.acquire(blocking=False):
            threading.Thread(target=self._loop, name="skillgrove-upkeep", daemon=True).start()

    def stop(self) -> None:
        self._stopped = True
        self._woken.set()
        with self._busy:
            pass

    def _loop(self) -> None:
        pause = _LEAST_PAUSE
        while not self._woken.wait(pause):
            began = time.thread_time()
            try:
                self._also()
                if self._services.location.may_exist:
                    self.run(seconds=_SLICE)
                    self.start_the_curator()
            except Exception as error:
                warn_once(f"The library's upkeep failed: {error}", error)
            pause = max(_LEAST_PAUSE, (time.thread_time() - began) * _PAUSE_FACTOR)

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
            tend(self._services)
            if seconds == math.inf or time.monotonic() - self._swept > _SWEEP_SECONDS:
                self._swept = time.monotonic()
                self._services.note_uses()
                store.erasure.expire(self._services.settings.retention_days)
            store.index.sync()
            store.folder.sync(everything=True)
            if store.meanings:
                store.meanings.catch_up(store.revisions.version(), wait=seconds == math.inf)

    def start_the_curator(self) -> None:
        """Every process arrives at the same job, so one of them runs it. Temporal has a schedule instead."""
        store, period = self._services.store, self._services.settings.curate_seconds
        last, _ = store.revisions.curated()
        due = (time.time() - last) // period if period and not self._services.settings.temporal else 0
        if due > 0 and not store.jobs.any_open("curate") and store.jobs.enqueue(derive_id(last, due), "curate", ""):
            self._services.wake()

    def _take_in_edits(self) -> Iterator[str]:
        """Only folders that were written to since any process last looked are read."""
        store, began = self._services.store, time.time()
        mark = store.folder.root.with_name("skills.seen")
        since = mark.stat().st_mtime - _CLOCK_SLACK if mark.exists() else 0
        for entry in list(os.scandir(store.folder.root)) if store.folder.root.is_dir() else ():
            yield entry.name
            with suppress(FileNotFoundError):  # it is being replaced
                if entry.is_dir() and not entry.name.startswith(".") and last_change(entry.path) >= since:
                    take_in_edit(self._services, Path(entry.path))
        mark.touch()
        os.utime(mark, (began, began))
