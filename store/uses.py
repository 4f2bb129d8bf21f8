"""Which runs had which skill, and how they went. It is worked out from the traces, off the request's path."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import bindparam, func, select, true

from skillgrove.domain.ids import derive_id
from skillgrove.domain.payback import Groups, Runs
from skillgrove.domain.trace import Trace
from skillgrove.domain.trial import Arm
from skillgrove.store.database import Database, upsert
from skillgrove.store.tables import revisions, skills, traces, trials, uses

_BATCH = 500
_DUE = select(*traces.c["id", "scope", "thread_id", "created_at", "score", "tokens", "served", "arms"])
_DUE = _DUE.where(traces.c.uncounted == true()).limit(_BATCH)
_new = upsert(uses)
_COUNT = _new.on_conflict_do_update(
    index_elements=["trace_id", "skill_id"],
    set_={name: _new.excluded[name] for name in ("revision_id", "trial_id", "treated", "share", "tokens")},
)
_SCORE = uses.update().where(uses.c.trace_id == bindparam("trace")).values(score=bindparam("reported"))
_FIGURES = (
    func.count().label("runs"),
    func.count(uses.c.score).label("scored"),
    func.avg(uses.c.score).label("success"),
    func.count(uses.c.tokens).label("metered"),
    func.avg(uses.c.tokens).label("tokens"),
)


class Uses:
    def __init__(self, database: Database) -> None:
        self._db = database

    def tally(self) -> set[str]:
        """Count the runs that are new, or newly scored. Returns the revisions that they bear on."""
        touched: set[str] = set()
        while self._db.rows(_DUE.limit(1)):
            with self._db.write(alone=False) as sql:
                due = sql.execute(_DUE.with_for_update(skip_locked=True)).all()
                if counted := list(self._uses_of(due)):
                    sql.execute(_COUNT, counted)
                if scores := [{"trace": row.id, "reported": row.score} for row in due if row.score is not None]:
                    sql.execute(_SCORE, scores)
                sql.execute(traces.update().where(traces.c.id.in_([row.id for row in due])).values(uncounted=False))
            touched.update(row[name] for row in counted for name in ("revision_id", "trial_id") if row[name])
            if len(due) < _BATCH:
                break
        return touched

    def _uses_of(self, due: Sequence[Any]) -> Iterator[dict[str, Any]]:
        """A row for each skill that a run was served, or that a trial kept from it."""
        arms = {row.id: [text.partition("@") for text in row.arms.split(",") if text] for row in due}
        ids = {i for row in due for i in (*row.served.split(","), *(arm[1:] for arm, _, _ in arms[row.id]))}
        query = select(revisions.c.id, revisions.c.skill_id, trials.c.share, trials.c.ended_at)
        known = {
            row.id: row for row in self._db.rows(query.outerjoin_from(revisions, trials).where(revisions.c.id.in_(ids)))
        }
        for run in due:
            served = {known[i].skill_id: i for i in run.served.split(",") if i in known}
            drawn = {}
            for text, _, first_run in arms[run.id]:
                arm = Arm.read(text)
                if (trial := known.get(arm.revision_id)) and trial.share and run.created_at <= (trial.ended_at or 1e99):
                    drawn[trial.skill_id] = (arm, derive_id(run.scope, run.thread_id or first_run))
            for skill in served.keys() | drawn.keys():
                trial_arm, thread = drawn.get(skill, (None, ""))
                yield {
                    "trace_id": run.id,
                    "skill_id": skill,
                    "scope": run.scope,
                    "at": run.created_at,
                    "revision_id": served.get(skill),
                    "share": 1 / len(served) if skill in served else 0,
                    "trial_id": trial_arm and trial_arm.revision_id,
                    "treated": bool(trial_arm and trial_arm.served),
                    "thread": thread,
                    "tokens": run.tokens,
                    "score": run.score,
                }

    def compare_with(self, skill_id: str, earlier: Iterable[Trace]) -> None:
        """Keep the runs that the skill would have matched, had it been there."""
        blank = {
            "skill_id": skill_id,
            "revision_id": None,
            "trial_id": None,
            "treated": False,
            "share": 0,
            "thread": "",
        }
        rows = [
            {**blank, "trace_id": t.id, "scope": t.scope.key, "at": t.created_at, "tokens": t.tokens, "score": t.score}
            for t in earlier
        ]
        with self._db.write() as sql:
            if sql.execute(skills.update().where(skills.c.id == skill_id).values(compared=True)).rowcount and rows:
                sql.execute(upsert(uses).on_conflict_do_nothing(), rows)

    def uncompared(self) -> list[tuple[str, str, str, float]]:
        """The skills that have been used, and not yet looked back from: id, scope, name and when first used."""
        first = select(func.min(uses.c.at)).where(uses.c.skill_id == skills.c.id).scalar_subquery()
        query = select(*skills.c["id", "scope", "name"], first).where(~skills.c.compared, first.is_not(None))
        return [tuple(row) for row in self._db.rows(query)]

    def of_trial(self, revision_id: str) -> tuple[int, list[tuple[bool, float]]]:
        """Its number of runs, and for each thread in order its arm and its first reported score."""
        query = select(uses.c.thread, uses.c.treated, uses.c.score).where(uses.c.trial_id == revision_id)
        rows, threads = self._db.rows(query.order_by(uses.c.at)), {}
        for thread, treated, score in rows:
            if score is not None and thread not in threads:
                threads[thread] = (treated, score)
        return len(rows), list(threads.values())

    def scores(self, revision_id: str, limit: int) -> list[float]:
        """The latest that were reported for runs which were served the revision."""
        query = select(uses.c.score).where(uses.c.revision_id == revision_id, uses.c.score.is_not(None))
        return self._db.scalars(query.order_by(uses.c.at.desc()).limit(limit))

    def failing_since(self, since: float, min_score: float) -> list[str]:
        """The active revisions under which a run has failed."""
        query = select(uses.c.revision_id).join_from(uses, skills, skills.c.active_id == uses.c.revision_id)
        return self._db.scalars(query.where(uses.c.at >= since, uses.c.score < min_score).distinct())

    def last_served(self, skill_id: str) -> float:
        query = select(func.max(uses.c.at)).where(uses.c.skill_id == skill_id, uses.c.revision_id.is_not(None))
        return self._db.scalar(query) or 0

    def touch(self, revision_ids: Collection[str]) -> None:
        """They were served just now, whether or not the runs are recorded."""
        owners = select(revisions.c.skill_id).where(revisions.c.id.in_(revision_ids))
        self._db.execute(skills.update().where(skills.c.id.in_(owners)).values(used_at=time.time()))

    def groups(self, skill_ids: Collection[str] | None) -> dict[str, Groups]:
        """By skill. Of the trials, only those count in which the other threads had no revision of it."""
        had = uses.c.revision_id.is_not(None).label("had")
        query = select(uses.c.skill_id, had, func.sum(uses.c.share).label("share"), *_FIGURES)
        query = query.where(true() if skill_ids is None else uses.c.skill_id.in_(list(skill_ids))).group_by(
            uses.c.skill_id, had
        )
        fair = uses.c.trial_id.in_(select(trials.c.revision_id).where(trials.c.control_id.is_(None)))
        found: dict[str, dict[str, Any]] = defaultdict(dict)
        for row in self._db.rows(query):
            found[row.skill_id]["served" if row.had else "unserved"] = Runs(**row._mapping)
            found[row.skill_id] |= {"own_share": row.share} if row.had else {}
        for row in self._db.rows(query.where(fair)):
            found[row.skill_id]["drawn" if row.had else "withheld"] = Runs(**row._mapping)
        return {skill: Groups(**parts) for skill, parts in found.items()}
