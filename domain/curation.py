"""What the curator sets out to change, how it merges two skills, and its report."""

from typing import Literal

from pydantic import BaseModel, Field

from skillgrove.domain import front_matter
from skillgrove.domain.edits import Edit, only_rules, rules
from skillgrove.domain.ids import derive_id
from skillgrove.domain.recipes.recipe import RECIPE_KEY
from skillgrove.domain.reconcile import still_new
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.skill import Skill
from skillgrove.domain.views.sections import Report, Section
from skillgrove.domain.words import words

_DESCRIPTION_CHARS = 1_024


class Change(BaseModel):
    """A `merge` adds a twin's rules to the skill that is kept, and `absorb` then archives the twin."""

    kind: Literal["recipe", "merge", "absorb", "archive"]
    skill: str
    scope: Scope = SHARED
    why: str
    status: str = Field(default="", description="What the gates made of it.")
    revision_id: str | None = None


class Plan(Change):
    other: str = Field(default="", description="The twin, or for `absorb` the skill that is kept.")
    text: str = ""
    traces: list[str] = Field(default=[], description="Those that bear out a recipe.")

    def proposal_id(self, parent_id: str | None) -> str:
        """A pair is merged once, whatever has become of the kept skill since."""
        return derive_id(
            self.kind, self.scope.key, self.skill, self.other, self.text, self.kind == "merge" or parent_id
        )


class CurateReport(Report):
    trials: list[str] = Field(default=[], description="Those that started or ended.")
    changes: list[Change] = []
    flags: list[str] = []
    evolving: list[str] = Field(default=[], description="The skills for which evolve was queued.")

    def sections(self) -> list[Section]:
        rows = [[change.kind, change.skill, change.status, change.why] for change in self.changes]
        idle = not (self.trials or rows or self.flags or self.evolving)
        return [
            Section("Curator", ["There was nothing to do."] * idle),
            Section("Trials", self.trials),
            Section("Changes", (), ["change", "skill", "status", "why"], rows),
            Section("Flags", self.flags),
            Section("Queued for evolve", self.evolving),
        ]


def can_be_absorbed(twin: Skill) -> bool:
    """Prose, numbered steps, files and recipes would lose their sense among another skill's rules."""
    return only_rules(twin.body) and not twin.files and RECIPE_KEY not in twin.metadata


def lacking(kept: Skill, twin: Skill) -> list[Edit]:
    """The twin's rules that the kept skill does not have."""
    return still_new([Edit(op="add_rule", text=rule) for rule in dict.fromkeys(rules(twin.body))], kept)


def merged(kept: Skill, twin: Skill) -> Skill:
    """It takes the twin's rules, its tools, and its description too, so that the same requests find it."""
    skill = kept.edited(lacking(kept, twin))
    fields = dict(skill.fields)
    both = f"{kept.description} {twin.description}"
    if not words(twin.description) <= words(f"{kept.name} {kept.description}") and len(both) <= _DESCRIPTION_CHARS:
        fields["description"] = both
    if kept.tools and not twin.tools <= kept.tools:
        fields["metadata"] = kept.metadata | {"tools": " ".join(sorted(kept.tools | twin.tools))}
    if fields == skill.fields:
        return skill
    return Skill.parse(front_matter.write(fields, skill.body), default_name=kept.name).renamed(kept.name)
