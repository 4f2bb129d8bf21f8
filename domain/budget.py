"""Hard limits on a run, and the purse that keeps them across threads."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from skillgrove.domain.errors import BudgetSpentError, InputError

_MARGIN = 1.5
_FIRST_CLAIM = 100_000


@dataclass(frozen=True)
class Budget:
    """The most that a run may spend. A rollout is one case under one text, and a retry is one more."""

    rollouts: int = 1_000
    tokens: int = 5_000_000
    seconds: float = 3_600

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is None:
                object.__setattr__(self, name, getattr(Budget, name))
            elif not isinstance(value, int | float) or not 0 <= value < math.inf:
                raise InputError(f"The budget's {name} is {value!r}. Give a finite number, 0 or more.")

    def __str__(self) -> str:
        return f"{self.rollouts:,} rollouts, {self.tokens:,} tokens, {self.seconds:,g} s"


class Purse:
    """A rollout's cost is known only afterwards, so each claims half as much again as the dearest so far."""

    def __init__(self, budget: Budget, concurrency: int, *, rollouts: int, tokens: int, seconds: float) -> None:
        self.budget, self.rollouts, self.tokens = budget, rollouts, tokens
        self._concurrency, self._began = concurrency, time.monotonic() - seconds
        self._idle_since = time.monotonic()
        self._claimed = self._reserved = self._running = 0
        self._dearest: int | None = None
        self._took: list[tuple[int, float]] = []
        self._changed = threading.Condition()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def seconds_left(self) -> float:
        return self.budget.seconds - self.seconds - self._reserved_seconds()

    @property
    def rollouts_left(self) -> int:
        return int(self.budget.rollouts) - self.rollouts - self._reserved

    def skip_pause(self) -> None:
        """The time since the last call ended does not count."""
        with self._changed:
            if not self._running:
                self._began, self._idle_since = self._began + time.monotonic() - self._idle_since, time.monotonic()

    def reserve(self, rollouts: int) -> None:
        """Keep back what so many more rollouts will need."""
        self._reserved = rollouts

    def remember(self, tokens: int, seconds: float) -> None:
        """What a rollout of this run took."""
        self._dearest = max(self._dearest or 0, tokens)
        self._took.append((tokens, seconds))

    def _typical(self, which: int) -> float:
        latest = self._took[-200:]
        return _MARGIN * sum(each[which] for each in latest) / len(latest) if latest else 0

    def _reserved_seconds(self) -> float:
        return math.ceil(self._reserved / self._concurrency) * self._typical(1)

    @property
    def tokens_left(self) -> float:
        return self.budget.tokens - self.tokens - self._reserved * self._typical(0)

    def add(self, tokens: int) -> None:
        with self._changed:
            self.tokens += tokens

    def check(self, tokens: int, seconds: float = 0) -> None:
        if tokens > self.tokens_left:
            raise BudgetSpentError("tokens")
        if seconds >= self.seconds_left:
            raise BudgetSpentError("seconds")

    @contextmanager
    def paying(self, tokens: int | None = None) -> Iterator[None]:
        """For a model call of at most so many tokens, or else a rollout. Raises BudgetSpentError if it may not fit."""
        with self._changed:
            while self._running and self._claimed + self._claim(tokens) > self.tokens_left:
                self._changed.wait()
            if tokens is None and self.rollouts_left <= 0:
                raise BudgetSpentError("rollouts")
            self.check(self._needs(tokens), self._typical(1) / _MARGIN if tokens is None else 0)
            claim = self._claim(tokens)
            self.rollouts += tokens is None
            self._claimed, self._running = self._claimed + claim, self._running + 1
        try:
            yield
        finally:
            with self._changed:
                self._claimed, self._running = self._claimed - claim, self._running - 1
                self._idle_since = time.monotonic()
                self._changed.notify_all()

    def _needs(self, tokens: int | None) -> int:
        return math.ceil((self._dearest or 0) * _MARGIN) if tokens is None else tokens

    def _claim(self, tokens: int | None) -> int:
        """Until a rollout has ended, few start together unless the budget is ample."""
        return _FIRST_CLAIM if tokens is None and self._dearest is None else self._needs(tokens)
