"""Wait for async calls from a thread. All go to one event loop, since an async client belongs to its first."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable
from functools import cache
from typing import Any

_starting = threading.Lock()


def finished(result: Any) -> Any:
    """The result of a call that may be async."""
    if not inspect.isawaitable(result):
        return result

    async def outcome(awaitable: Awaitable[Any]) -> Any:
        return await awaitable

    with _starting:
        loop = _loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(outcome(result), loop).result()


@cache
def _loop(_process: int) -> asyncio.AbstractEventLoop:
    """A forked child needs its own, since the thread does not come along."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="skillgrove-rollouts", daemon=True).start()
    return loop
