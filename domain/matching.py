"""Decide from search scores whether a skill is put into the prompt, listed, or left out."""

from collections.abc import Sequence
from typing import NamedTuple

# Chosen on half of a public set of queries, and checked on the other half: see docs/benchmarks.md.
_SURE_COVER, _SURE_LEAD, _LISTED_COVER = 0.75, 0.11, 0.45
_ORDINARY_CHARS, _SHORT_CHARS = 2_500, 900
_MOST_SHOWN = _MOST_LISTED = 3
_FAR, _ABOUT, _CLOSE = 0.2, 0.4, 0.5
_WELL_NAMED, _MANY_TERMS = 3, 10
HITS_NEEDED = 4
QUERY = "skill_query"  # in a long request's response_metadata, the part to search by


class Hit(NamedTuple):
    """A skill that a search found."""

    name: str
    cover: float  # its score, against that of a skill that uses each of the request's words once
    named: int  # the request's words in its name or description; one in its name counts twice
    chars: int
    nearness: float = 0  # in meaning, if there is an embedding model

    @property
    def is_about_it(self) -> bool:
        return self.named >= 2 or self.nearness >= _ABOUT

    @property
    def bar(self) -> float:
        """A short skill has few words to match with, and costs little if it is shown in vain."""
        return min(max(self.chars, _SHORT_CHARS) / _ORDINARY_CHARS, 1)


def with_meaning(hit: Hit, nearness: float, terms: int) -> Hit:
    """Nearness adds to the cover. A long skill has a short request's few terms by chance, so then it must be near."""
    trust = 1 if hit.named >= _WELL_NAMED else min(max(nearness / _CLOSE, terms / _MANY_TERMS), 1) ** 3
    return hit._replace(cover=hit.cover * trust + max(nearness - _FAR, 0), nearness=nearness)


def choose(hits: Sequence[Hit]) -> tuple[list[str], list[str]]:
    """The names to show in full, and those to list. Shown is one clear leader, or a few short ones together."""
    shown: Sequence[Hit] = []
    for count in range(1, min(len(hits), _MOST_SHOWN) + 1):
        last, runner_up = hits[count - 1], hits[count].cover if count < len(hits) else 0
        if not last.is_about_it or last.cover < _SURE_COVER * last.bar:
            break
        if count > 1 and any(hit.chars > _SHORT_CHARS for hit in hits[:count]):
            break
        if last.cover - runner_up >= _SURE_LEAD * last.bar:
            shown = hits[:count]
            if last.cover > 1.5 * runner_up:
                break
    rest = hits[len(shown) :]
    listed = [
        hit.name for hit in rest if hit.nearness >= _ABOUT or (hit.is_about_it and hit.cover >= _LISTED_COVER * hit.bar)
    ]
    return [hit.name for hit in shown], listed[:_MOST_LISTED]
