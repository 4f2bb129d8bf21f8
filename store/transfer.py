"""Copy a whole library from one database into another, while it is in use."""

import shutil
import time
import uuid
from collections import Counter
from itertools import groupby

from sqlalchemy import Connection, Table, select, tuple_

from skillgrove.domain.errors import ConflictError
from skillgrove.store.checkpoints import Checkpoints
from skillgrove.store.store import Store
from skillgrove.store.tables import blobs, jobs, library, metadata

_BATCH = 200


def copy_library(source: Store, target: Store, *, builds: bool) -> Counter[str]:
    """Returns the rows by table. The target's tables are written in one transaction.

    Checkpoints are read first. A run that moves on meanwhile then repeats a step in the copy, which is harmless.
    Read last, they could have it skip one.
    """
    with target.database.read() as sql:
        _refuse_unless_empty(target, sql)
    copied = Counter(checkpoints=_copy_checkpoints(source.checkpoints, target.checkpoints))
    with source.database.snapshot() as old, target.database.write() as new:
        _refuse_unless_empty(target, new)
        new.execute(library.delete())
        for table in metadata.sorted_tables:
            copied[table.name] = _copy_table(table, old, new)
        new.execute(library.update().values(id=uuid.uuid4().hex))
        new.execute(jobs.update().values(hand_at=0))
        new.execute(
            jobs.update().where(jobs.c.status == "running").values(status="queued", lease=None, due_at=time.time())
        )
        kept = {f"job-{job_id}" for job_id in new.scalars(select(jobs.c.id).where(~target.jobs.SPENT))}
    for thread_id in target.checkpoints.thread_ids():
        if thread_id.startswith("job-") and thread_id not in kept:
            target.threads.drop(thread_id)
    if builds and source.builds.is_dir():
        shutil.copytree(source.builds, target.builds, symlinks=True, ignore=_scratch, dirs_exist_ok=True)
    return +copied


def _refuse_unless_empty(target: Store, sql: Connection) -> None:
    if any(sql.execute(select(table).limit(1)).first() for table in metadata.sorted_tables if table is not library):
        raise ConflictError(f"{target.database.name} holds a library already. Copy into an empty one.")


def _copy_table(table: Table, old: Connection, new: Connection) -> int:
    """By pages of its key, so that memory does not grow with the library."""
    key, count = list(table.primary_key), 0
    page = select(table).order_by(*key).limit(5 if table is blobs else _BATCH)
    rows = old.execute(page).mappings().all()
    while rows:
        new.execute(table.insert(), [dict(row) for row in rows])
        count += len(rows)
        rows = old.execute(page.where(tuple_(*key) > tuple(rows[-1][column.name] for column in key))).mappings().all()
    return count


def _copy_checkpoints(source: Checkpoints, target: Checkpoints) -> int:
    count = 0
    for thread_id in source.thread_ids():
        for saved in source.list({"configurable": {"thread_id": thread_id}}):
            place = {**saved.config["configurable"], "checkpoint_id": None}
            parent = saved.parent_config or {"configurable": place}
            target.put(parent, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
            for task_id, writes in groupby(sorted(saved.pending_writes or (), key=lambda w: w[0]), lambda w: w[0]):
                target.put_writes(saved.config, [(channel, value) for _, channel, value in writes], task_id)
            count += 1
    return count


def _scratch(folder: str, names: list[str]) -> list[str]:
    """A build's working folder is made again from its repository."""
    return [name for name in names if name.endswith(".lock") or ("git" in names and name.startswith("work"))]
