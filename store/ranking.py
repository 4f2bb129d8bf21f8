"""How skills are indexed, and ranked for a request: BM25 over two stemmed fields."""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice

import tantivy
from tantivy import Filter, Occur, Query

from skillgrove.domain.matching import Hit, with_meaning
from skillgrove.domain.scope import Scope
from skillgrove.domain.words import STOP_WORDS, clip, spaced
from skillgrove.store.revisions import Head, skill_id

_WEIGHTS = {"head": 0.5, "text": 1.0}
_QUERY_CHARS = 8_000
_QUERY_TERMS = 48
_NEAREST = 10

ANALYZER = (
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


SCHEMA = _schema()
_SHARED, _PRIVATE = "shared", "private"


def term_query(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq" if field in _WEIGHTS else "basic")


@lru_cache(20_000)
def _clauses(term: str) -> list[tuple[Occur, Query]]:
    parts = ((term_query(field, term), weight) for field, weight in _WEIGHTS.items())
    return [(Occur.Should, query if weight == 1 else Query.boost_query(query, weight)) for query, weight in parts]


def search(searcher: tantivy.Searcher, text: str, scope: Scope, k: int, near: Mapping[str, float]) -> list[Hit]:
    """The best `k` names. `near` has the ids of the skills that are near the text in meaning, and how near."""
    total = max(searcher.num_docs - 1, 1)
    terms = set(ANALYZER.analyze(spaced(clip(text, _QUERY_CHARS))))
    counts = {term: searcher.doc_freq("text", term) for term in terms}
    # An id or a figure that no skill has is the request's data, and says nothing of its kind.
    counts = {term: count for term, count in counts.items() if count or term.isalpha()}
    known = sorted((term for term in counts if counts[term]), key=lambda term: (counts[term], term))[:_QUERY_TERMS]
    # What a skill would score by using each of the request's words once. Half a rare word more
    # keeps a remark of one or two words from being matched in full by chance.
    whole = sum(_rarity(count, total) for count in counts.values()) + _rarity(0, total) / 2
    if not (known or near):
        return []
    query = Query.boolean_query([clause for term in known for clause in _clauses(term)])
    queries, most = [query] if known else [], k * len(scope.visible)
    if near:
        nearest = Query.term_set_query(SCHEMA, "id", sorted(near, key=near.__getitem__)[-max(most, _NEAREST) :])
        queries.append(
            Query.boolean_query([(Occur.Must, Query.const_score_query(nearest, 0.0)), (Occur.Should, query)])
        )
    # The filter halves the speed of ranking, and a library that is all shared needs none.
    if searcher.doc_freq("scope", _PRIVATE):
        visible = Query.term_set_query(SCHEMA, "scope", [key or _SHARED for key in scope.visible])
        queries = [
            Query.boolean_query([(Occur.Must, q), (Occur.Must, Query.const_score_query(visible, 0.0))]) for q in queries
        ]
    hits: dict[str, Hit] = {}
    for each in queries:
        for score, address in searcher.search(each, max(most, _NEAREST) if near else most, count=False).hits:
            name, chars, *head = searcher.doc(address)["about"][0].decode().split("\n")
            in_name, in_description = (terms.intersection(part.split()) for part in head)
            hits.setdefault(name, Hit(name, score / whole, len(in_name) + len(in_name | in_description), int(chars)))
    if not near:
        return list(islice(hits.values(), k))
    scopes = [*map(Scope.from_key, scope.visible)]
    nearness = {name: max(near.get(skill_id(each, name), 0) for each in scopes) for name in hits}
    both = (with_meaning(hit, nearness[name], len(terms)) for name, hit in hits.items())
    return sorted((hit for hit in both if hit.cover), key=lambda hit: -hit.cover)[:k]


def _rarity(count: int, total: int) -> float:
    """BM25's weight for a word that `count` skills have. One that none has weighs as one that a single skill has."""
    count = max(min(count, total), 1)
    return math.log1p((total + 1.5 - count) / (count + 0.5))


def document(head: Head, text: str) -> tantivy.Document:
    """`about` is all that a hit needs, ready to use: the name, the size, and the stems of name and description."""
    title = [spaced(head.name), spaced(head.description[:2000])]
    about = "\n".join([head.name, str(len(text)), *(" ".join(set(ANALYZER.analyze(part))) for part in title)])
    scopes = [head.scope, _PRIVATE] if head.scope else [_SHARED]
    fields = {
        "id": head.id,
        "scope": scopes,
        "head": title,
        "text": spaced(f"{head.name} {text}"),
        "about": about.encode(),
    }
    return tantivy.Document.from_dict(fields, SCHEMA)
