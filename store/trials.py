"""The trials that there are and have been: at most one for each revision."""

import time

from sqlalchemy import ColumnElement, bindparam, select

from skillgrove.domain.trial import Trial, TrialState
from skillgrove.store.database import Database, Statement
from skillgrove.store.tables import revisions, skills, trials

_FIELDS = ("control_id", "share", "most_runs", "candidate", "state", "started_at")
_OF_A_REVISION = Statement(select(*trials.c[_FIELDS]).where(trials.c.revision_id == bindparam("id")))


class Trials:
    def __init__(self, database: Database) -> None:
        self._db = database

    def open(self, trial: Trial) -> None:
        self._db.execute(trials.insert(), trial.model_dump())

    def note(self, trial: Trial, state: TrialState, evidence: str) -> None:
        ended_at = None if state == "running" else trial.ended_at or time.time()
        with self._db.write() as sql:
            which = trials.update().where(trials.c.revision_id == trial.revision_id)
            sql.execute(which.values(state=state, evidence=evidence, ended_at=ended_at))

    def running(self, revision_id: str) -> Trial | None:
        """For requests."""
        rows = self._db.run(_OF_A_REVISION, id=revision_id)
        found = (Trial(revision_id=revision_id, **dict(zip(_FIELDS, row, strict=True))) for row in rows)
        return next((trial for trial in found if trial.state == "running"), None)

    def find(self, revision_id: str | None) -> Trial | None:
        return next(iter(self._where(trials.c.revision_id == revision_id)), None)

    def all_running(self) -> list[Trial]:
        return self._where(trials.c.state == "running")

    def overtaken(self) -> list[str]:
        """The revisions whose trial runs on, though they have been replaced, approved or pinned."""
        query = (
            select(trials.c.revision_id).join_from(trials, revisions).join(skills).where(trials.c.state == "running")
        )
        return self._db.scalars(
            query.where((revisions.c.status != "active") | ~revisions.c.provisional | skills.c.pinned)
        )

    def latest(self) -> dict[str, Trial]:
        """By skill."""
        query = select(trials, revisions.c.skill_id).join_from(trials, revisions).order_by(trials.c.started_at)
        return {row.skill_id: Trial(**row._mapping) for row in self._db.rows(query)}

    def _where(self, *conditions: ColumnElement[bool]) -> list[Trial]:
        return [Trial(**row._mapping) for row in self._db.rows(select(trials).where(*conditions))]
