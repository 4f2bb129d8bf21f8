"""Checks of what a model proposes: that it is a method and not an answer, and where its words came from."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from langchain_core.messages import ToolMessage

from skillgrove.domain.evolve.answers import numbers
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.checks import expected_texts, stands_in
from skillgrove.domain.evolve.faults import Observed
from skillgrove.domain.provenance import Provenance
from skillgrove.domain.safety import scan_text
from skillgrove.domain.signals import Signals
from skillgrove.domain.speech import directives
from skillgrove.domain.steps import is_error
from skillgrove.domain.values import identifiers, literals
from skillgrove.domain.words import STOP_WORDS, folded, sentences, tokens, words

_LABEL_CASES = 3  # an answer that so many different cases share is a label, which a skill may name
_MOST_COMPARED = 200
_ABSTAINS = re.compile(r"(?i)\bNO_PATCH\b|^\W*(?:none|n/?a|nothing|no (?:new )?(?:rule|change|patch)s?\b.{0,40})\W*$")


class Screen:
    """`known` is what a skill may say in any case: its own text and its tools' descriptions."""

    def __init__(self, known: str, shown: Sequence[Observed], cases: Sequence[Case]) -> None:
        self._known, self._known_words, self._shown, self._cases = folded(known), words(known), shown, cases

    def objection(self, text: str) -> str | None:
        """Why the text cannot go into a skill."""
        if len(tokens(text)) < 3 or _ABSTAINS.search(text):
            return "it is no instruction"
        if unsafe := next(scan_text(text), None):
            return unsafe
        new = "\n".join(sentence for sentence in sentences(text) if not words(sentence) <= self._known_words)
        if values := sorted(value for value in literals(new) if folded(value) in self._values):
            return f"it holds {values[0]!r}, a value of one run; write a method that fits every case"
        if any(map(self._gives_away, sentences(new))):
            return "it holds a case's question or answer; write a method that fits every case"
        if unknown := [name for name in identifiers(new) if name not in self._known and name not in self._heard]:
            return f"there is no {unknown[0]}"
        return None

    def _gives_away(self, sentence: str) -> bool:
        text, own, figures = folded(sentence), words(sentence), set(numbers(sentence))
        if _phrases(sentence) & self._questions:
            return True
        for case in self._cases:
            about_it = bool(own & (words(" ".join(case.turns)) - self._common))
            for answer in expected_texts(case):
                if stands_in(answer, text) and self._sharing[answer] < _LABEL_CASES:
                    if about_it or (len(answer) > 4 and not stands_in(answer, self._known)):
                        return True
                elif about_it and figures & set(numbers(answer)):
                    return True
        return False

    @cached_property
    def _sharing(self) -> dict[str, int]:
        asked: dict[str, set[tuple[str, ...]]] = {}
        for case in self._cases:
            for answer in expected_texts(case):
                asked.setdefault(answer, set()).add(case.wording)
        return {answer: 0 if numbers(answer) else len(wordings) for answer, wordings in asked.items()}

    @cached_property
    def _common(self) -> frozenset[str]:
        """Words that a third of the cases have are the job's own, and point to no one case."""
        each = [words(" ".join(case.turns)) for case in self._cases[:300]]
        return frozenset(w for w in frozenset().union(*each) if sum(w in one for one in each) * 3 > len(each) > 3)

    @cached_property
    def _questions(self) -> set[tuple[str, ...]]:
        asked = {phrase for run in self._shown for phrase in _phrases(run.trace.request)} - _phrases(self._known)
        return {phrase for phrase in asked if not words(" ".join(phrase)) <= self._common}

    @cached_property
    def _values(self) -> set[str]:
        """What users, results and answers held. An error's or a scorer's own figures may be the job's contract."""
        texts = [
            f"{message.text} {getattr(message, 'tool_calls', '') or ''}"
            for run in self._shown
            for message in run.trace.messages
            if not (isinstance(message, ToolMessage) and is_error(message))
        ]
        texts += [answer for run in self._shown if run.case for answer in expected_texts(run.case)]
        return {folded(value) for value in literals(" ".join(texts)) if not stands_in(folded(value), self._known)}

    @cached_property
    def _heard(self) -> str:
        return " ".join(f"{run.trace.note} {run.trace.messages}" for run in self._shown)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Each run of six words, and of three that all carry meaning."""
    said = tokens(text)
    long, short = ({tuple(said[i : i + n]) for i in range(len(said) - n + 1)} for n in (6, 3))
    return long | {phrase for phrase in short if STOP_WORDS.isdisjoint(phrase)}


def is_about_one_run(rule: str, shown: Iterable[Observed], faulty: Sequence[Observed]) -> bool:
    """Whether it restates, in any order, a request that the other runs with the fault have nothing to do with."""
    for run in shown:
        asked, others = words(run.trace.request), [other for other in faulty[:_MOST_COMPARED] if other is not run]
        restated = len(shared := words(rule) & asked) >= max(3, 2 * len(asked) / 3)
        if restated and others and not any(shared & words(other.trace.request) for other in others):
            return True
    return False


def hearsay(text: str, shown: Iterable[Observed]) -> str | None:
    """Why a person must see the text first. A case is the operator's own, but its tools' output is not."""
    own = words(text)
    for run in shown:
        if Provenance(Signals(run.trace)).basis(text) == "tool_text":
            return "it may rest on an instruction, address or command in a tool's output"
        said = [*run.trace.directives, *directives(run.trace.messages)]
        if not run.case and any(len(own & words(directive.text)) > 1 for directive in said):
            return "it rests on what a user said, and would be served to other users"
    return None
