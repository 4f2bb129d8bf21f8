"""All that is known of one skill."""

from pydantic import Field

from skillgrove.domain.lesson import Lesson
from skillgrove.domain.payback import Payback, payback_table
from skillgrove.domain.revision import Revision
from skillgrove.domain.scope import Scope
from skillgrove.domain.views.sections import Report, Section
from skillgrove.domain.words import clip, when

SHOWN_REVISIONS, SHOWN_CHARS = 10, 20_000
HISTORY_COLUMNS = ["", "id", "made", "status", "source", "decided by", "why"]
_SHOWN_LESSONS, _SHOWN_TRACES = 50, 3


class Dossier(Report):
    """A skill with its history, its latest changes, the lessons behind it and its payback."""

    name: str
    scope: Scope
    description: str
    active: bool
    body: str = Field(default="", repr=False)
    history: list[Revision] = Field(repr=False)
    diffs: dict[str, str] = Field(default={}, repr=False, description="By revision, for the latest few.")
    lessons: list[Lesson] = Field(default=[], repr=False)
    payback: Payback | None = None

    @property
    def title(self) -> str:
        return self.name + f" ({self.scope})" * bool(self.scope.key) + " (not active)" * (not self.active)

    def sections(self) -> list[Section]:
        latest, paid = self.history[: -SHOWN_REVISIONS - 1 : -1], self.payback
        hidden = len(self.history) - len(latest)
        earlier = [f"{hidden:,} earlier ones are not shown."] if hidden else []
        notes = [f"Trial: {paid.trial.state}; {paid.trial.evidence}"] if paid and paid.trial else []
        notes += paid.flags if paid else []
        return [
            Section(self.title, [self.description]),
            Section("Instructions", clip(self.body, SHOWN_CHARS).splitlines()),
            payback_table([paid] if paid else [], notes),
            Section("History", earlier, HISTORY_COLUMNS, [*map(row_of, latest)]),
            Section(
                "Evidence",
                columns=["lesson", "state", "basis", "traces"],
                rows=[
                    [each.text, each.state, each.basis, " ".join(each.traces[:_SHOWN_TRACES])]
                    for each in self.lessons[-_SHOWN_LESSONS:]
                ],
            ),
            *(changes(revision, self.diffs[revision.id]) for revision in latest if revision.id in self.diffs),
        ]


def row_of(revision: Revision) -> list[str]:
    unproven = revision.status == "active" and revision.provisional and revision.source not in ("evolve", "build")
    status = revision.status + ", provisional" * unproven
    made = [f"v{revision.number}" if revision.number else "-", revision.id, when(revision.created_at), status]
    return [*made, revision.source, revision.decided_by or "", revision.note or "; ".join(revision.reasons)]


def changes(revision: Revision, diff: str) -> Section:
    return Section(f"What {revision.label} changes", clip(diff, SHOWN_CHARS).splitlines(), diff=True)
