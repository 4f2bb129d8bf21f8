"""Who goes on after each block of a race. It is lenient: the confirmation is what is strict."""

import math
from collections.abc import Iterator, Mapping, Sequence

FIRST_BLOCK = 4
LAP = 6  # the failures that a favourite runs by itself
LEAST_CASES, MOST_CASES = 12, 24
_TIE = 1e-9

Scores = Mapping[str, Sequence[float]]  # by candidate, on the same cases in the same order


def block_ends(cases: int) -> Iterator[int]:
    """How many cases have been run after each block. Each adds half as many again."""
    end, most = FIRST_BLOCK, min(cases, MOST_CASES)
    while end < most:
        yield end
        end += max(end // 2, FIRST_BLOCK)
    yield most


def ranked(scores: Scores, holder: Sequence[float], chars: Mapping[str, int]) -> list[str]:
    """The best first. Breaking what worked counts double, and the shorter text wins a tie."""

    def merit(name: str) -> float:
        return round(sum(new - max(old - new, 0) for new, old in zip(scores[name], holder, strict=True)), 6)

    return sorted(scores, key=lambda name: (-merit(name), chars[name]))


def survivors(scores: Scores, holder: Sequence[float], chars: Mapping[str, int], hopeless: bool) -> list[str]:
    """Those that are close to the leader, and fewer with each block.

    `hopeless`: the holder's failures have all been run, so what has mended none of them has nothing left to win.
    """
    order, cases = ranked(scores, holder, chars), len(holder)
    best = max(map(sum, [holder, *scores.values()]))
    step = max((abs(a - b) for each in scores.values() for a, b in zip(each, holder, strict=True)), default=0)
    close = [name for name in order if best - sum(scores[name]) <= step * math.sqrt(cases) / 2 + _TIE]
    menders = [name for name in close if any(a > b + _TIE for a, b in zip(scores[name], holder, strict=True))]
    if menders or hopeless or cases > FIRST_BLOCK:
        close = menders
    if cases <= FIRST_BLOCK:
        return close
    # Texts that have scored alike on every case so far are taken for equals.
    distinct = {tuple(scores[name]): name for name in reversed(close)} if cases >= LEAST_CASES else None
    close = [name for name in close if distinct is None or name in distinct.values()]
    return close[: max(1, 32 // cases)]
