"""Put skills into a model's request, so that each request of a thread is a prefix of the next."""

import uuid
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage

from skillgrove.adapters.pin import Pin
from skillgrove.adapters.run_context import RunContext
from skillgrove.domain import notes
from skillgrove.domain.ids import derive_id
from skillgrove.domain.matching import HITS_NEEDED, QUERY, choose
from skillgrove.domain.scope import Scope
from skillgrove.domain.speech import is_correction
from skillgrove.domain.stamp import Stamp, loaded
from skillgrove.domain.trace import turn_starts
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.services import Services
from skillgrove.store.revisions import StoredSkill
from skillgrove.store.store import Store

TINY_LIBRARY = 8
_REPEATED_BYTES = 3_000
_CACHED = 2_048
_WITHDRAWN = "This skill has been withdrawn."


class Prepared(NamedTuple):
    messages: list[AnyMessage]
    stamp: Stamp
    first_call: bool  # of its turn, so that the answer must carry the stamp
    loadable: bool  # whether the library holds anything that is not in every prompt


class _Snapshot:
    """Look-ups that hold for as long as the library's version does."""

    def __init__(self, store: Store, version: tuple[str, int]) -> None:
        self.store, self.version = store, version
        read = store.revisions
        self._revisions: dict[str, StoredSkill | None] = {}
        self.named = lru_cache(_CACHED)(self._named)
        self.tiny = lru_cache(_CACHED)(lambda scope: read.few(scope, TINY_LIBRARY))
        self.text = lru_cache(_CACHED // 4)(self._text)

    def _named(self, scope: Scope, name: str) -> list[StoredSkill]:
        layers = self.store.revisions.named(scope, [name])
        self._revisions.update((skill.revision_id, skill) for skill in layers)
        return layers

    def _revision(self, revision_id: str) -> StoredSkill | None:
        if len(known := self._revisions) > _CACHED * 8:
            known = self._revisions = {}
        if revision_id not in known:
            known[revision_id] = self.store.revisions.servable(revision_id)
        return known[revision_id]

    def _text(self, revision_id: str, update: bool) -> str:
        skill = self._whole(revision_id)
        return notes.shown(skill, skill.paths, update=update) if skill else ""

    def _whole(self, revision_id: str) -> StoredSkill | None:
        return self.store.revisions.servable(revision_id)  # not the cached one, which would keep the whole text

    def loadable(self, scope: Scope, always: Sequence[str]) -> bool:
        """Offered a tool with nothing to give, a small model calls it in place of its own."""
        tiny = self.tiny(scope) if always else None
        return not tiny or any(skill.name not in always or not notes.is_whole(skill, skill.paths) for skill in tiny)

    def visible(self, ids: Sequence[str], scope: Scope) -> list[StoredSkill]:
        """The ids come from the caller's messages, so none is trusted to be the caller's own."""
        found = filter(None, map(self._revision, ids))
        return [skill for skill in found if not skill.scope_key or skill.scope_key in scope.visible]


class _Pinned(_Snapshot):
    """The library with one skill's text replaced, added or left out."""

    def __init__(self, library: _Snapshot, pin: Pin) -> None:
        super().__init__(library.store, library.version)
        self._own, self._name = library.store.revisions.stand_in(pin.skill), pin.name
        self._revisions.update((skill.revision_id, skill) for skill in self._own)
        few = library.tiny
        self.tiny = lru_cache(1)(lambda scope: None if few(scope) is None else self._swapped(few(scope) or []))

    def _swapped(self, skills: list[StoredSkill]) -> list[StoredSkill]:
        return sorted([*(skill for skill in skills if skill.name != self._name), *self._own], key=lambda s: s.name)

    def _named(self, scope: Scope, name: str) -> list[StoredSkill]:
        layers = super()._named(scope, name)
        return [*(s for s in layers if s.scope_key != scope.key), *self._own] if name == self._name else layers

    def _whole(self, revision_id: str) -> StoredSkill | None:
        return self._revision(revision_id)


class Server:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._snapshot: _Snapshot | None = None

    def _library(self) -> _Snapshot:
        store = self._services.store
        version, snapshot = store.revisions.version(), self._snapshot
        if snapshot is None or snapshot.version != version:
            snapshot = self._snapshot = _Snapshot(store, version)
        return snapshot

    def prepare(
        self, messages: Sequence[AnyMessage], run: RunContext, always: Sequence[str], pin: Pin | None
    ) -> Prepared:
        """Each turn gets again what it got before, less what has been withdrawn. A new turn gets one search."""
        library = _Pinned(self._library(), pin) if pin else self._library()
        thread, loadable = _Thread(library, run.scope), library.loadable(run.scope, always)
        if pin:
            always = [*dict.fromkeys([*always, pin.name])] if pin.skill else [n for n in always if n != pin.name]
        opening = next((i for i, m in enumerate(messages) if not isinstance(m, SystemMessage)), len(messages))
        starts = turn_starts(messages) or [opening]
        out = list(messages[: starts[0]])
        for start, end in pairwise(starts):
            out += thread.replay(messages[start:end], Stamp.find(messages[start:end]))
        turn = messages[starts[-1] :]
        earlier = Stamp.find(turn)
        stamp = earlier or thread.search(turn, always, derive_id(run.task_id or uuid.uuid4()))
        return Prepared(out + thread.replay(turn, stamp, always), stamp, earlier is None, loadable)


class _Thread:
    """What a thread's prompt holds so far, as its turns are replayed."""

    def __init__(self, library: _Snapshot, scope: Scope) -> None:
        self._library, self._scope = library, scope
        self._shown: dict[tuple[str, str], str] = {}  # by name and scope, the latest revision
        self._listed: set[str] = set()
        self._named: set[str] = set()

    def replay(self, turn: Sequence[AnyMessage], stamp: Stamp | None, always: Sequence[str] = ()) -> list[AnyMessage]:
        library, parts, out = self._library, [], list(turn)
        shown = library.visible(stamp.shown, self._scope) if stamp else []
        # Trimming can take away the turn that brought an `always` skill.
        present = {skill.name for skill in shown} | {name for name, _ in self._shown} if always else set()
        for skill in [*self._active(name for name in always if name not in present), *shown]:
            parts.append(
                library.text(skill.revision_id, not self._has(skill) and (skill.name, skill.scope_key) in self._shown)
            )
            self._shown[skill.name, skill.scope_key] = skill.revision_id
        if stamp and stamp.listed:
            self._listed.update(stamp.listed)
            parts.append(notes.listing(library.visible(stamp.listed, self._scope)))
        if stamp and stamp.named:
            self._named.update(stamp.named)
            parts.append(notes.mention(library.visible(stamp.named, self._scope)))
        for position, message in enumerate(turn):
            if ids := loaded(message):
                still = library.visible(ids, self._scope)
                if len(still) < len(ids):
                    out[position] = message.model_copy(update={"content": _WITHDRAWN})
                else:
                    self._shown |= {(skill.name, skill.scope_key): skill.revision_id for skill in still}
        return _with_note("\n".join(filter(None, parts)), out)

    def search(self, turn: Sequence[AnyMessage], always: Sequence[str], trace_id: str) -> Stamp:
        """What is new for this turn: its matches, and the current text of skills that the thread has seen."""
        said = (m.response_metadata.get(QUERY) or m.text for m in turn if isinstance(m, HumanMessage))
        library, request = self._library, " ".join(map(str, said))
        for name in always:
            if not library.named(self._scope, name):
                warn_once(f"The skill {name} is to be in every prompt, but no active skill has that name.")
        tiny = library.tiny(self._scope)
        if tiny == []:
            return Stamp(trace_id)
        hits = library.store.index.search(request, self._scope, HITS_NEEDED, library.version, wait=False)
        matched, near = choose(hits)
        names = dict.fromkeys([*always, *matched, *(name for name, _ in self._shown)])
        current = self._active(names)
        again = self._reminder(current) if self._shown and is_correction(request) else []
        shown = [skill.revision_id for skill in current if not self._has(skill) or skill.revision_id in again]
        listed = self._unlisted(tiny if tiny and not matched else self._active(near), names)
        named = [i for i in self._unlisted(tiny or [], names) if i not in listed and i not in self._named]
        return Stamp(trace_id, tuple(shown), tuple(listed), tuple(named))

    def _has(self, skill: StoredSkill) -> bool:
        return self._shown.get((skill.name, skill.scope_key)) == skill.revision_id

    def _reminder(self, skills: Sequence[StoredSkill]) -> list[str]:
        """An agent that is being corrected has often lost sight of its skills, so short ones are shown again."""
        ids = [skill.revision_id for skill in skills if self._has(skill)]
        sizes = accumulate(len(self._library.text(revision_id, False).encode()) for revision_id in ids)
        return [revision_id for revision_id, size in zip(ids, sizes, strict=True) if size <= _REPEATED_BYTES]

    def _unlisted(self, skills: Iterable[StoredSkill], shown: Container[str]) -> list[str]:
        by_name = {skill.name: skill.revision_id for skill in skills if skill.name not in shown}
        return [revision_id for revision_id in by_name.values() if revision_id not in self._listed]

    def _active(self, names: Iterable[str]) -> list[StoredSkill]:
        return [skill for name in names for skill in self._library.named(self._scope, name)]


def _with_note(note: str, turn: list[AnyMessage]) -> list[AnyMessage]:
    """The note goes ahead of the user's words. After them, small models take its text for the request."""
    if not note:
        return turn
    if not (turn and isinstance(turn[0], HumanMessage)):
        return [HumanMessage(note), *turn]
    said = turn[0].content
    content = f"{note}\n\n{said}" if isinstance(said, str) else [{"type": "text", "text": note}, *said]
    return [turn[0].model_copy(update={"content": content}), *turn[1:]]
