"""The scorers that need no model. Each returns a score from 0 to 1, and feedback."""

import json
import math
import re
from collections.abc import Callable
from numbers import Real

from skillgrove.domain.errors import InputError
from skillgrove.domain.evolve.answers import declines, numbers
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.words import clip, folded

Scored = tuple[float, str]
Check = Callable[[Case, str], Scored]

PARROTED = "It repeated the user's correction without checking it."
_SHORT_WORDS = 4  # a longer golden answer is a sentence, which a right reply need not repeat
_PLAIN_NUMBER = re.compile(r"[-−]?\d+(?:[, ]\d{3})*(?:\.\d+)?")


def exact(case: Case, answer: str) -> Scored:
    """The answer is the expected text, but for case, spacing, quotes and a final stop."""
    return _verdict(case, any(_bare(answer) == _bare(option) for option in _options(case)))


def contains(case: Case, answer: str) -> Scored:
    """The expected text stands in the answer, as whole words."""
    return _verdict(case, any(stands_in(_bare(option), folded(answer)) for option in _options(case)))


def numeric(case: Case, answer: str) -> Scored:
    """Each number of the expected answer stands in the answer, however it is written."""
    given = numbers(answer)
    wanted = [numbers(option) for option in _options(case)]
    return _verdict(case, any(all(any(math.isclose(a, b) for b in given) for a in each) for each in wanted if each))


def declined(_: Case, answer: str) -> Scored:
    return (1.0, "") if declines(answer) else (0.0, "It should have declined.")


CHECKS: dict[str, Check] = {"exact": exact, "contains": contains, "numeric": numeric}


def check_for(case: Case, name: str | None) -> Check | None:
    """The named check, or the one that fits the case. None means that a judge is needed."""
    if name == "judge":
        return None
    if case.decline:
        return declined
    options = _options(case)
    if name:
        if not options or (name == "numeric" and not any(map(numbers, options))):
            needs = "number" if options else "answer"
            raise InputError(f"The case {case.label!r} has no expected {needs} for the {name} check. Give it one.")
        return CHECKS[name]
    if not options or any(len(option.split()) > _SHORT_WORDS for option in options):
        return None
    return numeric if all(_PLAIN_NUMBER.fullmatch(folded(option)) for option in options) else contains


def read_score(given: object, case: Case) -> Scored:
    """What a user's scorer returned."""
    score, feedback = given if isinstance(given, tuple | list) and len(given) == 2 else (given, "")
    score = score.item() if hasattr(score, "item") else score  # NumPy's bool is no number
    if not isinstance(score, Real) or not 0 <= float(score) <= 1:
        raise InputError(
            f"The scorer returned {clip(repr(given), 80)} for the case {case.label!r}. "
            "Return a number from 0 to 1, or that and a line of feedback."
        )
    return float(score), str(feedback or "")


def _options(case: Case) -> list[str]:
    """A list holds answers that are all right."""
    given = case.expected if isinstance(case.expected, list | tuple) else [case.expected]
    return [json.dumps(each) if isinstance(each, dict) else str(each) for each in given if each not in (None, "")]


def expected_texts(case: Case) -> list[str]:
    return [_bare(option) for option in _options(case)]


def _bare(text: str) -> str:
    return folded(text).lstrip("\"'`*“” ").rstrip("\"'`*“” .!。") or folded(text)


def stands_in(part: str, text: str) -> bool:
    """So that "2" is not found in "25" or "2.5", nor "no" in "know"."""
    before = r"(?<![a-z0-9_])(?<!\d[.,])" if re.match("[a-z0-9]", part) else ""
    after = r"(?![a-z0-9_])(?![.,]\d)" if re.search("[a-z0-9]$", part) else ""
    return bool(re.search(before + re.escape(part) + after, text))


def _verdict(case: Case, right: bool) -> Scored:
    return (1.0, "") if right else (0.0, f"Expected: {clip(' or '.join(_options(case)), 300)}")
