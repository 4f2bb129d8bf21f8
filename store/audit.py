"""The audit trail: append-only, and chained so that a changed or missing row shows."""

import json
import time
from collections import Counter
from collections.abc import Collection

from sqlalchemy import func, select

from skillgrove.domain.ids import derive_id
from skillgrove.domain.records import AuditEntry
from skillgrove.domain.scope import Scope
from skillgrove.store.database import Database
from skillgrove.store.tables import audit, skills

_CHAINED = ("seq", "at", "action", "gate", "skill_id", "revision_id", "actor", "detail_digest")
_LAST = select(audit.c.seq, audit.c.chain).order_by(audit.c.seq.desc()).limit(1)


class Audit:
    def __init__(self, database: Database) -> None:
        self._db = database

    def append(
        self, action: str, *, actor: str, skill_id: str = "", revision_id: str = "", gate: str = "", **detail: str
    ) -> None:
        with self._db.write() as sql:
            seq, chain = sql.execute(_LAST).first() or (0, "")
            text = json.dumps(detail)
            values = (seq + 1, time.time(), action, gate, skill_id, revision_id, actor, _digest(text))
            row = dict(zip(_CHAINED, values, strict=True))
            sql.execute(audit.insert(), {**row, "detail": text, "chain": _digest(chain, *values)})

    def entries(self, *, skill_id: str | None, scope: Scope, limit: int | None) -> list[AuditEntry]:
        """Oldest first; with a limit, the latest so many. The shared scope sees every scope's."""
        query = select(audit).order_by(audit.c.seq.desc()).limit(limit)
        if skill_id:
            query = query.where(audit.c.skill_id == skill_id)
        elif scope.key:
            query = query.where(audit.c.skill_id.in_(select(skills.c.id).where(skills.c.scope == scope.key)))
        rows = self._db.rows(query)
        return [AuditEntry(**row._mapping, **json.loads(row.detail or "{}")) for row in reversed(rows)]

    def counts(self) -> Counter[tuple[str, str]]:
        """Rows by action and gate."""
        query = select(audit.c.action, audit.c.gate, func.count()).group_by(audit.c.action, audit.c.gate)
        return Counter({(action, gate): count for action, gate, count in self._db.rows(query)})

    def first_broken(self) -> int | None:
        """The first row that was altered, or that follows a removed one."""
        chain = ""
        with self._db.read() as sql:
            for row in sql.execute(select(audit).order_by(audit.c.seq)):
                chain = _digest(chain, *(row._mapping[name] for name in _CHAINED))
                if chain != row.chain or (row.detail is not None and _digest(row.detail) != row.detail_digest):
                    return int(row.seq)
        return None

    def erase_details(self, revision_ids: Collection[str]) -> None:
        self._db.execute(audit.update().where(audit.c.revision_id.in_(revision_ids)).values(detail=None))


def _digest(*parts: object) -> str:
    return derive_id(*parts, length=32)
