"""Which checkpoint threads hold which traces and revisions, so that they can be resumed and forgotten."""

from collections.abc import Callable, Collection, Iterable

from langchain_core.utils.iter import batch_iterate
from sqlalchemy import select

from skillgrove.store.database import Database, upsert
from skillgrove.store.tables import threads, traces

_BATCH = 500
_NOTE = upsert(threads).on_conflict_do_nothing()


class Threads:
    def __init__(self, database: Database, drop_checkpoints: Callable[[str], None]) -> None:
        self._db, self._drop_checkpoints = database, drop_checkpoints

    def note(self, thread_id: str, subject_id: str) -> None:
        self._db.execute(_NOTE, {"id": thread_id, "subject_id": subject_id})

    def note_traces(self, thread_id: str, trace_ids: Iterable[str]) -> None:
        """Those that are not stored are passed over."""
        with self._db.write() as sql:
            for batch in batch_iterate(_BATCH, trace_ids):
                if stored := self._db.scalars(select(traces.c.id).where(traces.c.id.in_(batch))):
                    sql.execute(_NOTE, [{"id": thread_id, "subject_id": trace_id} for trace_id in stored])

    def holding(self, subject_ids: Collection[str]) -> set[str]:
        return set(self._db.scalars(select(threads.c.id).where(threads.c.subject_id.in_(subject_ids))))

    def drop(self, thread_id: str) -> None:
        """The checkpoints go first, so that a crash leaves the note by which they are found again."""
        self._drop_checkpoints(thread_id)
        self._db.execute(threads.delete().where(threads.c.id == thread_id))
