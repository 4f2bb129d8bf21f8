"""What an evolve or compare run found, and what it cost."""

from pydantic import BaseModel, Field

from skillgrove.domain.budget import Budget
from skillgrove.domain.evolve.candidates import Origin, Patch, Rule
from skillgrove.domain.evolve.evidence import Gain, Regression, Verdict
from skillgrove.domain.evolve.faults import Kind
from skillgrove.domain.records import Spent
from skillgrove.domain.revision import Status, unified_diff
from skillgrove.domain.skill import Skill
from skillgrove.domain.views.sections import Report, Section, cost
from skillgrove.domain.words import clip

_MOST_ROWS = 10


class Pattern(BaseModel):
    """A cluster: what several runs have in common."""

    id: str
    kind: Kind
    summary: str
    round: int
    traces: list[str]

    @property
    def runs(self) -> int:
        return len(self.traces)


class Entrant(BaseModel):
    """A candidate, and how it fared. The scores are of the search, so they flatter the winner."""

    id: str
    origin: Origin
    round: int
    text: str = Field(repr=False)
    added: list[str]
    removed: list[str]
    scores: dict[str, float] = Field(default={}, description="By case.")
    holder: float | None = Field(default=None, description="The mean, on the same cases, of the text it ran against.")
    fate: str = ""
    tokens: int = Field(default=0, description="What the run had spent when its race ended.")

    @property
    def score(self) -> float | None:
        return sum(self.scores.values()) / len(self.scores) if self.scores else None


class EvolveReport(Report):
    """The result of `evolve` or `compare`. Print it, or `save` it as JSON."""

    run_id: str
    name: str
    verdict: Verdict
    reason: str
    before: str = Field(repr=False, description="The text that it started from.")
    after: str = Field(repr=False, description="The text that the verdict is about.")
    gain: Gain | None = Field(default=None, description="On cases that steered nothing.")
    slices: dict[str, Gain] = {}
    regressions: list[Regression] = []
    findings: list[Pattern] = Field(default=[], repr=False)
    patches: list[Patch] = Field(default=[], repr=False)
    rules: list[Rule] = Field(default=[], repr=False)
    candidates: list[Entrant] = Field(default=[], repr=False)
    notes: list[str] = []
    usage: Spent
    budget: Budget
    revision_id: str | None = None
    status: Status | None = Field(default=None, description="Where its revision stands. None if it made none.")
    waits_for: list[str] = []

    @property
    def text(self) -> str:
        """The new text, unless it was found to be no better."""
        return self.before if self.verdict == "no_gain" else self.after

    @property
    def skill(self) -> Skill:
        """`text` as a skill."""
        return Skill.lenient(self.text, self.name)

    @property
    def diff(self) -> str:
        return unified_diff(self.before, self.after, "before", "after")

    def sections(self) -> list[Section]:
        """What is printed. The JSON holds more: every patch, and every candidate's text and scores."""
        gains = {**self.slices, "all": self.gain} if self.gain else {}
        where = [f"Revision {self.revision_id}: {self.status}", *self.waits_for] if self.status else []
        lost = self.regressions[:_MOST_ROWS]
        return [
            Section(f"{self.name}: {self.verdict}", [self.reason[:1].upper() + self.reason[1:], *where, *self.notes]),
            Section("The run", chart=self._chart if self.gain or any(c.scores for c in self.candidates) else None),
            Section(
                "Scores",
                columns=["slice", "cases", "before", "after", "gain", "95% interval"],
                rows=[_gain_row(name, gain) for name, gain in gains.items()],
            ),
            Section(
                f"Regressions ({len(self.regressions)})",
                columns=["before", "after", "slice", "case"],
                rows=[
                    [f"{r.before:g}", f"{r.after:g}", r.slice or "", r.case + " (critical)" * r.critical] for r in lost
                ],
            ),
            Section(
                "Findings",
                columns=["round", "runs", "kind", "what happens"],
                rows=[[each.round, each.runs, each.kind, clip(each.summary, 140)] for each in self.findings],
            ),
            Section(
                "Candidates",
                columns=["round", "kind", "cases", "score", "against", "fate"],
                rows=[
                    [c.round, c.origin, len(c.scores), _percent(c.score), _percent(c.holder), c.fate]
                    for c in self.candidates
                ],
            ),
            Section("Diff", self.diff.splitlines(), diff=True),
            cost(self.usage, f"{self.usage.rollouts:,} rollouts, ", f"Budget: {self.budget}"),
        ]

    def _chart(self) -> str:
        from skillgrove.domain.views.charts import evolving  # slow to import

        return evolving(self)


def _percent(score: float | None) -> str:
    return "" if score is None else f"{score:.0%}"


def _gain_row(name: str, gain: Gain) -> list[object]:
    low, high, points = (f"{value * 100:+.0f}" for value in (*gain.interval, gain.gain))
    return [name, gain.pairs, _percent(gain.before), _percent(gain.after), points, f"{low} to {high}"]
