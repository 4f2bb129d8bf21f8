"""The paired test: is B better than A on the same cases?"""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from skillgrove.domain.evolve.cases import Case, grouped

ALPHA = 0.05
LEAST_PAIRS = 5  # with fewer, not even a win on every one reaches ALPHA
_SLICE_ALPHA = 0.15  # slices are small, and wrongly refusing a change costs less than shipping a broken one
_POWER = 0.8
_FIRST_LOOK, _FIRST_ALPHA = 12, 0.004  # eight wins and no loss
_LEAST_OF_A_SLICE = 4

Verdict = Literal["improved", "no_gain", "inconclusive", "untested"]


class Pair(NamedTuple):
    """One case's scores under the old text and the new."""

    case: Case
    before: float
    after: float


class Gain(BaseModel):
    """Mean scores on the same cases, and how sure their difference is."""

    pairs: int
    before: float
    after: float
    wins: int
    losses: int
    interval: tuple[float, float] = Field(description="95% for the gain.")
    p_value: float = Field(description="One-sided: the chance of so large a gain from texts that are equally good.")

    @property
    def gain(self) -> float:
        return self.after - self.before


class Regression(BaseModel):
    """A case that scored lower under the new text."""

    case: str
    slice: str | None
    critical: bool
    before: float
    after: float


def differences(pairs: Sequence[Pair]) -> list[float]:
    """Duplicates are one case asked again, and count once."""
    same = grouped(pairs, lambda pair: pair.case.wording)
    return [round(fmean(pair.after - pair.before for pair in group), 9) for group in same]


def p_value(gains: Sequence[float]) -> float:
    """The sign-flip test, which assumes nothing of the scores. For right-or-wrong scores it is McNemar's exact test."""
    changed = [gain for gain in gains if gain]
    if len({abs(gain) for gain in changed}) < 2:
        from scipy.special import bdtr

        return float(bdtr(sum(gain < 0 for gain in changed), len(changed), 0.5))
    from scipy.stats import permutation_test  # slow to import

    def total(signed: Sequence[float], axis: int) -> float:
        return signed.sum(axis)  # type: ignore[attr-defined,no-any-return]

    found = permutation_test([changed], total, permutation_type="samples", alternative="greater", batch=500, rng=0)
    return float(found.pvalue)


def measure(pairs: Sequence[Pair]) -> Gain:
    gains = differences(pairs)
    same = grouped(pairs, lambda pair: pair.case.wording)
    # Half a win and half a loss are added (Agresti and Min), so that a clean sweep of few cases is not called certain.
    count, step = len(gains) + 2, max(map(abs, gains)) or 1
    centre = sum(gains) / count
    reach = NormalDist().inv_cdf(0.975) * math.sqrt(((sum(g * g for g in gains) + step**2) / count - centre**2) / count)
    return Gain(
        pairs=len(gains),
        before=fmean(fmean(pair.before for pair in group) for group in same),
        after=fmean(fmean(pair.after for pair in group) for group in same),
        wins=sum(gain > 0 for gain in gains),
        losses=sum(gain < 0 for gain in gains),
        interval=(max(min(centre - reach, fmean(gains)), -1), min(max(centre + reach, fmean(gains)), 1)),
        p_value=p_value(gains),
    )


def by_slice(pairs: Sequence[Pair]) -> dict[str, Gain]:
    sliced = grouped((pair for pair in pairs if pair.case.slice), lambda pair: pair.case.slice)
    return dict(sorted((str(group[0].case.slice), measure(group)) for group in sliced))


def regressions(pairs: Sequence[Pair]) -> list[Regression]:
    return [
        Regression(case=case.label, slice=case.slice, critical=case.critical, before=before, after=after)
        for case, before, after in pairs
        if after < before
    ]


def damage(pairs: Sequence[Pair]) -> list[str]:
    """What a better mean must not hide."""
    found = [f"it loses the critical case {r.case!r}" for r in regressions(pairs) if r.critical]
    for group in grouped((pair for pair in pairs if pair.case.slice), lambda pair: pair.case.slice):
        if p_value([-gain for gain in differences(group)]) <= _SLICE_ALPHA:
            found.append(f"it makes the slice {group[0].case.slice!r} worse")
    return found


def pairs_to_settle(pairs: Sequence[Pair]) -> int:
    """How many new cases would show the observed gain four times in five, if it is real."""
    gains, normal = differences(pairs), NormalDist()
    mean, square = fmean(gains), fmean(gain * gain for gain in gains)
    spread = normal.inv_cdf(1 - ALPHA) * math.sqrt(square) + normal.inv_cdf(_POWER) * math.sqrt(
        max(square - mean**2, 0)
    )
    return math.ceil((spread / mean) ** 2 + 2 * max(map(abs, gains)) / mean)


def early_looks(cases: Sequence[Case]) -> list[tuple[int, float]]:
    """After how many cases a confirmation may stop, and at which p. What these risk is taken off the last look's."""
    ends = (_FIRST_LOOK * 2**n for n in range(len(cases).bit_length()))
    return [(end, _FIRST_ALPHA / 2**n) for n, end in enumerate(ends) if end < len(cases)]


def beyond_doubt(pairs: Sequence[Pair], cases: Sequence[Case], alpha: float) -> bool:
    """Whether the rest of the cases need not be run. Each slice must have been tried, and none may be behind."""
    tried, sizes = (Counter(case.slice for case in some) for some in ([pair.case for pair in pairs], cases))
    slices = grouped((pair for pair in pairs if pair.case.slice), lambda pair: pair.case.slice)
    return (
        all(tried[name] >= min(size, _LEAST_OF_A_SLICE) for name, size in sizes.items())
        and all(sum(differences(group)) >= 0 for group in slices)
        and {case for case in cases if case.critical} <= {pair.case for pair in pairs}
        and p_value(differences(pairs)) <= alpha
    )


def judge_pairs(pairs: Sequence[Pair], guards: Sequence[Pair] = (), alpha: float = ALPHA) -> tuple[Verdict, str]:
    """The verdict and its reason. `guards` are further pairs that can only count against the new text."""
    gain = measure(pairs)
    if harm := damage([*pairs, *guards]):
        return "no_gain", "; ".join(harm)
    if gain.gain <= 1e-9:
        return "no_gain", f"it does no better on {gain.pairs} cases"
    figures = f"{gain.gain * 100:+.0f} points on {gain.pairs} cases"
    if gain.p_value <= alpha:
        return "improved", f"{figures} (p = {gain.p_value:.2g})"
    return "inconclusive", f"{figures} could be chance; about {pairs_to_settle(pairs)} new cases would settle it"
