"""Which runs are alike, and which of them are worth a model's time."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from skillgrove.domain.ids import derive_id
from skillgrove.domain.scope import Scope
from skillgrove.domain.signals import Signals
from skillgrove.domain.skill import Skill
from skillgrove.domain.steps import leaves
from skillgrove.domain.words import clip, words

CHAIN = "chain-"  # starts the id of a kind of run that could become a recipe

_MOST_WORDS = 60
_MOST_OUTLINES = 5


class Kind(NamedTuple):
    """`marks` are short digests of the request's words, by which a new subject is told from a known one."""

    id: str
    marks: frozenset[str] = frozenset()
    outline: str = ""


def followed(run: Signals, skills: Sequence[Skill], min_score: float) -> bool:
    """Whether the run had a skill, kept to the tools that it names, and met nothing new."""
    doubted = run.outcome is not None and (run.outcome.score < min_score or bool(run.outcome.note))
    erred = any(step.is_mistake for step in run.steps)
    if not skills or doubted or erred or run.corrections or run.trace.error:
        return False
    return all(any(tool in skill.text for skill in skills) for tool in run.tools)


def kind_of(run: Signals, min_score: float) -> Kind:
    """Runs are alike if they used the same tools and went equally well. What a person said makes a kind of its own."""
    said = [*run.corrections, run.outcome.note if run.outcome else ""]
    failed = bool(run.trace.error) or (run.outcome is not None and run.outcome.score < min_score)
    passed = words(" ".join(text[:200] for step in run.steps for _, text in leaves(step.args)))
    remarks, asked = (sorted(filter(str.isalpha, words(text[:4_000]))) for text in (" ".join(said), run.trace.request))
    scope = run.scope if run.corrections else app_of(run.scope)
    return Kind(
        derive_id(scope.key, sorted(run.tools), failed, sorted({s.tool for s in run.steps if s.failed}), remarks),
        frozenset(derive_id(word, length=4) for word in [w for w in asked if w not in passed][:_MOST_WORDS]),
        _outline(run),
    )


def app_of(scope: Scope) -> Scope:
    return Scope(app=scope.app)


def _outline(run: Signals) -> str:
    """Tools' names alone, so that one user's run can be shown beside another's."""
    calls = (f"{s.tool}{' (failed)' * s.failed}" for s in run.steps if s.succeeded or s.tool in run.trace.tools)
    return clip(", ".join(call for call, _ in groupby(calls)), 300) or "no tool"


def is_due(place: int, marks: Collection[str], known: Collection[str]) -> bool:
    """The first three of a kind, then the 9th, the 27th and so on; and any whose request is mostly new words."""
    new = sum(mark not in known for mark in marks)
    return place <= 3 or 3**20 % place == 0 or (new >= 3 and 3 * new > 2 * len(marks))


def is_ripe(place: int, *_: object) -> bool:
    """Whether a chain that has been followed so often by hand is worth a look for its recipe."""
    return place >= 5 and (place <= 8 or place.bit_count() == 1)


def summary(runs: Sequence[tuple[str, float | None]]) -> list[str]:
    """Runs by their outlines, the commonest first."""
    lines = []
    for outline, count in Counter(outline for outline, _ in runs).most_common(_MOST_OUTLINES):
        scores = [score for other, score in runs if other == outline and score is not None]
        lines.append(f"{count} called {outline}" + (f", and scored {fmean(scores):.2g} on average" if scores else ""))
    return lines
