"""When a lesson that several users' runs have each borne out may be served to all of them."""

from collections.abc import Sequence

from skillgrove.domain.draft import Draft
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.signals import Recovery, Signals
from skillgrove.domain.steps import leaves
from skillgrove.domain.words import words


def shared_draft(evidence: Sequence[tuple[Lesson, Signals, Recovery]]) -> Draft | None:
    """The first wording that owes nothing to any one user, named and described from the tool alone."""
    errors = [words(recovery.failed.result or "") for _, _, recovery in evidence]
    passed = [_values([recovery.failed.args, recovery.fixed.args]) for _, _, recovery in evidence]
    common = frozenset.intersection(*(error | values for error, values in zip(errors, passed, strict=True)))
    for (lesson, run, recovery), error, values in zip(evidence, errors, passed, strict=True):
        tool, purpose = recovery.tool, run.trace.tools.get(recovery.tool, "").partition("\n")[0]
        # An error often repeats the value that it rejects, and a user may have chosen that.
        contract = words(" ".join([tool, purpose, *recovery.fixed.args])) | (error & common) - _values(
            recovery.failed.args
        )
        personal = (words(run.trace.request) | (error | values) - common) - contract
        if personal.isdisjoint(words(lesson.text)):
            draft = Draft(
                scope=lesson.scope.wider, name=tool, description=f"Use when calling {tool}. {purpose}", tools=[tool]
            )
            draft.add(lesson.text, "recovery", lesson.key)
            return draft
    return None


def _values(arguments: object) -> frozenset[str]:
    return words(" ".join(value for _, value in leaves(arguments)))
