"""Where a library's database is, from the `database` setting."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import exc, make_url

from skillgrove.domain.errors import SettingsError
from skillgrove.store.database import Database
from skillgrove.store.sqlite import Sqlite

_FILE = "skillgrove.db"


@dataclass(frozen=True)
class Location:
    """A SQLite file, or else a Postgres URL."""

    file: Path | None
    url: str = field(default="", repr=False)

    @staticmethod
    def of(url: str | None, home: Path) -> "Location":
        if not url:
            return Location(home / _FILE)
        scheme, _, rest = url.strip().partition("://")
        if scheme.partition("+")[0].lower() in ("postgres", "postgresql") and rest:
            if not (find_spec("psycopg") and find_spec("langgraph.checkpoint.postgres")):
                raise SettingsError('Postgres needs an extra. Run pip install ".[postgres]" in the clone.')
            if rest.count("@") > 1 or "@" in rest.partition("/")[2].partition("?")[0]:
                raise SettingsError("The database URL's password has an @ or a /. Write these as %40 and %2F.")
            return Location(None, f"postgresql://{rest}")
        try:
            parsed = make_url(url)
        except (exc.ArgumentError, ValueError):
            parsed = None
        if not parsed or parsed.get_backend_name() != "sqlite" or parsed.database in (None, "", ":memory:"):
            raise SettingsError(
                "The setting database must be sqlite:///path/to/file.db or postgresql://user@host/name."
            )
        return Location(Path(str(parsed.database)).expanduser().absolute())

    @property
    def may_exist(self) -> bool:
        return self.file is None or self.file.exists()

    def __str__(self) -> str:
        place = urlsplit(
            f"//{self.url.rpartition('@')[2].removeprefix('postgresql://')}".replace("[", "").replace("]", "")
        )
        return str(self.file or f"postgresql://{place.netloc}{place.path}")

    def open(self, home: Path, lease_seconds: float) -> Database:
        if self.file:
            return Sqlite(self.file, home / "checkpoints.db")
        from skillgrove.store.postgres import Postgres

        return Postgres(self.url, str(self), lease_seconds)
