"""After a failure, fail at once for a while, so that few requests wait for what is down."""

import time

_SHARE = 5  # of the time that the failure took


class Pause:
    def __init__(self) -> None:
        self._until, self._cause = 0.0, ""

    @property
    def cause(self) -> str | None:
        """For as long as it lasts."""
        return self._cause if time.monotonic() < self._until else None

    def begin(self, cause: str, seconds: float) -> None:
        self._cause, self._until = cause, time.monotonic() + seconds

    def after(self, cause: str, took: float) -> None:
        self.begin(cause, _SHARE * took)
