"""Put skills into a model's request, so that each request of a thread is a prefix of the next."""

import uuid
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage, ToolCall

from skillgrove.adapters.pin import Pin
from skillgrove.adapters.run_context import RunContext
from skillgrove.domain import notes
from skillgrove.domain.errors import StoreError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.matching import HITS_NEEDED, QUERY, choose
from skillgrove.domain.recipes.recipe import Recipe
from skillgrove.domain.recipes.thread import folded, next_wave
from skillgrove.domain.recipes.wording import offer
from skillgrove.domain.scope import Scope
from skillgrove.domain.speech import is_correction
from skillgrove.domain.stamp import Stamp, loaded
from skillgrove.domain.trace import turn_starts
from skillgrove.domain.warnings import warn_once
from skillgrove.draws import Draws
from skillgrove.nodes.services import Services
from skillgrove.snapshot import Pinned, Snapshot
from skillgrove.store.stored import StoredSkill

_REPEATED_BYTES = 3_000
_WITHDRAWN = "This skill has been withdrawn."


class Prepared(NamedTuple):
    messages: list[AnyMessage]
    stamp: Stamp
    first_call: bool  # of its turn, so that the answer must carry the stamp
    loadable: bool  # whether the library holds anything that is not in every prompt
    runnable: bool  # whether the thread has been offered a recipe
    wave: list[ToolCall]  # a recipe's next calls, which need no model


class Server:
    """`recorded`: whether the runs that it serves are recorded, and so can take part in trials.

    `awake` is told of each request, since a forked process has to start its own background work.
    """

    def __init__(
        self,
        services: Services,
        always: Sequence[str] = (),
        *,
        recorded: bool = False,
        awake: Callable[[], None] = lambda: None,
    ) -> None:
        self._awake = awake
        self._services, self.always, self.recorded = services, tuple(always), recorded
        self._snapshot: Snapshot | None = None

    def redact(self, text: str) -> str:
        return self._services.redact.text(text)

    def library(self, pin: Pin | None) -> Snapshot:
        """While the store is down, what was last read of it is served."""
        self._awake()
        store, snapshot = self._services.store, self._snapshot
        try:
            version = store.revisions.version()
        except StoreError as error:
            if pin or not snapshot:
                raise
            warn_once(f"Skills are served from memory. {error}", error)
            return snapshot
        if snapshot is None or snapshot.version != version or snapshot.store is not store:
            snapshot = self._snapshot = Snapshot(store, version)
        return Pinned(snapshot, pin) if pin else snapshot

    def prepare(
        self, messages: Sequence[AnyMessage], run: RunContext, read_only: frozenset[str], pin: Pin | None
    ) -> Prepared:
        """Each turn gets again what it got before, less what has been withdrawn. A new turn gets one search."""
        library, always = self.library(pin), list(self.always)
        thread = _Thread(library, run.scope, read_only)
        if pin:
            always = [*dict.fromkeys([*always, pin.name])] if pin.skill else [n for n in always if n != pin.name]
        opening = next((i for i, m in enumerate(messages) if not isinstance(m, SystemMessage)), len(messages))
        starts = turn_starts(messages) or [opening]
        out = list(messages[: starts[0]])
        for start, end in pairwise(starts):
            out += thread.replay(messages[start:end], Stamp.find(messages[start:end]))
        turn = messages[starts[-1] :]
        if not (stamp := (earlier := Stamp.find(turn))):
            trace_id = derive_id(run.task_id or uuid.uuid4())
            stamp = thread.search(
                turn, always, trace_id, Draws(messages, run, trace_id, recorded=self.recorded and not pin)
            )
            if not pin:
                self._services.used.update(stamp.shown)
        out += thread.replay(turn, stamp, always)
        wave = next_wave(turn, thread.recipe) if read_only else []
        return Prepared(out, stamp, earlier is None, library.loadable(run.scope, self.always), thread.offered, wave)


