"""Call what may never return."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


class OverdueError(TimeoutError):
    """The call was left behind."""


def within(seconds: float, call: Callable[[], Result], cure: str) -> Result:
    """Not every model has a timeout. A daemon thread can be left behind, where a pool's would hold up the exit."""
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True, name="skillgrove-call")
    thread.start()
    thread.join(seconds)
    if not result.done():
        raise OverdueError(f"no answer in {seconds:.3g} s; {cure}")
    return result.result()
