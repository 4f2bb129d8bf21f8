"""The graphs' checkpoints, in whichever database the library has."""

import asyncio
import builtins
from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from skillgrove.store.database import Database, fence


class Checkpoints(BaseCheckpointSaver[str]):
    """LangGraph's own checkpointer does the work. This adds the lease's fence, `ainvoke`, and our errors."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._db = database

    def _call(self, method: str, *args: Any, **kwargs: Any) -> Any:
        return self._db.with_saver(lambda saver: getattr(saver, method)(*args, **kwargs))

    def _write(self, method: str, *args: Any, **kwargs: Any) -> Any:
        if check := fence.get():
            with self._db.read() as sql:
                check(sql)
        return self._call(method, *args, **kwargs)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        found: CheckpointTuple | None = self._call("get_tuple", _as_text(config))
        return found

    def list(self, config: RunnableConfig | None, **filters: Any) -> Iterator[CheckpointTuple]:
        return iter(self._db.with_saver(lambda saver: [*saver.list(config and _as_text(config), **filters)]))

    def put(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> RunnableConfig:
        saved: RunnableConfig = self._write("put", _as_text(config), *args, **kwargs)
        return saved

    def put_writes(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> None:
        self._write("put_writes", _as_text(config), *args, **kwargs)

    def delete_thread(self, thread_id: str) -> None:
        self._call("delete_thread", thread_id)

    def get_next_version(self, current: str | None, channel: None) -> str:
        return str(self._call("get_next_version", current, channel))

    def thread_ids(self) -> builtins.list[str]:
        query = "SELECT DISTINCT thread_id FROM checkpoints"
        rows = self._db.with_saver(lambda saver: saver.conn.execute(query).fetchall())
        return [row["thread_id"] if isinstance(row, dict) else row[0] for row in rows]

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, config)

    async def alist(self, config: RunnableConfig | None, **filters: Any) -> AsyncIterator[CheckpointTuple]:
        for found in await asyncio.to_thread(lambda: self.list(config, **filters)):
            yield found

    async def aput(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await asyncio.to_thread(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await asyncio.to_thread(self.put_writes, *args, **kwargs)

    async def adelete_thread(self, thread_id: str) -> None:
        await asyncio.to_thread(self.delete_thread, thread_id)


def _as_text(config: RunnableConfig) -> RunnableConfig:
    """SQLite takes a number or a UUID for a thread's id, and Postgres does not."""
    place = config["configurable"]
    return {**config, "configurable": {**place, "thread_id": str(place["thread_id"])}}
