"""What each model call cost."""

import time

from sqlalchemy import func, select

from skillgrove.domain.records import Usage
from skillgrove.store.database import Database, fence, upsert
from skillgrove.store.tables import spend

_DAY = 86_400
_SUMS = (func.sum(spend.c.input_tokens), func.sum(spend.c.output_tokens))


class Spend:
    def __init__(self, database: Database) -> None:
        self._db = database

    def record(self, call_id: str, role: str, subject_id: str, usage: Usage, reply: str | None, *, daily: bool) -> None:
        row = {"id": call_id, "at": time.time(), "role": role, "subject_id": subject_id, "daily": daily}
        # Tokens were spent even if the job was cancelled meanwhile. Its reply is not kept then.
        fenced = fence.set(None)
        try:
            self._db.execute(upsert(spend).on_conflict_do_nothing(), {**row, **usage.model_dump()})
        finally:
            fence.reset(fenced)
        if reply is not None:
            self._db.execute(spend.update().where(spend.c.id == call_id).values(reply=reply))

    def reply(self, subject_id: str, prompt_id: str) -> str | None:
        """The usable answer that this prompt has had already, if any."""
        query = select(spend.c.reply).where(
            spend.c.subject_id == subject_id, spend.c.id.startswith(prompt_id), spend.c.reply.is_not(None)
        )
        return self._db.scalar(query)

    def drop_replies(self, subject_id: str) -> None:
        self._db.execute(spend.update().where(spend.c.subject_id == subject_id).values(reply=None))

    def attribute(self, subject_id: str, skill_id: str, *, daily: bool = False) -> None:
        """What was spent on a trace or a run went into this skill. With `daily`, it counts towards the cap too."""
        with self._db.write() as sql:
            which = spend.update().where(spend.c.subject_id == subject_id)
            sql.execute(which.values(skill_id=func.coalesce(spend.c.skill_id, skill_id), daily=spend.c.daily | daily))

    def learning(self) -> dict[str | None, int]:
        """Tokens by skill. Under None are the reviews that taught nothing. A build's tokens are work, and not here."""
        query = select(spend.c.skill_id, _SUMS[0] + _SUMS[1]).where(spend.c.daily | spend.c.skill_id.is_not(None))
        return dict(self._db.rows(query.group_by(spend.c.skill_id)))

    def by_role(self, subject_id: str | None = None) -> dict[str, Usage]:
        query = select(spend.c.role, func.sum(spend.c.calls), *_SUMS).group_by(spend.c.role)
        with self._db.read() as sql:
            rows = sql.execute(query.where(spend.c.subject_id == subject_id) if subject_id else query)
            return {
                role: Usage(calls=calls, input_tokens=read, output_tokens=written)
                for role, calls, read, written in rows
            }

    def count(self, subject_id: str, role: str) -> int:
        query = select(func.count()).where(spend.c.subject_id == subject_id, spend.c.role == role)
        return self._db.scalar(query) or 0

    def today(self) -> int:
        return (
            self._db.scalar(select(_SUMS[0] + _SUMS[1]).where(spend.c.daily, spend.c.at >= time.time() // _DAY * _DAY))
            or 0
        )
