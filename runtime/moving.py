"""Copy a library into Postgres, or back it up into a folder."""

import tempfile
from contextlib import closing
from os import PathLike
from pathlib import Path

from skillgrove.adapters.skill_files import read_skill
from skillgrove.domain.errors import InputError, NotFoundError
from skillgrove.nodes.services import Services
from skillgrove.store.location import Location
from skillgrove.store.store import Store
from skillgrove.store.transfer import copy_library

_IDLE_SECONDS = 3_600


def copy_to(services: Services, url: str) -> dict[str, int]:
    if "://" not in url or (target := Location.of(url, services.settings.home)).file:
        raise InputError("Give a URL such as postgresql://user@host/name. To copy into a folder, make a backup.")
    if target == services.location:
        raise InputError("The setting `database` names that database already. Unset it until the copy is made.")
    with tempfile.TemporaryDirectory() as home:
        return _copy(services, Path(home), url)


def back_up(services: Services, folder: str | PathLike[str]) -> dict[str, int]:
    """The folder gets its name only once it is whole."""
    target = Path(folder).expanduser().absolute()
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} is not empty. Give a new folder for the backup.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch:
            copied = _copy(services, Path(scratch, "home"), None)
            Path(scratch, "home").replace(target)
    except OSError as error:
        raise InputError(f"The backup {target} cannot be written: {error.strerror or error}.") from error
    return copied


def _copy(services: Services, home: Path, url: str | None) -> dict[str, int]:
    if not services.location.may_exist:
        raise NotFoundError(f"There is no library at {services.location}. Name its folder with --home.")
    elsewhere = {"home": home, "database": url, "builds": None, "lease_seconds": _IDLE_SECONDS}
    with closing(Store(services.settings.model_copy(update=elsewhere), read_skill)) as target:
        return dict(copy_library(services.store, target, builds=url is None))
