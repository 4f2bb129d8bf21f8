"""The search index. It is derived from the store, and any process may bring it up to date."""

import logging
import math
import os
import shutil
import threading
import time
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout
from tantivy import Filter, Occur, Query

from skillgrove.domain.errors import StoreError
from skillgrove.domain.forks import Turnstile
from skillgrove.domain.matching import Hit
from skillgrove.domain.scope import Scope
from skillgrove.domain.warnings import warn_once
from skillgrove.domain.words import STOP_WORDS, clip, spaced
from skillgrove.store.revisions import Head, Revisions

_WEIGHTS = {"head": 0.5, "text": 1.0}
_QUERY_CHARS = 8_000
_QUERY_TERMS = 48
_BATCH = 500
_MOST_INLINE = 200  # changes that a request takes in by itself
_CHECK_SECONDS = 1

log = logging.getLogger(__name__)

_analyzer = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(60))
    .filter(Filter.lowercase())
    .filter(Filter.custom_stopword(sorted(STOP_WORDS)))
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in _WEIGHTS:
        builder.add_text_field(field, tokenizer_name="words", index_option="freq")
    for field in ("id", "scope"):
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("about", stored=True, indexed=False)
    return builder.build()


_SCHEMA = _schema()
# One document holds the library's id and version, so that they are committed with the skills.
_MARKER = "version"
_SHARED, _PRIVATE = "shared", "private"


def _term(field: str, value: str) -> Query:
    return Query.term_query(_SCHEMA, field, value, "freq" if field in _WEIGHTS else "basic")


@lru_cache(20_000)
def _clauses(term: str) -> list[tuple[Occur, Query]]:
    parts = ((_term(field, term), weight) for field, weight in _WEIGHTS.items())
    return [(Occur.Should, query if weight == 1 else Query.boost_query(query, weight)) for query, weight in parts]


