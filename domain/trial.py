"""A live trial: which threads get a new revision, and what their outcomes show."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from skillgrove.domain.ids import derive_id

TrialState = Literal["running", "proven", "harmful", "undecided", "overtaken"]

_ERROR_RATE = 0.05
_RICHEST = 1e100
_STAKES = (0.15, 0.3, 0.5, 0.75)  # the best for gaps of about 7, 14, 23 and 35 points


class Trial(BaseModel):
    revision_id: str
    control_id: str | None = Field(description="What the other threads get: an earlier revision, or nothing.")
    share: float = Field(description="Of the matching threads, those from which the revision is withheld.")
    most_runs: int
    candidate: bool = Field(description="It came from `pending_eval`, and goes back there unless it is proven.")
    state: TrialState
    started_at: float
    ended_at: float | None = None
    evidence: str = ""

    def serves(self, thread: str) -> bool:
        """A draw that every process repeats, and that is apart from every other trial's."""
        return int(derive_id(self.revision_id, self.started_at, thread, length=8), 16) / 16**8 >= self.share


class Arm(NamedTuple):
    """A thread's place in a trial. As text it is the revision's id after a plus or a minus."""

    revision_id: str
    served: bool

    def __str__(self) -> str:
        return f"{'+' if self.served else '-'}{self.revision_id}"

    @staticmethod
    def read(text: str) -> "Arm":
        return Arm(text[1:], text.startswith("+"))


class Weighed(NamedTuple):
    """`better` and `worse` are e-values: by chance alone, each ever reaches 20 in at most one trial of 20."""

    served: list[float]
    withheld: list[float]
    better: float
    worse: float

    @property
    def verdict(self) -> Literal["proven", "harmful"] | None:
        return "harmful" if self.worse >= 1 / _ERROR_RATE else "proven" if self.better >= 1 / _ERROR_RATE else None

    def __str__(self) -> str:
        arms = [
            f"{fmean(scores):.0%} in {len(scores)} threads {word} it" if scores else f"no outcome {word} it"
            for scores, word in ((self.served, "with"), (self.withheld, "without"))
        ]
        return f"{', '.join(arms)}; evidence {self.better:.3g} for and {self.worse:.3g} against, where 20 decides"


def evidence(threads: Sequence[tuple[bool, float]], share: float) -> Iterator[tuple[float, float]]:
    """Bet, thread by thread, that being served goes with a better score than usual; and beside that, a worse one.

    Only the draw is taken to be random. So the bets are fair if the revision does nothing, however scores drift.
    """
    better, worse, total = [1.0] * len(_STAKES), [1.0] * len(_STAKES), 0.5
    for count, (served, score) in enumerate(threads, 1):
        gain = (served - (1 - share)) * (score - total / count) / max(share, 1 - share)
        better = [min(wealth * (1 + stake * gain), _RICHEST) for wealth, stake in zip(better, _STAKES, strict=True)]
        worse = [min(wealth * (1 - stake * gain), _RICHEST) for wealth, stake in zip(worse, _STAKES, strict=True)]
        total += score
        yield sum(better) / len(_STAKES), sum(worse) / len(_STAKES)


def weigh(threads: Sequence[tuple[bool, float]], share: float) -> Weighed:
    served, withheld = ([score for got, score in threads if got == arm] for arm in (True, False))
    return Weighed(served, withheld, *[(1.0, 1.0), *evidence(threads, share)][-1])
