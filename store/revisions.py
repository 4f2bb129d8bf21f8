"""Read skills and their revisions."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Text, bindparam, cast, false, func, literal, select

from skillgrove.domain.errors import NotFoundError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.names import alternatives
from skillgrove.domain.recipes.recipe import RECIPE_KEY
from skillgrove.domain.revision import WAITING, Revision, unified_diff
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import BundledFile, Skill
from skillgrove.store.database import Database, Statement
from skillgrove.store.stored import StoredSkill
from skillgrove.store.tables import blobs, files, library, revisions, skills

PINNED = "pinned"  # in place of a revision's id

_VERSION = Statement(select(library.c.id, library.c.epoch, library.c.version))
_JOINED = select(revisions, skills.c.name, skills.c.scope).join_from(revisions, skills)
_ACTIVE = select(skills.c.name, skills.c.description, skills.c.scope, skills.c.active_id).where(
    skills.c.active_id.is_not(None)
)
_ONE = _JOINED.where(revisions.c.id == bindparam("id"))
_HEAD = select(skills).where(skills.c.id == bindparam("id"))
_TEXT = Statement(select(revisions.c.text).where(revisions.c.id == bindparam("id")))
_PATHS = Statement(select(files.c.path).where(files.c.revision_id == bindparam("id")).order_by(files.c.path))
_NAMED = Statement(_ACTIVE.where(skills.c.scope == bindparam("scope"), skills.c.name == bindparam("name")))
_SERVABLE = Statement(
    select(skills.c.name, revisions.c.description, skills.c.scope, revisions.c.id)
    .join_from(revisions, skills)
    .where(revisions.c.id == bindparam("id"), revisions.c.number.is_not(None), revisions.c.withdrawn == false())
)


def skill_id(scope: Scope, name: str) -> str:
    return derive_id(scope.key, name)


class Head(NamedTuple):
    """A row of the skills table."""

    id: str
    scope: str
    name: str
    active_id: str | None
    last_id: str | None
    description: str
    by_person: bool
    pinned: bool
    origin: str | None
    stamp: str | None
    version: int
    changed_at: float
    used_at: float | None
    compared: bool
    flags: list[str]


class Revisions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def version(self) -> tuple[str, int]:
        """The library's id and epoch, and a number that grows whenever what is served changes."""
        library_id, epoch, number = self._db.run(_VERSION)[0]
        return f"{library_id}-{epoch}", number

    def library_id(self) -> str:
        return str(self._db.run(_VERSION)[0][0])

    def head(self, scope: Scope, name: str) -> Head | None:
        return next((Head(*row) for row in self._db.rows(_HEAD, {"id": skill_id(scope, name)})), None)

    def heads(self, *conditions: ColumnElement[bool]) -> list[Head]:
        return [Head(*row) for row in self._db.rows(select(skills).where(*conditions))]

    def changed_since(self, version: int, limit: int | None = None) -> list[Head]:
        """In the order of their changes."""
        query = select(skills).where(skills.c.version > version).order_by(skills.c.version).limit(limit)
        return [Head(*row) for row in self._db.rows(query)]

    def flagged(self) -> list[Head]:
        return self.heads(cast(skills.c.flags, Text) != "[]")

    def recipes(self, scope_key: str) -> list[Revision]:
        """All that the curator has proposed in the scope, and whatever else is active with a recipe."""
        which = (revisions.c.source == "curate") | (revisions.c.status == "active")
        written = revisions.c.text.contains(RECIPE_KEY)
        return list(self._where(skills.c.scope == scope_key, which, written, revisions.c.action != "retire"))

    def idle_since(self, time: float) -> list[Head]:
        """The active skills that have been neither served nor changed since, and that no person wrote or pinned."""
        unused = (skills.c.changed_at < time) & (func.coalesce(skills.c.used_at, 0) < time)
        return self.heads(unused, skills.c.active_id.is_not(None), ~skills.c.by_person, ~skills.c.pinned)

    def containing(self, text: str) -> list[Revision]:
        """Of the active ones."""
        return list(self._where(revisions.c.status == "active", revisions.c.text.contains(text, autoescape=True)))

    def curated(self) -> tuple[float, int]:
        """When the curator last ran, and the version up to which it has looked for twins."""
        return tuple(self._db.rows(select(library.c.curated_at, library.c.curated_version))[0])

    def from_sources(self) -> list[Head]:
        return self.heads(skills.c.origin.is_not(None), skills.c.stamp.is_not(None))

    def free_name(self, scope: Scope, name: str) -> str:
        """The name, with a suffix if a skill has it, has had it, or waits for it."""

        def taken(candidate: str) -> bool:
            head = self.head(scope, candidate)
            waiting = select(revisions.c.id).where(revisions.c.skill_id == skill_id(scope, candidate), _waits())
            return bool(head and (head.last_id or self._db.rows(waiting.limit(1))))

        return next(candidate for candidate in alternatives(name) if not taken(candidate))

    def active(self, scope: Scope | None) -> list[StoredSkill]:
        """All that the scope can see, by name. With None, every scope's."""
        query = _ACTIVE if scope is None else _ACTIVE.where(skills.c.scope.in_(scope.visible))
        found = [StoredSkill(self, *row) for row in self._db.rows(query)]
        return sorted(found, key=lambda skill: skill.name)

    def few(self, scope: Scope, most: int) -> list[StoredSkill] | None:
        """All that the scope can see, unless there are more than `most`."""
        rows = self._db.rows(_ACTIVE.where(skills.c.scope.in_(scope.visible)).limit(most + 1))
        return (
            [StoredSkill(self, *row) for row in sorted(rows, key=lambda row: row.name)] if len(rows) <= most else None
        )

    def named(self, scope: Scope, names: Sequence[str]) -> list[StoredSkill]:
        """In the order given. One name can stand in several scopes: the widest comes first."""
        keys = scope.visible
        return [
            StoredSkill(self, *row)
            for name in names
            for key in keys
            for row in self._db.run(_NAMED, scope=key, name=name)
        ]

    def servable(self, revision_id: str) -> StoredSkill | None:
        """A revision that is or was active, and has not been withdrawn."""
        return next((StoredSkill(self, *row) for row in self._db.run(_SERVABLE, id=revision_id)), None)

    def all_servable(self, revision_ids: Iterable[str]) -> list[StoredSkill]:
        """Those of the revisions that can still be served, in the order given."""
        return list(filter(None, map(self.servable, revision_ids)))

    def stand_in(self, skill: Skill | None) -> list[StoredSkill]:
        """A skill that is not stored, in the form in which stored ones are served."""
        if skill is None:
            return []
        stored = StoredSkill(self, skill.name, skill.description, "", PINNED)
        stored.text, stored.files, stored.paths = skill.text, skill.files, sorted(skill.files)
        return [stored]

    def active_digests(self) -> dict[str, str]:
        """By skill."""
        return dict(
            self._db.rows(select(revisions.c.skill_id, revisions.c.digest).where(revisions.c.status == "active"))
        )

    def count_active(self) -> int:
        return self._db.scalar(select(func.count(skills.c.active_id))) or 0

    def text(self, revision_id: str) -> str:
        if not (rows := self._db.run(_TEXT, id=revision_id)):
            raise NotFoundError(f"The revision {revision_id} has been erased. Get the skill again.")
        return str(rows[0][0])

    def paths(self, revision_id: str) -> list[str]:
        return [path for (path,) in self._db.run(_PATHS, id=revision_id)]

    def files(self, revision_id: str, path: str | None = None) -> dict[str, BundledFile]:
        query = select(files.c.path, blobs.c.data, files.c.executable).join_from(files, blobs)
        query = query.where(files.c.revision_id == revision_id, *([] if path is None else [files.c.path == path]))
        return {name: BundledFile(data, executable) for name, data, executable in self._db.rows(query)}

    def whole(self, revision: Revision) -> Skill:
        """The revision with its bundled files."""
        return Skill(revision.name, revision.description, revision.text, self.files(revision.id))

    def changes(self, new: Revision, old: Revision | None = None) -> str:
        """A unified diff, by default from the revision's parent. Bundled files that differ are named."""
        old = old or self.find(new.parent_id)
        text = unified_diff(
            old.text if old else "",
            "" if new.action == "retire" else new.text,
            old.label if old else "nothing",
            new.label,
        )
        before, after = self.files(old.id) if old else {}, self.files(new.id)
        for path in sorted(before.keys() | after.keys()):
            if before.get(path) != after.get(path):
                was, now = (found[path].data if path in found else b"" for found in (before, after))
                binary = b"\0" in was + now
                lines = unified_diff(was.decode(errors="replace"), now.decode(errors="replace"), path, path)
                text += f"\n{f'+++ {path} differs' if binary or not lines else lines}"
        return text.lstrip("\n")

    def _where(self, *conditions: ColumnElement[bool]) -> Iterator[Revision]:
        return map(_revision, self._db.rows(_JOINED.where(*conditions).order_by(revisions.c.created_at)))

    def find(self, revision_id: str | None) -> Revision | None:
        return next(map(_revision, self._db.rows(_ONE, {"id": revision_id})), None) if revision_id else None

    def get(self, id_or_prefix: str) -> Revision:
        """By its id, or by four or more characters that only its id starts with."""
        prefix = id_or_prefix.strip().lower()
        found = list(self._where(revisions.c.id.between(prefix, f"{prefix}g"))) if len(prefix) >= 4 else []
        if len(found) != 1:
            problem = "Several revisions start with" if found else "There is no revision"
            raise NotFoundError(f"{problem} {id_or_prefix!r}. `skillgrove pending` and `skills history` give ids.")
        return found[0]

    def current(self, scope: Scope, name: str) -> Revision | None:
        head = self.head(scope, name)
        return self.find(head.active_id) if head else None

    def history(self, scope: Scope, name: str) -> list[Revision]:
        return list(self._where(revisions.c.skill_id == skill_id(scope, name)))

    def outlines(self, skill: str | None = None) -> Iterator[Revision]:
        """Every revision, or one skill's, oldest first and without its text."""
        columns = (column for column in _JOINED.selected_columns if column.name not in ("text", "description", "edits"))
        query = _JOINED.with_only_columns(*columns, literal("").label("text"), literal("").label("description"))
        query = query.where(revisions.c.skill_id == skill) if skill else query
        return map(_revision, self._db.rows(query.order_by(revisions.c.created_at)))

    def ever_served(self, name: str) -> list[str]:
        """The ids of a name's revisions that have been active, in any scope."""
        query = select(revisions.c.id).join_from(revisions, skills)
        return self._db.scalars(query.where(skills.c.name == name, revisions.c.number.is_not(None)))

    def with_digest(self, scope: Scope, name: str, digest: str) -> list[Revision]:
        return [r for r in self._where(revisions.c.digest == digest) if (r.scope, r.name) == (scope, name)]

    def waiting(self, scope: Scope | None = None, *, before: float = math.inf) -> list[Revision]:
        mine = [] if scope is None else [skills.c.scope == scope.key]
        return list(self._where(_waits(), revisions.c.created_at < before, *mine))

    def count_waiting(self) -> int:
        return self._db.scalar(select(func.count()).where(_waits())) or 0

    def vouched(self, parent: Revision | None) -> Revision | None:
        """The nearest revision, from this one back, that a person wrote or approved; else the first."""
        while parent and not parent.by_a_person and (earlier := self.find(parent.parent_id)):
            parent = earlier
        return parent

    def texts(self, revision_ids: Collection[str]) -> dict[str, str]:
        query = select(revisions.c.id, revisions.c.text).where(revisions.c.id.in_(revision_ids))
        return dict(self._db.rows(query))


def _revision(row: Any) -> Revision:
    return Revision.model_validate({**row._mapping, "scope": Scope.from_key(row.scope)})


def _waits() -> ColumnElement[bool]:
    return revisions.c.status.in_(WAITING)
