"""The ledger: every lesson, the runs that support it, and the edits that were tried for it."""

import time
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, func, select

from skillgrove.domain.lesson import Lesson, LessonState
from skillgrove.domain.revision import EVIDENCE, TIMEOUT
from skillgrove.domain.scope import Scope
from skillgrove.domain.trace import Trace
from skillgrove.store.database import Database, upsert
from skillgrove.store.revisions import skill_id
from skillgrove.store.tables import attempts, evidence, lessons, revisions, skills

_PRECEDENCE: list[LessonState] = ["live", "pending_approval", "refused", "pending_eval", "dropped"]
_MOST_TRACES = 50


class Ledger:
    def __init__(self, database: Database) -> None:
        self._db = database

    def record(self, lesson: Lesson) -> None:
        row = lesson.model_dump(include={"id", "key", "basis", "text"})
        self._db.execute(
            upsert(lessons).on_conflict_do_nothing(), {**row, "scope": lesson.scope.key, "created_at": time.time()}
        )

    def support(self, lesson_ids: Iterable[str], trace: Trace) -> None:
        with self._db.write() as sql:
            for lesson_id in lesson_ids:
                row = {"lesson_id": lesson_id, "trace_id": trace.id, "scope": trace.scope.key}
                sql.execute(upsert(evidence).on_conflict_do_nothing(), row)

    def tried(self, lesson_ids: Iterable[str], revision_id: str) -> None:
        with self._db.write() as sql:
            for lesson_id in lesson_ids:
                sql.execute(
                    upsert(attempts).on_conflict_do_nothing(), {"lesson_id": lesson_id, "revision_id": revision_id}
                )

    def get(self, lesson_ids: Collection[str]) -> list[Lesson]:
        return self._where(lessons.c.id.in_(lesson_ids))

    def visible(self, scope: Scope, limit: int | None = None) -> list[Lesson]:
        return self._where(lessons.c.scope.in_(scope.visible), limit=limit)

    def keyed(self, scope: Scope, keys: Collection[str]) -> list[Lesson]:
        return self._where(lessons.c.key.in_(keys), lessons.c.scope.in_(scope.visible))

    def of_revision(self, revision_id: str) -> list[Lesson]:
        return self._where(lessons.c.id.in_(select(attempts.c.lesson_id).where(attempts.c.revision_id == revision_id)))

    def of_skill(self, scope: Scope, name: str) -> list[Lesson]:
        tried = select(attempts.c.lesson_id).join(revisions, revisions.c.id == attempts.c.revision_id)
        return self._where(lessons.c.id.in_(tried.where(revisions.c.skill_id == skill_id(scope, name))))

    def tried_anywhere(self) -> list[Lesson]:
        return self._where(lessons.c.id.in_(select(attempts.c.lesson_id)))

    def of_trace(self, trace_id: str) -> list[Lesson]:
        return self._where(lessons.c.id.in_(select(evidence.c.lesson_id).where(evidence.c.trace_id == trace_id)))

    def any_live(self, key: str) -> bool:
        return any(lesson.state == "live" for lesson in self._where(lessons.c.key == key, limit=20))

    def peers(self, scope: Scope, key: str) -> list[Lesson]:
        """The same finding as each user of the scope's app has met it."""
        found = self._where(lessons.c.key == key)
        return [lesson for lesson in found if lesson.scope.user_id and lesson.scope.app == scope.app]

    def _where(self, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Lesson]:
        """Oldest first; with a limit, the latest so many."""
        chosen = select(lessons).where(*conditions).order_by(lessons.c.created_at.desc()).limit(limit).subquery()
        tried = (
            select(
                attempts.c.lesson_id,
                *skills.c["name", "active_id"],
                *revisions.c["id", "status", "number", "withdrawn", "decided_by"],
            )
            .join_from(attempts, revisions, revisions.c.id == attempts.c.revision_id)
            .join(skills)
            .where(attempts.c.lesson_id.in_(select(chosen.c.id)))
            .order_by(revisions.c.created_at)
        )
        place = func.row_number().over(partition_by=evidence.c.lesson_id).label("place")
        support = select(evidence, place).where(evidence.c.lesson_id.in_(select(chosen.c.id))).subquery()
        with self._db.read() as sql:
            rows = sql.execute(select(chosen).order_by(chosen.c.created_at))
            found = {
                row.id: Lesson.model_validate({**row._mapping, "scope": Scope.from_key(row.scope)}) for row in rows
            }
            for row in sql.execute(tried):
                if lesson := found.get(row.lesson_id):
                    lesson.revisions.append(row.id)
                    if _PRECEDENCE.index(state := _state(row)) <= _PRECEDENCE.index(lesson.state):
                        lesson.state, lesson.skill = state, row.name
            for row in sql.execute(select(support).where(support.c.place <= _MOST_TRACES)):
                if lesson := found.get(row.lesson_id):
                    lesson.traces.append(row.trace_id)
        return list(found.values())


def _state(revision: Any) -> LessonState:
    if revision.status in ("pending_approval", "pending_eval"):
        return revision.status  # type: ignore[no-any-return]
    if revision.status == "rejected":
        return "refused" if revision.decided_by not in (None, TIMEOUT) else "dropped"
    if revision.number is None or (revision.withdrawn and revision.decided_by == EVIDENCE):
        return "dropped"
    return "refused" if revision.withdrawn else "live" if revision.active_id else "dropped"
