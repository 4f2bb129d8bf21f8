"""Cases, and their split into those that steer the search and those that confirm its result."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, NamedTuple, TypeVar

from skillgrove.domain.errors import InputError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.words import clip, folded

MAX_CASES = 100_000

_SPLITS = {
    **dict.fromkeys(("search", "train", "training", "feedback"), "search"),
    **dict.fromkeys(("confirm", "val", "valid", "validation", "dev"), "confirm"),
    **dict.fromkeys(("test", "holdout", "heldout"), "test"),
}

Item = TypeVar("Item")


@dataclass(frozen=True)
class Case:
    """One request, and what a good answer to it is.

    Args:
        input: What the user says: a string, or a list of turns.
        expected: The right answer, for the scorer.
        id: Its name in reports.
        slice: A group of cases that must not get worse.
        critical: A change that loses this case is never promoted.
        split: "search", "confirm" or "test". Left out, it is drawn by the seed.
        decline: The right answer is to decline.
        metadata: Anything else that your `run` or `score` needs.
    """

    input: str | Sequence[str]
    expected: Any = None
    id: str | None = None
    slice: str | None = None
    critical: bool = False
    split: str | None = None
    _: KW_ONLY
    decline: bool = False
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        turns = self.input if isinstance(self.input, list | tuple) else [self.input]
        if not turns or not all(isinstance(turn, str) and turn.strip() for turn in turns):
            raise InputError(f"A case's input is {clip(repr(self.input), 80)}. Give text, or a list of user turns.")
        if self.split and str(self.split).lower() not in _SPLITS:
            raise InputError(f"A case's split is {self.split!r}. Use search, confirm or test, or leave it out.")

    def __hash__(self) -> int:
        return hash(self.wording)

    @property
    def turns(self) -> list[str]:
        return [self.input] if isinstance(self.input, str) else list(self.input)

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """Equal for duplicates: cases that differ only in upper and lower case and in spacing."""
        return tuple(map(folded, self.turns))

    @cached_property
    def key(self) -> str:
        return derive_id(self.turns, self.expected, self.id, self.slice, self.critical, self.decline, self.metadata)

    @property
    def label(self) -> str:
        return str(self.id) if self.id is not None else clip(" / ".join(self.turns), 80)


class Split(NamedTuple):
    search: list[Case]
    confirm: list[Case]
    unused: list[Case]


def split_cases(cases: Sequence[Case], seed: int, share: float) -> Split:
    """`share` of each slice is drawn to confirm, unless the cases say so themselves.

    Duplicates stay together, and so does a dialogue with the case that is its opening.
    """
    single = {case.wording for case in cases if len(case.wording) == 1}
    groups = grouped(cases, lambda case: case.wording[:1] if case.wording[:1] in single else case.wording)
    sides: dict[str | None, list[list[Case]]] = defaultdict(list)
    for group in groups:
        marks = {_SPLITS[str(case.split).lower()] for case in group if case.split}
        sides[next((side for side in ("search", "confirm", "test") if side in marks), None)].append(group)
    confirm, unused = (sides["confirm"], sides["test"]) if sides["confirm"] else (sides["test"], [])
    free, chance = sides[None], random.Random(seed)
    chance.shuffle(free)
    search, missing = sides["search"], 0 if confirm else round(len(cases) * share)
    for kind in grouped(free, lambda group: frozenset(case.slice for case in group)):
        owed = share * sum(map(len, kind))
        for group in kind:
            drawn = missing > 0 and owed > 0.01
            (confirm if drawn else search).append(group)
            owed, missing = owed - len(group) * drawn, missing - len(group) * drawn
    if not confirm and not free and len(search) > 1:  # all were marked for training
        return _by_lot(search, chance, share)
    return Split(*(mixed(chain.from_iterable(side), chance) for side in (search, confirm, unused)))


def _by_lot(groups: list[list[Case]], chance: random.Random, share: float) -> Split:
    chance.shuffle(groups)
    cut = round(len(groups) * share)
    return Split(mixed(chain(*groups[cut:]), chance), mixed(chain(*groups[:cut]), chance), [])


def mixed(cases: Iterable[Case], chance: random.Random) -> list[Case]:
    """Shuffled so that any opening part has every slice in it."""
    shuffled = list(cases)
    chance.shuffle(shuffled)
    return in_turns(grouped(shuffled, lambda case: case.slice))


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def in_turns(groups: Iterable[Iterable[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [item for row in zip_longest(*groups) for item in row if item is not None]
