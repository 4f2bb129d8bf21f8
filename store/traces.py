"""Recorded runs."""

import builtins
import json
from collections.abc import Collection, Iterable
from typing import Any

from langchain_core.messages import BaseMessage
from sqlalchemy import ColumnElement, case, false, func, or_, select

from skillgrove.domain.errors import NotFoundError
from skillgrove.domain.scope import Scope
from skillgrove.domain.trace import Outcome, Trace
from skillgrove.store.database import Database, Statement, upsert
from skillgrove.store.tables import traces

_new = upsert(traces)
# A run can be saved again with more messages. An outcome stays until another replaces it.
_SAVE = Statement(
    _new.on_conflict_do_update(
        index_elements=["id"],
        where=traces.c.scope == _new.excluded.scope,  # the id comes with the caller's messages
        set_={
            "run": _new.excluded.run,
            **{name: _new.excluded[name] for name in ("served", "arms", "tokens")},
            "uncounted": traces.c.uncounted | _new.excluded.uncounted,
            "score": func.coalesce(_new.excluded.score, traces.c.score),
            "note": case((_new.excluded.score.is_(None), traces.c.note), else_=_new.excluded.note),
        },
    )
)
_IN_COLUMNS = ("id", "thread_id", "created_at", "score", "note", "toolset", "tokens")
_IN_RUN = ("error", "start", "tools", "directives", "guards")
_OF_A_MESSAGE = ("type", "content", "id", "tool_calls", "tool_call_id", "status", "usage_metadata", "artifact")


class Traces:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save(self, trace: Trace) -> None:
        """The trace must have been redacted. Outside a transaction, this fails if the database is busy."""
        run = {name: getattr(trace, name) for name in _IN_RUN}
        run["messages"] = stored_messages(trace.messages)
        columns = {name: getattr(trace, name) for name in _IN_COLUMNS}
        columns |= {"scope": trace.scope.key, "served": ",".join(trace.served), "run": json.dumps(run, default=str)}
        uncounted = bool(trace.served or trace.arms or (trace.toolset and trace.score is not None))
        self._db.run(_SAVE, **columns, arms=",".join(trace.arms), uncounted=uncounted)

    def latest(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Trace]:
        query = select(traces).where(*conditions).order_by(traces.c.created_at.desc()).limit(limit)
        return [_trace(row) for row in self._db.rows(query)]

    def list(
        self,
        scope: Scope | None,
        thread_id: str | None,
        limit: int | None,
        *,
        served: Collection[str] | None = None,
        times: tuple[float | None, float | None] = (None, None),
        scores: tuple[float | None, float | None] = (None, None),
    ) -> list[Trace]:
        """`served`: revisions, one of which was in the prompt. `times` and `scores` are ranges, with their ends."""
        conditions = [] if scope is None else [traces.c.scope == scope.key]
        conditions += [traces.c.thread_id == thread_id] if thread_id else []
        conditions += [] if served is None else [or_(false(), *map(traces.c.served.contains, served))]
        for column, (least, most) in ((traces.c.created_at, times), (traces.c.score, scores)):
            conditions += ([] if least is None else [column >= least]) + ([] if most is None else [column <= most])
        return self.latest(*conditions, limit=limit)

    def several(self, trace_ids: Collection[str]) -> builtins.list[Trace]:
        return self.latest(traces.c.id.in_(trace_ids))

    def recorded(
        self, scope: Scope, times: tuple[float, float], limit: int, *, scored: bool = False
    ) -> builtins.list[str]:
        """The ids of the latest runs that the middleware recorded in that time, and that can see the scope."""
        query = select(traces.c.id).where(traces.c.toolset != "", traces.c.created_at.between(*times))
        if scope.key:
            app = traces.c.scope.startswith(scope.key.removesuffix("null]"), autoescape=True)
            query = query.where(traces.c.scope == scope.key if scope.user_id else app)
        query = query.where(traces.c.score.is_not(None)) if scored else query
        return self._db.scalars(query.order_by(traces.c.created_at.desc()).limit(limit))

    def first_recorded(self) -> float:
        query = select(traces.c.created_at).where(traces.c.toolset != "").order_by(traces.c.created_at).limit(1)
        return self._db.scalar(query) or 0

    def find(self, trace_id: str) -> Trace | None:
        return next(iter(self.latest(traces.c.id == trace_id)), None)

    def get(self, trace_id: str) -> Trace:
        if not (trace := self.find(trace_id)):
            raise NotFoundError(f"There is no trace {trace_id!r}. `skillgrove traces list` shows those that are kept.")
        return trace

    def set_outcome(self, trace_id: str, outcome: Outcome) -> None:
        self._db.execute(traces.update().where(traces.c.id == trace_id), {**outcome.model_dump(), "uncounted": True})

    def scores(self, trace_ids: Collection[str]) -> dict[str, float | None]:
        """Of those that are stored."""
        return dict(self._db.rows(select(traces.c.id, traces.c.score).where(traces.c.id.in_(trace_ids))))

    def count(self) -> int:
        return self._db.scalar(select(func.count()).select_from(traces)) or 0


def stored_messages(messages: Iterable[BaseMessage]) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in vars(message).items() if name in _OF_A_MESSAGE and value is not None}
        for message in messages
    ]


def _trace(row: Any) -> Trace:
    columns = {
        **row._mapping,
        "scope": Scope.from_key(row.scope),
        "served": row.served.split(",") if row.served else [],
        "arms": row.arms.split(",") if row.arms else [],
    }
    return Trace.model_validate(columns | json.loads(row.run))
