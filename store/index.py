"""The search index. It is derived from the store, and any process may bring it up to date."""

import logging
import math
import shutil
import threading
from functools import lru_cache
from itertools import islice
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout
from tantivy import Filter, Occur, Query

from skillgrove.domain.matching import Hit
from skillgrove.domain.scope import Scope
from skillgrove.domain.words import STOP_WORDS, clip, spaced
from skillgrove.store.revisions import Head, Revisions

_WEIGHTS = {"head": 0.5, "text": 1.0}
_QUERY_CHARS = 8_000
_QUERY_TERMS = 48
_BATCH = 500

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
    def __init__(self, folder: Path, revisions: Revisions) -> None:
        self._folder, self._revisions = folder, revisions
        self._writing = FileLock(f"{folder}.lock")
        self._opening = threading.Lock()
        self._searcher: tantivy.Searcher | None = None
        self._version: tuple[str, int] = ("", 0)

    def search(self, text: str, scope: Scope, k: int, version: tuple[str, int], *, wait: bool) -> list[Hit]:
        """The best `k` names. Without `wait`, an index that another process is writing is used as it stands."""
        if self._version != version:
            self.sync(wait=wait)
        if not (searcher := self._searcher):
            return []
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

    def sync(self, *, wait: bool = True, rebuild: bool = False) -> None:
        """Catch up with the store. A missing or damaged index is built anew."""
        if not rebuild and self._adopt() == self._revisions.version():
            return
        try:
            with self._writing.acquire(timeout=-1 if wait else 0):
                (library, indexed), (current, version) = self._adopt(), self._revisions.version()
                if rebuild or library != current or indexed > version:
                    shutil.rmtree(self._folder, ignore_errors=True)
                    indexed = 0
                elif indexed == version:
                    return
                self._write(self._revisions.changed_since(indexed), f"{current} {version}")
                self._adopt()
        except Timeout:
            log.debug("Another process is updating the index")

    def _adopt(self) -> tuple[str, int]:
        """Search what is on disk from now on, and say which version that is."""
        with self._opening:
            try:
                index = tantivy.Index.open(str(self._folder))
                index.config_reader("manual")
                searcher = index.searcher()
                marker = searcher.doc(searcher.search(_term("id", _MARKER), 1).hits[0][1])
                library, version = marker["about"][0].decode().split()
            except (ValueError, OSError, IndexError):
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
