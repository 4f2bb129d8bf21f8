"""A fault that lasts is logged once, and not for every request that meets it."""

import logging
import time
from functools import lru_cache

from skillgrove.domain.errors import StoreError

_QUIET_SECONDS = 3_600


def warn_once(message: str, cause: BaseException | None = None) -> None:
    """One outage of the store fails many things, in many wordings. Only the first is told."""
    said = _last_said("the store" if isinstance(cause, StoreError | OSError) else message)
    if not said or time.monotonic() - said[0] > _QUIET_SECONDS:
        said[:] = [time.monotonic()]
        logging.getLogger("skillgrove").warning(message)


@lru_cache(256)
def _last_said(_subject: str) -> list[float]:
    return []