class _Thread:
    """What a thread's prompt holds so far, as its turns are replayed."""

    def __init__(self, library: Snapshot, scope: Scope, read_only: frozenset[str]) -> None:
        self._library, self._scope, self._read_only = library, scope, read_only
        self._shown: dict[tuple[str, str], str] = {}  # by name and scope, the latest revision
        self._listed: set[str] = set()
        self._named: set[str] = set()
        self.offered = False

    def recipe(self, revision_id: str) -> Recipe | None:
        """The revision's recipe, if this agent has all of its tools, and each is read-only."""
        recipe = self._library.recipe(revision_id) if self._read_only else None
        allowed = recipe and recipe.tools <= self._read_only and self._library.visible([revision_id], self._scope)
        return recipe if allowed else None

    def replay(self, turn: Sequence[AnyMessage], stamp: Stamp | None, always: Sequence[str] = ()) -> list[AnyMessage]:
        is_plain = not (always or any(message.type == "tool" for message in turn))
        if is_plain and not (stamp and (stamp.shown or stamp.listed or stamp.named)):  # as most of a long thread is
            return list(turn)
        library, parts = self._library, []
        shown = library.visible(stamp.shown, self._scope) if stamp else []
        # Trimming can take away the turn that brought an `always` skill.
        present = {skill.name for skill in shown} | {name for name, _ in self._shown} if always else set()
        for skill in [*self._active(name for name in always if name not in present), *shown]:
            update = not self._has(skill) and (skill.name, skill.scope_key) in self._shown
            parts.append(library.text(skill.revision_id, update, bool(self._take(skill))))
        if stamp and stamp.listed:
            self._listed.update(stamp.listed)
            parts.append(notes.listing(library.visible(stamp.listed, self._scope)))
        if stamp and stamp.named:
            self._named.update(stamp.named)
            parts.append(notes.mention(library.visible(stamp.named, self._scope)))
        return _with_note("\n".join(filter(None, parts)), folded([*map(self._as_it_stands, turn)]))

    def _take(self, skill: StoredSkill) -> Recipe | None:
        """The thread has this revision from now on. Returns the recipe that it is offered with it."""
        self._shown[skill.name, skill.scope_key] = skill.revision_id
        self.offered |= (recipe := self.recipe(skill.revision_id)) is not None
        return recipe

    def _as_it_stands(self, message: AnyMessage) -> AnyMessage:
        """What `skill_load` gave is masked once it is withdrawn, and followed by the offer of its recipe."""
        if not (ids := loaded(message)):
            return message
        if len(still := self._library.visible(ids, self._scope)) < len(ids):
            return message.model_copy(update={"content": _WITHDRAWN})
        offers = [offer(skill.name, recipe) for skill in still if (recipe := self._take(skill))]
        return message.model_copy(update={"content": "\n".join([message.text, *offers])}) if offers else message

    def search(self, turn: Sequence[AnyMessage], always: Sequence[str], trace_id: str, draws: Draws) -> Stamp:
        """What is new for this turn: its matches, and the current text of skills that the thread has seen."""
        said = (m.response_metadata.get(QUERY) or m.text for m in turn if isinstance(m, HumanMessage))
        library, request = self._library, " ".join(map(str, said))
        for name in always:
            if not library.named(self._scope, name):
                warn_once(f"The skill {name} is to be in every prompt, but no active skill has that name.")
        tiny = library.tiny(self._scope)
        if tiny == []:
            return Stamp(trace_id)
        hits = library.store.index.search(request, self._scope, HITS_NEEDED, library.version, wait=False, meaning=True)
        matched, near = choose(hits)
        names = dict.fromkeys([*always, *matched, *(name for name, _ in self._shown)])
        current = draws.resolve(library, self._active(names), always)
        again = self._reminder(current) if self._shown and is_correction(request) else []
        shown = [skill.revision_id for skill in current if not self._has(skill) or skill.revision_id in again]
        listed = self._unlisted(tiny if tiny and not matched else self._active(near), names, draws)
        named = [i for i in self._unlisted(tiny or [], names, draws) if i not in listed and i not in self._named]
        return Stamp(trace_id, tuple(shown), tuple(listed), tuple(named), tuple(draws.new))

    def _has(self, skill: StoredSkill) -> bool:
        return self._shown.get((skill.name, skill.scope_key)) == skill.revision_id

    def _reminder(self, skills: Sequence[StoredSkill]) -> list[str]:
        """An agent that is being corrected has often lost sight of its skills, so short ones are shown again."""
        ids = [skill.revision_id for skill in skills if self._has(skill)]
        sizes = accumulate(len(self._library.text(revision_id, False, False).encode()) for revision_id in ids)
        return [revision_id for revision_id, size in zip(ids, sizes, strict=True) if size <= _REPEATED_BYTES]

    def _unlisted(self, skills: Iterable[StoredSkill], shown: Container[str], draws: Draws) -> list[str]:
        others = (skill for skill in skills if skill.name not in shown and not draws.withholds(self._library, skill))
        by_name = {skill.name: skill.revision_id for skill in others}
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
