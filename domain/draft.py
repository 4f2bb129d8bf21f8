"""A draft: the reviewer's answers, with what code has established about each rule."""

import re

from pydantic import BaseModel, Field

from skillgrove.domain.diagnosis import corrected, shortcoming
from skillgrove.domain.edits import DEFAULT_SECTION, one_line
from skillgrove.domain.gates import hold
from skillgrove.domain.ids import derive_id
from skillgrove.domain.lesson import Basis, Lesson
from skillgrove.domain.provenance import Provenance
from skillgrove.domain.review import Cure, NewRules, Review
from skillgrove.domain.revision import Finding
from skillgrove.domain.scope import Scope
from skillgrove.domain.signals import Recovery, Signals
from skillgrove.domain.skill import Skill
from skillgrove.domain.values import PLACEHOLDER, mask_values, unknown_names
from skillgrove.domain.words import clip, tokens

_MOST_RULES = 12


class Draft(BaseModel):
    """What one run suggests, before it is reconciled with the library."""

    scope: Scope
    name: str = ""
    description: str = ""
    tools: list[str] = []
    lessons: list[Lesson] = []
    replaces: dict[str, str] = Field(default={}, description="By a lesson's id, the rule or heading that it is for.")
    removes: list[str] = []
    retire: bool = False
    findings: list[Finding] = []

    @property
    def skill(self) -> Skill:
        """The draft as a new skill."""
        body = "\n".join([f"## {DEFAULT_SECTION}", "", *(f"- {one_line(lesson.text)}" for lesson in self.lessons)])
        tools = " ".join(sorted(self.tools))
        description = clip(one_line(self.description), 1000) or f"Use when calling {tools or self.name}."
        return Skill.compose(
            self.name.strip() or tools or "lessons", description, body, {"tools": tools} if tools else None
        )

    def holds(self) -> list[Finding]:
        """What must wait for a person, because of where it came from."""
        return [found for lesson in self.lessons for found in _hearsay(lesson.basis, self.scope)]

    def add(self, text: str, basis: Basis, key: str = "", replaces: str = "") -> None:
        lesson = Lesson(id=derive_id(self.scope.key, text), scope=self.scope, text=text, basis=basis, key=key)
        if all(lesson.id != other.id for other in self.lessons):
            self.lessons.append(lesson)
            self.replaces |= {lesson.id: replaces} if replaces else {}


class Drafting:
    """Gathers the answers about one run into a draft, and checks each against the run."""

    def __init__(self, run: Signals, known: str) -> None:
        self._run, self._known, self._provenance = run, known, Provenance(run)
        self.draft = Draft(scope=run.scope)

    def add_cure(self, cure: Cure, recovery: Recovery, replaces: str = "") -> None:
        if worded := corrected(one_line(cure.rule), recovery):
            self.draft.add(self._checked(worded), self._provenance.basis(worded, recovery), recovery.key, replaces)
            self.draft.tools = sorted({*self.draft.tools, recovery.tool})
            if problem := shortcoming(worded, recovery):
                self._object("spec", problem)
            if not self.draft.name:
                self._title(cure.name, cure.description, recovery)

    def add_review(self, review: NewRules) -> None:
        draft, provenance = self.draft, self._provenance
        changes, draft.retire = (review.changes, review.retire) if isinstance(review, Review) else ([], False)
        given = [(one_line(rule), "") for rule in review.rules] + [(c.new.strip(), c.old) for c in changes]
        rules = [(text, old) for text, old in dict.fromkeys(given) if text and not provenance.blames_an_outage(text)]
        # A title that rests on hearsay must not come to stand over a cure that does not.
        keep_title = bool(draft.lessons) and provenance.basis("") != "run"
        for text, old in rules[:_MOST_RULES]:
            draft.add(self._checked(text), provenance.basis(text), replaces=old)
        draft.removes = [change.old for change in changes if not change.new.strip()]
        if draft.removes or draft.retire:
            draft.findings += _hearsay(provenance.basis(""), draft.scope)
        if (rules or draft.removes or draft.retire) and not keep_title:
            draft.tools = sorted(self._run.tools)
            self._title(review.name, review.description, None)

    def _title(self, name: str, description: str, recovery: Recovery | None) -> None:
        """A description is served too. It may well echo the request, so only a tool's words count against it."""
        self.draft.name = self._without_values(re.sub("[-_]", " ", self._without_values(name)))
        self.draft.description = self._without_values(description)
        if self._provenance.basis(description, recovery) == "tool_text":
            self.draft.findings += _hearsay("tool_text", self.draft.scope)

    def _checked(self, rule: str) -> str:
        rule = self._without_values(rule)
        if rule and len(rule.split() if rule.isascii() else tokens(rule)) < 3:
            self._object("spec", f"{rule!r} is not a sentence that tells the agent what to do")
        if unknown := unknown_names(rule, self._run, known=self._known):
            self._object("spec", f"the run has no {', '.join(unknown)}")
        return rule

    def _without_values(self, text: str) -> str:
        """The reviewer is sent back for a proper wording. Meanwhile not even the rejected text keeps the values."""
        if (masked := mask_values(text, self._run, known=self._known)) != text:
            self._object("safety", f"it kept a value of this run where {PLACEHOLDER} stands in {masked!r}")
        return masked

    def _object(self, gate: str, reason: str) -> None:
        self.draft.findings.append(Finding(gate=gate, reason=reason, mendable=True))


def _hearsay(basis: Basis, scope: Scope) -> list[Finding]:
    if basis == "tool_text":
        return [hold("it may rest on an instruction, address or command in a tool's output")]
    if basis == "user" and not scope.user_id:
        return [hold("it rests on what a user said, and would be served to other users")]
    return []
