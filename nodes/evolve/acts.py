"""An edit that is tried by itself, and the control runs that show whether it is needed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skillgrove.domain.evolve.candidates import Candidate
from skillgrove.domain.evolve.cases import Case
from skillgrove.domain.evolve.race import FIRST_BLOCK
from skillgrove.nodes.evolve.bench import Arm
from skillgrove.nodes.evolve.picture import Picture

CASES = 2  # that each is tried on


@dataclass
class Act:
    """One edit. `aim` is the cluster that it is tried on, and `mended` is None until it has been."""

    texts: list[str]  # the rule that it adds, or the passages that it deletes
    aim: str
    candidate: Candidate
    cases: Sequence[Case]
    costly: bool = False  # it deletes a person's passage for a rare fault, which takes many runs to prove
    mended: list[Case] | None = field(default=None, init=False)
    whole: bool = field(default=False, init=False)  # none of its cases shows the fault any more

    @property
    def count(self) -> int:
        return 2 * len(self.mended or ()) + self.whole


def needed_among(picture: Picture, acts: Sequence[Act]) -> list[Act]:
    """Those whose case does not come right without them. Any edit seems to mend a case that failed by chance.

    The strongest edit's cases are run under the holder again, and one of each other's under a stronger edit.
    """
    study, bench = picture.study, picture.study.running
    controls: list[list[tuple[Arm, Case]]] = []
    for place, act in enumerate(acts):
        rival = min(acts[:place], key=lambda other: other.aim != act.aim, default=None)
        arm = study.arm(rival.candidate) if rival else study.arm(picture.champion, "again")
        controls.append([(arm, case) for case in (act.mended or [])[: 1 if rival else CASES]])
    if study.journal.purse.rollouts_left < len(acts) + 3 * FIRST_BLOCK:
        return list(acts)
    bench.play([play for plays in controls for play in plays])

    def matched(act: Act, arm: Arm, case: Case) -> bool:
        return (bench.score(arm, case) or 0) >= (bench.score(study.arm(act.candidate), case) or 0)

    return [a for a, plays in zip(acts, controls, strict=True) if not (plays and all(matched(a, *p) for p in plays))]
