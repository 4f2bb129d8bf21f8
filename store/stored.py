"""A skill as the library hands it out."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import BundledFile, Skill

if TYPE_CHECKING:
    from skillgrove.store.revisions import Revisions


class StoredSkill(Skill):
    """A skill in the library. Its text and files are read when they are first used."""

    view: Callable[[], str] | None = None  # its notebook display, where more is known of it than its text

    def __init__(self, store: "Revisions", name: str, description: str, scope_key: str, revision_id: str) -> None:
        self._store, self.name, self.description = store, name, description
        self.scope_key, self.revision_id = scope_key, revision_id

    @property
    def scope(self) -> Scope:
        return Scope.from_key(self.scope_key)

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        return self._store.text(self.revision_id)

    @cached_property
    def files(self) -> Mapping[str, BundledFile]:  # type: ignore[override]
        return self._store.files(self.revision_id)

    @cached_property
    def paths(self) -> list[str]:
        return self._store.paths(self.revision_id)

    def _repr_html_(self) -> str:
        return self.view() if self.view else super()._repr_html_()

    def __reduce__(self) -> tuple[type[Skill], tuple[Any, ...]]:
        return Skill, (self.name, self.description, self.text, self.files)
