"""Runs by their kind, so that work on like runs is done for several at once."""

import time
from collections.abc import Callable, Collection
from itertools import takewhile

from sqlalchemy import bindparam, func, select

from skillgrove.domain.routine import CHAIN, Kind
from skillgrove.store.database import Database
from skillgrove.store.tables import kinds, traces

_MOST = 200
_OF_A_KIND = kinds.c.kind == bindparam("which")
_NOTED = select(kinds.c.taken, kinds.c.by).where(_OF_A_KIND, kinds.c.trace_id == bindparam("trace"))
_PLACE = select(func.max(kinds.c.place)).where(_OF_A_KIND)
_MARKS = select(kinds.c.marks).where(_OF_A_KIND, kinds.c.taken).order_by(kinds.c.place.desc()).limit(_MOST)


class Kinds:
    def __init__(self, database: Database) -> None:
        self._db = database

    def note(
        self, trace_id: str, kind: Kind, is_due: Callable[[int, Collection[str], Collection[str]], bool], by: str = ""
    ) -> bool:
        """Whether the run is taken up, by its place among its kind. Only the job `by` is told so again."""
        with self._db.write() as sql:
            if noted := sql.execute(_NOTED, {"which": kind.id, "trace": trace_id}).first():
                return bool(noted.taken and noted.by == by)
            place = (sql.scalar(_PLACE, {"which": kind.id}) or 0) + 1
            known = " ".join(sql.scalars(_MARKS, {"which": kind.id})).split() if kind.marks else []
            taken = is_due(place, kind.marks, set(known))
            row = {"trace_id": trace_id, "kind": kind.id, "place": place, "taken": taken, "by": by, "at": time.time()}
            sql.execute(kinds.insert(), {**row, "marks": " ".join(kind.marks) * taken, "outline": kind.outline})
            return taken

    def was_passed_over(self, trace_id: str) -> bool:
        """Whether a job left the run unreviewed. The note of that goes, since someone now asks for the review."""
        left = kinds.delete().where(kinds.c.trace_id == trace_id, ~kinds.c.taken, ~kinds.c.kind.startswith(CHAIN))
        return bool(self._db.execute(left))

    def passed_over(self, trace_id: str, kind: Kind) -> list[tuple[str, float | None]]:
        """The outlines and scores of the runs between this one and the last of its kind that was taken up."""
        own = select(kinds.c.place).where(kinds.c.kind == kind.id, kinds.c.trace_id == trace_id).scalar_subquery()
        query = select(kinds.c.outline, traces.c.score, kinds.c.taken).join_from(kinds, traces)
        query = query.where(kinds.c.kind == kind.id, kinds.c.place < own).order_by(kinds.c.place.desc()).limit(_MOST)
        return [(row.outline, row.score) for row in takewhile(lambda row: not row.taken, self._db.rows(query))]

    def chains(self, since: float, each: int) -> list[str]:
        """The latest traces of each chain that an agent has followed by hand since then."""
        active = select(kinds.c.kind).where(kinds.c.at >= since, kinds.c.kind.startswith(CHAIN))
        active = active.group_by(kinds.c.kind).order_by(func.count().desc()).limit(_MOST // 10)
        latest = select(kinds.c.trace_id).where(_OF_A_KIND).order_by(kinds.c.place.desc()).limit(each)
        with self._db.read() as sql:
            return [i for kind in sql.scalars(active).all() for i in sql.scalars(latest, {"which": kind})]
