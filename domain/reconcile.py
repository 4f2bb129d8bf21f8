"""Fit a draft to the library: which skill it belongs in, and which edits are really new."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from skillgrove.domain.draft import Draft
from skillgrove.domain.edits import Edit, one_line, rules, sections
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.likeness import likeness, related, same_job, same_rule
from skillgrove.domain.skill import Skill

AnySkill = TypeVar("AnySkill", bound=Skill)


def target(draft: Draft, candidates: Sequence[AnySkill]) -> AnySkill | None:
    """The existing skill for the draft's job, if there is one."""
    new = draft.skill
    changed = {_plain(old) for old in (*draft.replaces.values(), *draft.removes)}
    for skill in sorted(candidates, key=lambda skill: skill.name != new.name):
        if not changed.isdisjoint(rules(skill.body)):
            return skill
        if skill.name == new.name and (
            draft.retire or not changed.isdisjoint(sections(skill.body)) or related(new, skill)
        ):
            return skill
    return max((skill for skill in candidates if same_job(new, skill)), key=lambda s: likeness(new, s), default=None)


def twin(lesson: Lesson, ledger: Iterable[Lesson], *, rewording: bool = False) -> Lesson | None:
    """The lesson on record that says the same, or that answers the same error."""
    alike = [
        known
        for known in ledger
        if known.state != "dropped"
        and (same_rule(known.text, lesson.text) or (lesson.key and known.key == lesson.key and not rewording))
    ]
    return min(reversed(alike), key=lambda known: known.state == "pending_eval", default=None)


def edits(draft: Draft, own: Skill | None, wider: Iterable[Skill] = ()) -> list[Edit]:
    """What the draft changes in `own`. The skills of `wider` scopes are read, and never changed."""
    present = rules(own.body) if own else []
    headings = sections(own.body) if own else []
    known = present + [rule for skill in wider for rule in rules(skill.body)]
    found = []
    for old in dict.fromkeys(map(_plain, draft.removes)):
        if old in present:
            present.remove(old)
            found.append(Edit(op="remove_rule", target=old))
    for lesson in draft.lessons:
        old = _plain(draft.replaces.get(lesson.id, ""))
        if old in headings:
            found.append(Edit(op="replace_section", section=old, text=lesson.text))
        elif old in present and old != one_line(lesson.text):
            present.remove(old)
            found.append(Edit(op="replace_rule", target=old, text=lesson.text))
        elif not any(same_rule(lesson.text, rule) for rule in known):
            found.append(Edit(op="add_rule", text=lesson.text))
        known.append(lesson.text)
    # Sections go last, since they take their rules with them.
    found += [
        Edit(op="remove_section", section=old) for old in dict.fromkeys(map(_plain, draft.removes)) if old in headings
    ]
    return sorted(found, key=lambda edit: edit.op.endswith("section"))


def still_new(pending: Iterable[Edit], skill: Skill) -> list[Edit]:
    """The edits, less the rules that the skill has gained since they were proposed."""
    present = rules(skill.body)
    return [e for e in pending if e.op != "add_rule" or not any(same_rule(e.text, rule) for rule in present)]


def _plain(old: str) -> str:
    return one_line(old).lstrip("# ")
