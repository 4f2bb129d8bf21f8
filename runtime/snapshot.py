"""The library as requests read it: look-ups that hold for as long as its version does."""

from collections.abc import Sequence
from functools import lru_cache

from skillgrove.adapters.pin import Pin
from skillgrove.domain import notes
from skillgrove.domain.recipes.recipe import Recipe
from skillgrove.domain.recipes.wording import with_offer
from skillgrove.domain.scope import Scope
from skillgrove.store.store import Store
from skillgrove.store.stored import StoredSkill

TINY_LIBRARY = 8
_CACHED = 2_048


class Snapshot:
    def __init__(self, store: Store, version: tuple[str, int]) -> None:
        self.store, self.version = store, version
        read = store.revisions
        self._revisions: dict[str, StoredSkill | None] = {}
        self.named = lru_cache(_CACHED)(self._named)
        self.tiny = lru_cache(_CACHED)(lambda scope: read.few(scope, TINY_LIBRARY))
        self.text = lru_cache(_CACHED // 4)(self._text)
        self.recipe = lru_cache(_CACHED)(self._recipe)
        self.trial = lru_cache(_CACHED)(store.trials.running)
        self.loadable = lru_cache(_CACHED)(self._loadable)

    def _named(self, scope: Scope, name: str) -> list[StoredSkill]:
        layers = self.store.revisions.named(scope, [name])
        self._revisions.update((skill.revision_id, skill) for skill in layers)
        return layers

    def revision(self, revision_id: str) -> StoredSkill | None:
        if len(known := self._revisions) > _CACHED * 8:
            known = self._revisions = {}
        if revision_id not in known:
            known[revision_id] = self.store.revisions.servable(revision_id)
        return known[revision_id]

    def _text(self, revision_id: str, update: bool, runnable: bool) -> str:
        if not (skill := self.whole(revision_id)):
            return ""
        recipe = self.recipe(revision_id) if runnable else None
        return notes.shown(skill, skill.paths, update=update, body=with_offer(skill, recipe) if recipe else None)

    def _recipe(self, revision_id: str) -> Recipe | None:
        return Recipe.usable(skill) if (skill := self.whole(revision_id)) else None

    def whole(self, revision_id: str) -> StoredSkill | None:
        return self.store.revisions.servable(revision_id)  # not the cached one, which would keep the whole text

    def _loadable(self, scope: Scope, always: tuple[str, ...]) -> bool:
        """Offered a tool with nothing to give, a small model calls it in place of its own."""
        tiny = self.tiny(scope) if always else None
        return not tiny or any(skill.name not in always or not notes.is_whole(skill, skill.paths) for skill in tiny)

    def visible(self, ids: Sequence[str], scope: Scope) -> list[StoredSkill]:
        """The ids come from the caller's messages, so none is trusted to be the caller's own."""
        found = filter(None, map(self.revision, ids))
        return [skill for skill in found if not skill.scope_key or skill.scope_key in scope.visible]


class Pinned(Snapshot):
    """The library with one skill's text replaced, added or left out."""

    def __init__(self, library: Snapshot, pin: Pin) -> None:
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

    def whole(self, revision_id: str) -> StoredSkill | None:
        return self.revision(revision_id)
