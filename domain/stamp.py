"""What a turn was served, as a few ids on its first answer.

The ids travel with the messages, so they need no checkpointer and no graph step, and they
vanish with a turn that is trimmed or summarised away.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from langchain_core.messages import AIMessage, BaseMessage

_KEY = "skillgrove"


class Stamp(NamedTuple):
    trace_id: str
    shown: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    named: tuple[str, ...] = ()

    def put_on(self, message: BaseMessage) -> None:
        text = ";".join([self.trace_id, *map(",".join, (self.shown, self.listed, self.named))])
        message.response_metadata = {**message.response_metadata, _KEY: text}

    @staticmethod
    def on(message: BaseMessage) -> "Stamp | None":
        text = message.response_metadata.get(_KEY) if isinstance(message, AIMessage) else None
        if not isinstance(text, str) or text.count(";") != 3:
            return None
        trace_id, *groups = text.split(";")
        return Stamp(trace_id, *(tuple(filter(None, group.split(","))) for group in groups))

    @staticmethod
    def find(turn: Iterable[BaseMessage]) -> "Stamp | None":
        return next(filter(None, map(Stamp.on, turn)), None)

    @staticmethod
    def all_shown(messages: Iterable[BaseMessage]) -> list[str]:
        """The revisions that were put into the thread's prompt, or that the agent loaded."""
        groups = (stamp.shown if (stamp := Stamp.on(message)) else loaded(message) for message in messages)
        return list(dict.fromkeys(chain.from_iterable(groups)))


def loaded(message: BaseMessage) -> tuple[str, ...]:
    """The revisions whose text a `skill_load` result holds."""
    artifact = getattr(message, "artifact", None)
    return tuple(artifact.get(_KEY, ())) if isinstance(artifact, dict) else ()


def load_artifact(revision_ids: Iterable[str]) -> dict[str, list[str]]:
    return {_KEY: list(revision_ids)}
