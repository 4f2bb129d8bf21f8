"""The search index. It is derived from the store, and any process may bring it up to date."""

import json
import logging
import os
import shutil
import threading
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import tantivy
from filelock import FileLock, Timeout
from langchain_core.utils.iter import batch_iterate

from skillgrove.domain.errors import StoreError
from skillgrove.domain.forks import Turnstile
from skillgrove.domain.matching import Hit
from skillgrove.domain.scope import Scope
from skillgrove.domain.warnings import warn_once
from skillgrove.store import ranking
from skillgrove.store.revisions import Head, Revisions

# One document holds the library's id and version, so that they are committed with the skills.
_MARKER = "version"
_PARTS = ("idx", "pos", "term", "store", "fast", "fieldnorm")  # of a segment
_BATCH = 500
_NEAR = 50
_MOST_INLINE = 200  # changes that a request takes in by itself
_CHECK_SECONDS = 1

if TYPE_CHECKING:
    from skillgrove.store.meanings import Meanings

log = logging.getLogger(__name__)


class SearchIndex:
    def __init__(self, folder: Path, revisions: Revisions, turnstile: Turnstile, meanings: "Meanings | None") -> None:
        self._meanings = meanings
        self._folder, self._revisions, self._turnstile = folder, revisions, turnstile
        self._writing = FileLock(f"{folder}.lock")
        self._opening = threading.Lock()
        self._searcher: tantivy.Searcher | None = None
        self._version: tuple[str, int] = ("", 0)
        self._mapped: dict[str, tuple[int, int]] = {}  # the searcher's files, the largest first
        self._condemned: set[str] = set()  # the files that were mapped when damage showed
        self._checked = 0.0
        self._behind: threading.Thread | None = None

    def search(
        self, text: str, scope: Scope, k: int, version: tuple[str, int], *, wait: bool, meaning: bool = False
    ) -> list[Hit]:
        """The best `k` names. Without `wait`, an index that is far behind or being written is used as it stands.

        With `meaning`, the embedding model is asked too, if there is one.
        """
        meanings = self._meanings if meaning else None
        near = meanings.nearest(text, scope, max(k, _NEAR), version, wait=wait) if meanings else {}
        if self._was_written_to():
            self._damaged("a file was overwritten", wait)
        elif self._version != version:
            self._catch_up(version, wait)
        try:
            return ranking.search(searcher, text, scope, k, near) if (searcher := self._searcher) else []
        except BaseException as error:
            if not _is_damage(error):
                raise
            self._damaged(error, wait)
            return ranking.search(searcher, text, scope, k, near) if (searcher := self._searcher) else []

    def _was_written_to(self) -> bool:
        """tantivy never changes a file that it has mapped. Reading one that was cut short would kill the process."""
        files: Iterable[tuple[str, tuple[int, int]]] = self._mapped.items()
        if time.monotonic() - self._checked > _CHECK_SECONDS:
            self._checked = time.monotonic()
        else:
            files = islice(files, 1)
        return any(_stamp(path) not in (stamp, None) for path, stamp in files)  # a deleted file stays mapped

    def _damaged(self, cause: object, wait: bool) -> None:
        """Another process may be writing, so the folder is cleared only by `sync`, under the lock."""
        warn_once(f"The search index {self._folder} is damaged ({cause}), and is built anew.")
        with self._opening:
            self._condemned.update(self._mapped)
            self._searcher, self._version, self._mapped = None, ("", 0), {}
        self._catch_up(self._revisions.version(), wait)

    def _catch_up(self, version: tuple[str, int], wait: bool) -> None:
        """A request does only as much of the work as does not grow with the library."""
        if not wait and self._behind and self._behind.is_alive():
            return
        library, indexed = self._adopt()
        if (library, indexed) == version:
            return
        since = indexed if library == version[0] and indexed < version[1] else 0
        if wait:
            self.sync()
        elif len(self._revisions.changed_since(since, _MOST_INLINE + 1)) <= _MOST_INLINE:
            self._try_to_sync()
        else:
            self._behind = threading.Thread(target=self._try_to_sync, name="skillgrove-index", daemon=True)
            self._behind.start()

    def _try_to_sync(self) -> None:
        try:
            self.sync(wait=False)
        except StoreError as error:
            warn_once(f"The search index is behind. {error}", error)

    def sync(self, *, wait: bool = True) -> None:
        """Catch up with the store. A missing or damaged index is built anew."""
        if self._adopt() == self._revisions.version():
            return
        try:
            with self._turnstile, self._writing.acquire(timeout=-1 if wait else 0):
                (library, indexed), (current, version) = self._adopt(), self._revisions.version()
                if library != current or indexed > version:
                    shutil.rmtree(self._folder, ignore_errors=True)
                    indexed = 0
                elif indexed == version:
                    return
                self._write(self._revisions.changed_since(indexed), f"{current} {version}")
                self._adopt()
        except Timeout:
            log.debug("Another process is updating the index")
        except (OSError, ValueError) as error:
            raise StoreError(f"The search index {self._folder} cannot be written: {error}. Check its disk.") from error

    def _adopt(self) -> tuple[str, int]:
        """Search what is on disk from now on, and say which version that is."""
        with self._turnstile, self._opening:
            try:
                if self._condemned and not self._condemned.isdisjoint(_committed(self._folder)):
                    return "", 0
                index = tantivy.Index.open(str(self._folder))
                index.config_reader("manual")
                searcher = index.searcher()
                marker = searcher.doc(searcher.search(ranking.term_query("id", _MARKER), 1).hits[0][1])
                library, version = marker["about"][0].decode().split()
                stamps = ((path, _stamp(path)) for path in _committed(self._folder))
                self._mapped = dict(sorted(((p, s) for p, s in stamps if s), key=lambda file: file[1], reverse=True))
            except BaseException as error:
                if not _is_damage(error):
                    raise
                return "", 0
            self._searcher, self._version = searcher, (library, int(version))
            return self._version

    def _write(self, changed: list[Head], marker: str) -> None:
        self._folder.mkdir(0o700, exist_ok=True)
        index = tantivy.Index(ranking.SCHEMA, str(self._folder))
        index.register_tokenizer("words", ranking.ANALYZER)
        writer = index.writer(64_000_000, 1)
        try:
            for heads in batch_iterate(_BATCH, changed):
                texts = self._revisions.texts([head.active_id for head in heads if head.active_id])
                for head in heads:
                    writer.delete_documents_by_term("id", head.id)
                    if text := texts.get(head.active_id or ""):
                        writer.add_document(ranking.document(head, text))
            writer.delete_documents_by_term("id", _MARKER)
            writer.add_document(tantivy.Document.from_dict({"id": _MARKER, "about": marker.encode()}, ranking.SCHEMA))
            writer.commit()
        finally:
            writer.wait_merging_threads()


def _committed(folder: Path) -> list[str]:
    """The files of the last commit. Any others may be in the middle of being written."""
    names = []
    for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
        deletes = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
        names += [f"{segment['segment_id'].replace('-', '')}.{part}" for part in (*_PARTS, *deletes)]
    return [str(folder / name) for name in names]


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116  (on every request, and a Path is slower)
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def _is_damage(error: BaseException) -> bool:
    """A panic in tantivy is no Exception."""
    return isinstance(error, ValueError | OSError | LookupError | TypeError) or type(error).__name__ == "PanicException"
