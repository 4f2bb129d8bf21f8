"""The sets of tools that agents have been offered."""

from sqlalchemy import func, select

from skillgrove.domain.toolset import Toolset
from skillgrove.store.database import Database, upsert
from skillgrove.store.tables import toolsets, traces


class Toolsets:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, toolset: Toolset, at: float) -> None:
        row = {"id": toolset.id, "tools": toolset.tools, "first_seen": at, "last_seen": at}
        self._db.execute(upsert(toolsets).on_conflict_do_nothing(), row)

    def all(self) -> list[Toolset]:
        """`last_seen` is brought up to date from the traces, since these expire."""
        with self._db.read() as sql:
            since = sql.scalar(select(func.max(toolsets.c.last_seen))) or 0
            seen = select(traces.c.toolset, func.max(traces.c.created_at)).group_by(traces.c.toolset)
            latest = sql.execute(seen.where(traces.c.created_at > since - 3_600, traces.c.toolset != "")).all()
        with self._db.write() as sql:
            for toolset, at in latest:
                sql.execute(toolsets.update().where(toolsets.c.id == toolset).values(last_seen=at))
            return [Toolset(**row._mapping) for row in sql.execute(select(toolsets))]
