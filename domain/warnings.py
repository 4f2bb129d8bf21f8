"""A fault that lasts is logged once, and not for every request that meets it."""

import logging
import time
from functools import lru_cache

_QUIET_SECONDS = 3_600


def warn_once(message: str) -> None:
    _warn(message, time.monotonic() // _QUIET_SECONDS)


@lru_cache(256)
def _warn(message: str, _period: float) -> None:
    logging.getLogger("skillgrove").warning(message)