class SearchIndex:
    def __init__(self, folder: Path, revisions: Revisions, turnstile: Turnstile) -> None:
        self._folder, self._revisions, self._turnstile = folder, revisions, turnstile
        self._writing = FileLock(f"{folder}.lock")
        self._opening = threading.Lock()
        self._searcher: tantivy.Searcher | None = None
        self._version: tuple[str, int] = ("", 0)
        self._mapped: dict[str, tuple[int, int]] = {}  # the searcher's files, the largest first
        self._checked = 0.0
        self._behind: threading.Thread | None = None

    def search(self, text: str, scope: Scope, k: int, version: tuple[str, int], *, wait: bool) -> list[Hit]:
        """The best `k` names. Without `wait`, an index that is far behind or being written is used as it stands."""
        if self._was_written_to():
            self._damaged("a file was overwritten", wait)
        elif self._version != version:
            self._catch_up(version, wait)
        try:
            return self._search(searcher, text, scope, k) if (searcher := self._searcher) else []
        except BaseException as error:
            if not _is_damage(error):
                raise
            self._damaged(error, wait)
            return self._search(searcher, text, scope, k) if (searcher := self._searcher) else []

    def _was_written_to(self) -> bool:
        """tantivy never changes a file that it has mapped. Reading one that was cut short would kill the process."""
        files: Iterable[tuple[str, tuple[int, int]]] = self._mapped.items()
        if time.monotonic() - self._checked > _CHECK_SECONDS:
            self._checked = time.monotonic()
        else:
            files = islice(files, 1)
        return any(_stamp(path) not in (stamp, None) for path, stamp in files)  # a deleted file stays mapped

    def _damaged(self, cause: object, wait: bool) -> None:
        warn_once(f"The search index {self._folder} is damaged ({cause}), and is built anew.")
        self._searcher, self._version, self._mapped = None, ("", 0), {}
        shutil.rmtree(self._folder, ignore_errors=True)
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

    def _search(self, searcher: tantivy.Searcher, text: str, scope: Scope, k: int) -> list[Hit]:
        total = max(searcher.num_docs - 1, 1)
        terms = set(_analyzer.analyze(spaced(clip(text, _QUERY_CHARS))))
        counts = {term: searcher.doc_freq("text", term) for term in terms}
        # An id or a figure that no skill has is the request's data, and says nothing of its kind.
        counts = {term: count for term, count in counts.items() if count or term.isalpha()}
        known = sorted((term for term in counts if counts[term]), key=lambda term: (counts[term], term))[:_QUERY_TERMS]
        if not known:
            return []
        query = Query.boolean_query([clause for term in known for clause in _clauses(term)])
        # The filter halves the speed of ranking, and a library that is all shared needs none.
        if searcher.doc_freq("scope", _PRIVATE):
            visible = Query.term_set_query(_SCHEMA, "scope", [key or _SHARED for key in scope.visible])
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, Query.const_score_query(visible, 0.0))])
        # What a skill would score by using each of the request's words once. Half a rare word more
        # keeps a remark of one or two words from being matched in full by chance.
        whole = sum(_rarity(count, total) for count in counts.values()) + _rarity(0, total) / 2
        hits: dict[str, Hit] = {}
        for score, address in searcher.search(query, k * len(scope.visible), count=False).hits:
            name, chars, *head = searcher.doc(address)["about"][0].decode().split("\n")
            in_name, in_description = (terms.intersection(part.split()) for part in head)
            named = len(in_name) + len(in_name | in_description)
            hits.setdefault(name, Hit(name, score / whole, named, int(chars)))
        return list(islice(hits.values(), k))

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
                index = tantivy.Index.open(str(self._folder))
                index.config_reader("manual")
                searcher = index.searcher()
                marker = searcher.doc(searcher.search(_term("id", _MARKER), 1).hits[0][1])
                library, version = marker["about"][0].decode().split()
                stamps = ((str(path), _stamp(str(path))) for path in self._folder.glob("[0-9a-f]" * 32 + ".*"))
                self._mapped = dict(sorted(((p, s) for p, s in stamps if s), key=lambda file: file[1], reverse=True))
            except BaseException as error:
                if not _is_damage(error):
                    raise
                return "", 0
            self._searcher, self._version = searcher, (library, int(version))
            return self._version

    def _write(self, changed: list[Head], marker: str) -> None:
        self._folder.mkdir(0o700, exist_ok=True)
        index = tantivy.Index(_SCHEMA, str(self._folder))
        index.register_tokenizer("words", _analyzer)
        writer = index.writer(64_000_000, 1)
        try:
            for start in range(0, len(changed), _BATCH):
                heads = changed[start : start + _BATCH]
                texts = self._revisions.texts([head.active_id for head in heads if head.active_id])
                for head in heads:
                    writer.delete_documents_by_term("id", head.id)
                    if text := texts.get(head.active_id or ""):
                        writer.add_document(_document(head, text))
            writer.delete_documents_by_term("id", _MARKER)
            writer.add_document(tantivy.Document.from_dict({"id": _MARKER, "about": marker.encode()}, _SCHEMA))
            writer.commit()
        finally:
            writer.wait_merging_threads()


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116  (on every request, and a Path is slower)
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def _is_damage(error: BaseException) -> bool:
    """A panic in tantivy is no Exception."""
    return isinstance(error, ValueError | OSError | IndexError) or type(error).__name__ == "PanicException"


def _rarity(count: int, total: int) -> float:
    """BM25's weight for a word that `count` skills have. One that none has weighs as one that a single skill has."""
    count = max(min(count, total), 1)
    return math.log1p((total + 1.5 - count) / (count + 0.5))


def _document(head: Head, text: str) -> tantivy.Document:
    """`about` is all that a hit needs, ready to use: the name, the size, and the stems of name and description."""
    title = [spaced(head.name), spaced(head.description[:2000])]
    about = "\n".join([head.name, str(len(text)), *(" ".join(set(_analyzer.analyze(part))) for part in title)])
    scopes = [head.scope, _PRIVATE] if head.scope else [_SHARED]
    fields = {
        "id": head.id,
        "scope": scopes,
        "head": title,
        "text": spaced(f"{head.name} {text}"),
        "about": about.encode(),
    }
    return tantivy.Document.from_dict(fields, _SCHEMA)
