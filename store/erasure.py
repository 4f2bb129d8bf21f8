"""Remove data for good: on request, or when its time is up."""

import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from langchain_core.utils.iter import batch_iterate
from sqlalchemy import ColumnElement, Connection, func, select

from skillgrove.domain.edits import Edit
from skillgrove.domain.errors import ConflictError
from skillgrove.domain.revision import Revision
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import Skill
from skillgrove.store.jobs import Jobs
from skillgrove.store.revisions import Head
from skillgrove.store.tables import (
    attempts,
    blobs,
    evidence,
    files,
    jobs,
    lessons,
    library,
    results,
    revisions,
    runs,
    skills,
    spend,
    tasks,
    threads,
    traces,
    uses,
)

_BATCH = 500


if TYPE_CHECKING:
    from skillgrove.store.store import Store


class Erasure:
    """Checkpoints and files go before the transaction commits, so that a crash leaves the work to be done again."""

    def __init__(self, store: "Store") -> None:
        self._store, self._db, self._read = store, store.database, store.revisions

    def retention(self, days: float | None = None) -> float | None:
        """For how many days the library keeps traces, if that was ever set. Given `days`, sets it."""
        stored: float | None = self._db.scalar(select(library.c.retention_days))
        if days not in (None, stored):
            self._db.execute(library.update().values(retention_days=days))
        return days or stored

    def expire(self, default_days: float) -> None:
        """Delete old traces, rollouts and builds' repositories. What they taught stays."""
        before = time.time() - (self.retention() or default_days) * 86_400
        stale = results.c.run_id.in_(select(runs.c.id).where(runs.c.ended_at < before))
        if self._db.scalar(select(results.c.run_id).where(stale).limit(1)):
            self._db.execute(results.delete().where(stale))
        self._drop_leftovers(before)
        self._drop_repositories(before)
        old = select(traces.c.id).where(traces.c.created_at < before).limit(_BATCH)
        while ids := self._db.scalars(old):
            with self._db.write() as sql:
                self._delete_traces(sql, ids)

    def _drop_leftovers(self, before: float) -> None:
        """The checkpoints of jobs whose process died just as they ended, and old rounds of the curator."""
        ended = select(jobs.c.id).where(jobs.c.id == func.substr(threads.c.id, len("job-") + 1), Jobs.SPENT)
        rounds = (jobs.c.status == "done") & (jobs.c.kind == "curate") & (jobs.c.created_at < before)
        with self._db.read() as sql:
            left = set(sql.scalars(select(threads.c.id).where(threads.c.id.startswith("job-"), ended.exists())))
            any_rounds = sql.scalar(select(jobs.c.id).where(rounds).limit(1))
        if left or any_rounds:
            with self._db.write() as sql:
                for thread_id in left:
                    self._store.threads.drop(thread_id)
                sql.execute(jobs.delete().where(rounds))

    def _drop_repositories(self, before: float) -> None:
        """Each is a whole copy of a workspace. A patch that was never delivered stays."""
        begun = (repository.parent.name for repository in self._store.builds.glob("*/git"))
        for batch in batch_iterate(_BATCH, begun):
            for run_id in self._db.scalars(select(runs.c.id).where(runs.c.id.in_(batch), runs.c.ended_at < before)):
                folder = self._store.builds / run_id
                shutil.rmtree(folder / "git" if (folder / "result.patch").exists() else folder, ignore_errors=True)

    def forget(self, *, trace_id: str | None, user_id: str | None, app: str | None, actor: str) -> int:
        """Delete a trace or a user's data, and all that rests only on it. Returns how many traces went."""
        with self._db.write() as sql:
            scopes = [] if user_id is None else list(self._scopes_of(sql, user_id, app))
            ids = set(sql.scalars(select(traces.c.id).where((traces.c.id == trace_id) | traces.c.scope.in_(scopes))))
            theirs = (evidence.c.trace_id == trace_id) | evidence.c.scope.in_(scopes)
            for batch in batch_iterate(_BATCH, ids | set(sql.scalars(select(evidence.c.trace_id).where(theirs)))):
                self._delete_traces(sql, batch)
            self._delete_runs(sql, runs.c.scope.in_(scopes))
            sql.execute(jobs.delete().where(jobs.c.id.in_(select(tasks.c.id).where(tasks.c.scope.in_(scopes)))))
            sql.execute(tasks.delete().where(tasks.c.scope.in_(scopes)))
            sql.execute(evidence.delete().where(theirs))
            sql.execute(uses.delete().where((uses.c.trace_id == trace_id) | uses.c.scope.in_(scopes)))
            self._erase_lessons(sql, lessons.c.id.not_in(select(evidence.c.lesson_id)))
            for head in self._read.heads(skills.c.scope.in_(scopes)):
                self._delete_revisions(sql, head, self._read.history(Scope.from_key(head.scope), head.name))
            sql.execute(blobs.delete().where(blobs.c.digest.not_in(select(files.c.digest))))
            sql.execute(skills.delete().where(skills.c.id.not_in(select(revisions.c.skill_id))))
            sql.execute(library.update().values(epoch=library.c.epoch + 1))
            self._store.audit.append("forget", actor=actor, reason=f"{len(ids)} traces, and what rested on them")
            return len(ids)

    @staticmethod
    def _scopes_of(sql: Connection, user_id: str, app: str | None) -> Iterator[str]:
        for table in (traces, evidence, uses, skills, runs, tasks):
            for key in sql.scalars(select(table.c.scope).distinct()).all():
                scope = Scope.from_key(key)
                if scope.user_id == user_id and app in (None, scope.app):
                    yield key

    def _delete_traces(self, sql: Connection, ids: Collection[str]) -> None:
        self._delete_threads(sql, ids)
        sql.execute(jobs.delete().where(jobs.c.subject_id.in_(ids)))
        sql.execute(spend.update().where(spend.c.subject_id.in_(ids)).values(subject_id="", reply=None))
        sql.execute(traces.delete().where(traces.c.id.in_(ids)))

    def _delete_threads(self, sql: Connection, subject_ids: Collection[str]) -> None:
        for thread_id in self._store.threads.holding(subject_ids):
            self._store.threads.drop(thread_id)
            self._delete_runs(sql, (runs.c.thread_id == thread_id) & (runs.c.kind != "build"))

    def _delete_runs(self, sql: Connection, which: ColumnElement[bool]) -> None:
        for run_id, thread_id in sql.execute(select(runs.c.id, runs.c.thread_id).where(which)).all():
            self._store.threads.drop(thread_id)
            shutil.rmtree(self._store.builds / run_id, ignore_errors=True)
            sql.execute(spend.update().where(spend.c.subject_id == run_id).values(subject_id="", reply=None))
            sql.execute(runs.delete().where(runs.c.id == run_id))

    def _erase_lessons(self, sql: Connection, gone: ColumnElement[bool]) -> None:
        tried = (
            select(revisions.c.skill_id, lessons.c.text, attempts.c.revision_id)
            .join_from(lessons, attempts)
            .join(revisions, revisions.c.id == attempts.c.revision_id)
        )
        rows = sql.execute(tried.where(gone)).all()
        sql.execute(lessons.delete().where(gone))
        for head in self._read.heads(skills.c.id.in_({row.skill_id for row in rows})):
            kept = sql.execute(tried.where(revisions.c.skill_id == head.id)).all()
            texts = {row.text for row in rows if row.skill_id == head.id} - {row.text for row in kept}
            history = self._read.history(Scope.from_key(head.scope), head.name)
            if not kept and all(revision.source in ("learn", "evolve", "curate") for revision in history):
                self._delete_revisions(sql, head, history)
                continue
            unsupported = {row.revision_id for row in rows} - {row.revision_id for row in kept}
            self._delete_revisions(sql, head, [r for r in history if r.id in unsupported and r.number is None])
            for revision in self._read.history(Scope.from_key(head.scope), head.name):
                self._erase_rules(sql, revision, texts)

    def _erase_rules(self, sql: Connection, revision: Revision, texts: set[str]) -> None:
        skill: Skill = self._read.whole(revision)
        for text in texts:
            with suppress(ConflictError):
                skill = skill.edited([Edit(op="remove_rule", target=text)])
            if text in skill.body:  # it was the text of a section
                skill = Skill(skill.name, skill.description, skill.text.replace(text, ""), skill.files)
        edits = [edit.model_dump() for edit in revision.edits if texts.isdisjoint((edit.text, edit.target))]
        values = {"text": skill.text, "digest": skill.digest, "edits": edits}
        sql.execute(revisions.update().where(revisions.c.id == revision.id), values)
        if skill.text != revision.text:
            self._delete_threads(sql, [revision.id])

    def _delete_revisions(self, sql: Connection, head: Head, doomed: list[Revision]) -> None:
        scope, ids = Scope.from_key(head.scope), [revision.id for revision in doomed]
        if not head.scope:
            self._store.folder.remove(head.name)
        self._delete_threads(sql, ids)
        self._store.audit.erase_details(ids)
        sql.execute(attempts.delete().where(attempts.c.revision_id.in_(ids)))
        sql.execute(revisions.delete().where(revisions.c.id.in_(ids)))
        if head.last_id in ids:
            self._store.lifecycle.annotate(scope, head.name, active_id=None, last_id=None, description="", pinned=False)
        self._store.lifecycle.mark(scope, head.name)
        self._store.audit.append("erase", actor="forget", skill_id=head.id)
