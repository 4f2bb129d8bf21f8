"""Get through a fork. Threads do not survive one, and connections and locks must not cross it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from weakref import WeakSet

_LONGEST_WAIT = 10


class Turnstile:
    """Threads pass through it while they use a connection, so that a fork can wait until none does."""

    def __init__(self) -> None:
        self._door = threading.RLock()
        self._inside: dict[int, int] = {}  # by thread, how deep

    def __enter__(self) -> None:
        if depth := self._inside.get(me := threading.get_ident()):
            self._inside[me] = depth + 1
        else:
            with self._door:
                self._inside[me] = 1

    def __exit__(self, *_: object) -> None:
        if (depth := self._inside[me := threading.get_ident()]) > 1:
            self._inside[me] = depth - 1
        else:
            del self._inside[me]

    @contextmanager
    def shut(self) -> Iterator[bool]:
        """Yields whether everyone has left."""
        with self._door:
            deadline = time.monotonic() + _LONGEST_WAIT
            while self._inside.copy().keys() - {threading.get_ident()} and time.monotonic() < deadline:
                time.sleep(0.001)
            yield not self._inside


class ForkAware:
    """`start_afresh` sets up all that belongs to one process: at first, and again in each child."""

    def __init__(self) -> None:
        self.start_afresh()
        _aware.add(self)

    def start_afresh(self) -> None:
        raise NotImplementedError

    def at_rest(self) -> AbstractContextManager[object]:
        """Held while the process forks."""
        return nullcontext()


_aware: WeakSet[ForkAware] = WeakSet()
_forking = threading.local()
_one_at_a_time = threading.RLock()


def _before() -> None:
    _forking.held = held = ExitStack()
    held.enter_context(_one_at_a_time)
    for each in list(_aware):
        held.enter_context(each.at_rest())


def _in_parent() -> None:
    _forking.held.close()


def _in_child() -> None:
    _forking.held.close()
    for each in list(_aware):
        each.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
