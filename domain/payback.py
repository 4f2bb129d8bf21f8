"""What each skill has saved, against what it cost to learn."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, computed_field

from skillgrove.domain.scope import Scope
from skillgrove.domain.trial import Trial
from skillgrove.domain.views.sections import Report, Section

_LEAST_RUNS = 3
_LEAST_DRAWN = 10


class Runs(BaseModel):
    """Some runs. Not every one has a reported outcome, or a model that counts its tokens."""

    runs: int = 0
    scored: int = 0
    success: float | None = Field(default=None, description="The mean of the reported scores.")
    metered: int = 0
    tokens: float | None = Field(default=None, description="The agent's own, a run.")


class Groups(NamedTuple):
    """A skill's runs: all that were served it, and all like them that were not; then those that a trial drew."""

    served: Runs = Runs()
    unserved: Runs = Runs()
    drawn: Runs = Runs()
    withheld: Runs = Runs()
    own_share: float = 0  # of the served runs, where one that had two skills counts as half


class Payback(BaseModel):
    name: str
    scope: Scope
    active: bool
    uses: int
    with_it: Runs
    without_it: Runs
    basis: Literal["trial", "observed"] = Field(description="Whether chance decided which runs had the skill.")
    tokens_saved: int | None = Field(description="Over all uses. Under 0, tokens were added. None: not known.")
    tokens_learning: int
    trial: Trial | None = None
    flags: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def paid_back(self) -> bool | None:
        """Whether it has saved more tokens than it took to learn."""
        return None if self.tokens_saved is None else self.tokens_saved > self.tokens_learning


def compared(groups: Groups) -> dict[str, object]:
    """A Payback's figures. A trial's runs are used where there are enough of them."""
    drawn = min(groups.drawn.runs, groups.withheld.runs) >= _LEAST_DRAWN
    with_it, without_it = (groups.drawn, groups.withheld) if drawn else (groups.served, groups.unserved)
    saved = None
    if with_it.tokens is not None and without_it.tokens is not None and without_it.metered >= _LEAST_RUNS:
        saved = round((without_it.tokens - with_it.tokens) * groups.own_share)
    figures = {"with_it": with_it, "without_it": without_it, "tokens_saved": saved}
    return {"uses": groups.served.runs, "basis": "trial" if drawn else "observed", **figures}


class Stats(Report):
    """Payback for each skill that has been used or has cost anything, and in all."""

    skills: list[Payback]
    unused: int = Field(description="The active skills that are not listed.")
    total: Payback = Field(description="Its learning includes the reviews that taught nothing.")

    def sections(self) -> list[Section]:
        notes = [f"{self.unused:,} more have not been used."] if self.unused else []
        if any(each.basis == "observed" for each in (*self.skills, self.total)):
            notes.append("What is `observed` compares runs with earlier ones like them. It shows no cause.")
        trials = [f"{_label(s)}: {s.trial.state}; {s.trial.evidence}" for s in self.skills if s.trial]
        return [
            payback_table([*self.skills, self.total], notes),
            Section("Trials", trials),
            Section("Flags", [f"{_label(each)}: {flag}" for each in self.skills for flag in each.flags]),
        ]


def payback_table(skills: Sequence[Payback], notes: Sequence[str]) -> Section:
    columns = ["skill", "uses", "success with", "without", "tokens a run with", "without"]
    return Section("Payback", notes, [*columns, "saved", "learning", "paid back", "basis"], [*map(_row, skills)])


def in_all(skills: list[Payback], scope: Scope, learning: int) -> Payback:
    known = [each.tokens_saved for each in skills if each.tokens_saved is not None]
    return Payback(
        name="in all",
        scope=scope,
        active=True,
        uses=sum(each.uses for each in skills),
        with_it=_pooled(each.with_it for each in skills),
        without_it=_pooled(each.without_it for each in skills),
        basis="trial" if {each.basis for each in skills if each.uses} == {"trial"} else "observed",
        tokens_saved=sum(known) if known else None,
        tokens_learning=learning,
    )


def _pooled(groups: Iterable[Runs]) -> Runs:
    groups = list(groups)
    scored, metered = sum(g.scored for g in groups), sum(g.metered for g in groups)
    return Runs(
        runs=sum(g.runs for g in groups),
        scored=scored,
        success=sum(g.scored * (g.success or 0) for g in groups) / scored if scored else None,
        metered=metered,
        tokens=sum(g.metered * (g.tokens or 0) for g in groups) / metered if metered else None,
    )


def _label(each: Payback) -> str:
    return each.name + f" ({each.scope})" * bool(each.scope.key) + " (retired)" * (not each.active)


def _row(each: Payback) -> list[object]:
    arms = (each.with_it, each.without_it)
    return [
        _label(each),
        f"{each.uses:,}",
        *("-" if arm.success is None else f"{arm.success:.0%} of {arm.scored:,}" for arm in arms),
        *("-" if arm.tokens is None else f"{arm.tokens:,.0f}" for arm in arms),
        "-" if each.tokens_saved is None else f"{each.tokens_saved:+,}",
        f"{each.tokens_learning:,}",
        {True: "yes", False: "no", None: "not known"}[each.paid_back],
        each.basis,
    ]
