"""What a turn was served, as a few ids on its first answer.

The ids travel with the messages, so they need no checkpointer and no graph step, and they
vanish with a turn that is trimmed or summarised away.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

_KEY, _ARMS = "skillgrove", "skillgrove_arms"


class Stamp(NamedTuple):
    trace_id: str
    shown: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    named: tuple[str, ...] = ()
    arms: tuple[str, ...] = ()  # the trials that the thread entered at this turn

    def put_on(self, message: BaseMessage) -> None:
        text = ";".join([self.trace_id, *map(",".join, self[1:])])
        message.response_metadata = {**message.response_metadata, _KEY: text}

    @staticmethod
    def on(message: BaseMessage) -> "Stamp | None":
        text = message.response_metadata.get(_KEY) if isinstance(message, AIMessage) else None
        return _read(text) if isinstance(text, str) and text.count(";") == 4 else None

    @staticmethod
    def find(turn: Iterable[BaseMessage]) -> "Stamp | None":
        return next(filter(None, map(Stamp.on, turn)), None)

    @staticmethod
    def all_shown(messages: Iterable[BaseMessage]) -> list[str]:
        """The revisions that were put into the thread's prompt, or that the agent loaded."""
        groups = (stamp.shown if (stamp := Stamp.on(message)) else loaded(message) for message in messages)
        return list(dict.fromkeys(chain.from_iterable(groups)))

    @staticmethod
    def all_arms(messages: Iterable[BaseMessage]) -> dict[str, str]:
        """The thread's places in trials, each with the id of the run in which it was drawn."""
        found: dict[str, str] = {}
        run = ""
        for message in messages:
            run = stamp.trace_id if (stamp := Stamp.on(message)) else run
            for arm in stamp.arms if stamp else drawn(message):
                found.setdefault(arm, run)
        return found

    @staticmethod
    def places(messages: Iterable[BaseMessage]) -> list[str]:
        """The same, as a trace keeps it."""
        return [f"{arm}@{run}" for arm, run in Stamp.all_arms(messages).items()]


@lru_cache(4_096)  # each request reads every stamp of its thread
def _read(text: str) -> Stamp:
    trace_id, *groups = text.split(";")
    return Stamp(trace_id, *(tuple(filter(None, group.split(","))) for group in groups))


def loaded(message: BaseMessage) -> tuple[str, ...]:
    """The revisions whose text a `skill_load` result holds."""
    return _from_artifact(message, _KEY)


def drawn(message: BaseMessage) -> tuple[str, ...]:
    """The trials that the thread entered by a `skill_load`."""
    return _from_artifact(message, _ARMS)


def _from_artifact(message: BaseMessage, key: str) -> tuple[str, ...]:
    artifact = message.artifact if isinstance(message, ToolMessage) else None
    return tuple(artifact.get(key, ())) if isinstance(artifact, dict) else ()


def load_artifact(revision_ids: Iterable[str], arms: Sequence[str] = ()) -> dict[str, list[str]]:
    return {_KEY: list(revision_ids)} | ({_ARMS: list(arms)} if arms else {})
