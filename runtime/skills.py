"""`grove.skills`: see the library, and change it by hand."""

import builtins
import getpass
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from skillgrove.adapters.skill_files import find_skills, read_skill
from skillgrove.domain.edits import one_line
from skillgrove.domain.errors import ConflictError, InputError, NotFoundError
from skillgrove.domain.lesson import Lesson
from skillgrove.domain.names import skill_name
from skillgrove.domain.payback import Stats
from skillgrove.domain.records import Added, AuditEntry
from skillgrove.domain.revision import Decision, Revision
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.trial import Trial
from skillgrove.domain.views.dossier import Dossier
from skillgrove.dossiers import outlines, with_texts
from skillgrove.nodes.publish import decisions
from skillgrove.nodes.publish.intake import add_files
from skillgrove.nodes.publish.trials import admit_on_trial, tend
from skillgrove.nodes.services import Services
from skillgrove.stats import read_stats
from skillgrove.store.folder import write_skill
from skillgrove.store.revisions import skill_id
from skillgrove.store.stored import StoredSkill
from skillgrove.upkeep import Upkeep

_SMALL_LIBRARY = 200

StrPath = str | PathLike[str]


def someone(by: str | None) -> str:
    """Who acts: the name given, or else the system's user."""
    try:
        return (by or "").strip() or getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return "unnamed"


class Skills:
    """The library as one scope sees it. `grove.skills` is the shared scope; `scoped` gives a user's or an app's."""

    def __init__(
        self,
        services: Services,
        upkeep: Upkeep,
        decided: Callable[[str], None],
        flush: Callable[[], None],
        scope: Scope = SHARED,
    ) -> None:
        self._services, self._upkeep, self._decided, self.scope = services, upkeep, decided, scope
        self._flush = flush

    def scoped(self, *, user_id: str | None = None, app: str | None = None) -> "Skills":
        return Skills(self._services, self._upkeep, self._decided, self._flush, Scope(user_id=user_id, app=app))

    def list(self, *, everyone: bool = False) -> builtins.list[StoredSkill]:
        """The active skills, by name. `everyone` takes in those of all users and apps."""
        return self._services.store.revisions.active(None if everyone else self.scope)

    def get(self, name: str) -> StoredSkill:
        """The active skill of this name, from the narrowest scope that has one."""
        if not (layers := self._services.store.revisions.named(self.scope, [skill_name(name)])):
            raise self._missing(name)
        layers[-1].view = lambda: self.report(name)._repr_html_()
        return layers[-1]

    def search(self, text: str, k: int = 5) -> builtins.list[StoredSkill]:
        """The best matches, best first."""
        if k < 1:
            raise InputError("k must be 1 or more.")
        store = self._services.store
        hits = store.index.search(text, self.scope, min(k, 10_000), store.revisions.version(), wait=True, meaning=True)
        return [*{s.name: s for s in store.revisions.named(self.scope, [hit.name for hit in hits])}.values()]

    def add(self, path: StrPath, *, by: str | None = None) -> builtins.list[Added]:
        """Take in a skill's folder, or a tree of them. Says of each file what became of it."""
        store, root = self._services.store, Path(path).expanduser()
        added = [*add_files(self._services, find_skills(root, skip=store.home), self.scope, by=someone(by))]
        if not added:
            raise InputError(f"There is no SKILL.md in or under {root}. Give a skill's folder, or a folder of them.")
        store.derive()
        return added

    def export(self, folder: StrPath, *, overwrite: bool = False) -> builtins.list[Path]:
        """Write each skill as a valid Agent Skills folder. If a different one is in the way, none is written."""
        root, skills = (
            Path(folder).expanduser(),
            {s.name: s for s in sorted(self.list(), key=lambda s: len(s.scope.visible))},
        )
        changed = [skill for name, skill in skills.items() if not _holds(root / name, skill)]
        if not overwrite and (taken := [skill.name for skill in changed if (root / skill.name).exists()]):
            raise ConflictError(f"{root} has a different {', '.join(taken[:5])}. Choose another folder, or overwrite.")
        try:
            root.mkdir(parents=True, exist_ok=True)
            for skill in changed:
                write_skill(skill, root / skill.name, root)
        except OSError as error:
            raise InputError(f"{root} cannot be written: {error.strerror}.") from error
        return [root / name for name in skills]

    def history(self, name: str) -> builtins.list[Revision]:
        """Every revision, oldest first, whatever became of it."""
        return self._services.store.revisions.history(*self._locate(name))

    def diff(self, name: str, old: int | str | None = None, new: int | str | None = None) -> str:
        """A unified diff of two revisions, by number or id. By default, of the latest change.

        Given only a revision's id, it shows what that revision changes.
        """
        read = self._services.store.revisions
        if any(read.head(Scope.from_key(key), skill_name(name)) for key in self.scope.visible) or old is not None:
            history = self.history(name)
            latest = next((r for r in history if r.status == "active"), history[-1])
            after = latest if new is None else self._in_history(name, new)
        else:
            after = self.revision(name)
        return read.changes(after, None if old is None else self._in_history(name, old))

    def revision(self, id: str) -> Revision:
        """Any revision, by its id or the start of it."""
        revision = self._services.store.revisions.get(id)
        if not self.scope.may_manage(revision.scope):
            raise NotFoundError(f"There is no revision {id!r} in the scope: {self.scope}.")
        return revision

    def sources_of(self, id: str) -> builtins.list[str]:
        """The traces that a revision was learned from."""
        lessons = self._services.store.ledger.of_revision(self.revision(id).id)
        return [*dict.fromkeys(trace for lesson in lessons for trace in lesson.traces)]

    def why(self, name: str, rule: str = "") -> builtins.list[Lesson]:
        """The lessons behind a skill, each with its traces. `rule` is any part of one rule's text."""
        lessons = self._services.store.ledger.of_skill(*self._locate(name))
        return [lesson for lesson in lessons if one_line(rule).lower() in lesson.text.lower()]

    def lessons(self) -> builtins.list[Lesson]:
        """The ledger, oldest first: also what waits, and what was refused."""
        return self._services.store.ledger.visible(self.scope)

    def pending(self) -> builtins.list[Revision]:
        """What waits for a person or for evidence, oldest first. The shared view shows every scope's."""
        read = self._services.store.revisions
        if read.few(SHARED, _SMALL_LIBRARY) is not None:
            self.refresh()
        else:
            decisions.decide_overdue(self._services)
        return read.waiting(None if self.scope == SHARED else self.scope)

    def stats(self, name: str | None = None) -> Stats:
        """For each skill, or for one: its uses, what it changed, what it cost, and whether it has paid back."""
        self._flush()
        return read_stats(self._services, self.scope, skill_id(*self._locate(name)) if name else None)

    def report(self, name: str) -> Dossier:
        """One skill's text, history, diffs, evidence and payback. A notebook shows it for what `get` returns."""
        store = self._services.store
        [outline] = outlines(store, self.stats(name), store.revisions.head(*self._locate(name)))
        return with_texts(store, outline)

    def trial(self, id: str, *, by: str | None = None, note: str = "") -> Trial:
        """Let a revision in `pending_eval` be served to a share of the matching threads, so that outcomes decide."""
        return admit_on_trial(
            self._services, self.revision(id).id, by=someone(by), note=self._services.redact.text(note)
        )

    def refresh(self) -> None:
        """Look now at the `sources`, the skills folder and the timeouts, as is done in the background."""
        self._upkeep.run()

    def approve(self, id: str, *, by: str | None = None, note: str = "", text: str | None = None) -> Revision:
        """Make a waiting revision active, or vouch for a provisional one, which ends its trial.

        `text` is a SKILL.md to take a waiting one's place, and passes the gates again.
        """
        return self._decide(id, Decision(approve=True, by=someone(by), note=note, text=text))

    def reject(self, id: str, *, by: str | None = None, note: str = "") -> Revision:
        """Refuse a waiting revision. Its lessons are not proposed again."""
        return self._decide(id, Decision(approve=False, by=someone(by), note=note))

    def rollback(self, name: str, to: int | str | None = None, *, by: str | None = None, note: str = "") -> Revision:
        """Go back one revision, as often as you like, or to the one with this number or id."""
        target = None if to is None else self._in_history(name, to)
        return self._change(self._services.store.lifecycle.rollback, name, by, note, target)

    def retire(self, name: str, *, by: str | None = None, note: str = "") -> Revision:
        """Stop serving a skill, on old threads too. Its history stays."""
        return self._change(self._services.store.lifecycle.retire, name, by, note)

    def restore(self, name: str, *, by: str | None = None, note: str = "") -> Revision:
        """Serve a retired skill again."""
        return self._change(self._services.store.lifecycle.restore, name, by, note)

    def pin(self, name: str, *, by: str | None = None, note: str = "") -> Revision:
        """Freeze a skill. Proposals for it wait, and nothing changes it until it is unpinned."""
        return self._change(self._services.store.lifecycle.pin, name, by, note, True)

    def unpin(self, name: str, *, by: str | None = None, note: str = "") -> Revision:
        return self._change(self._services.store.lifecycle.pin, name, by, note, False)

    def share(self, name: str, *, by: str | None = None, note: str = "") -> Revision:
        """Approve a user's skill for their whole app, or an app's for everyone."""
        return decisions.share(self._services, self.scope, skill_name(name), by=someone(by), note=note)

    def audit(self, name: str | None = None, *, limit: int | None = None) -> builtins.list[AuditEntry]:
        """What has happened to the library or to one skill, oldest first."""
        which = skill_id(*self._locate(name)) if name else None
        return self._services.store.audit.entries(skill_id=which, scope=self.scope, limit=limit)

    def _decide(self, revision_id: str, decision: Decision) -> Revision:
        waiting = self.revision(revision_id)
        result = decisions.decide(self._services, waiting.id, decision)
        self._end_trials()
        self._decided(waiting.id)
        return result

    def _change(self, change: Callable[..., Revision], name: str, by: str | None, note: str, *more: object) -> Revision:
        scope, found = self._locate(name)
        if scope != self.scope:
            raise ConflictError(f"The skill {found} belongs to a wider scope ({scope}). Change it there.")
        revision = change(scope, found, *more, actor=someone(by), note=self._services.redact.text(note))
        self._end_trials()
        self._services.store.derive()
        return revision

    def _end_trials(self) -> None:
        """What a person has just approved or pinned is withheld no longer."""
        tend(self._services, self._services.store.trials.overtaken())

    def _locate(self, name: str) -> tuple[Scope, str]:
        for scope in map(Scope.from_key, reversed(self.scope.visible)):
            if self._services.store.revisions.head(scope, skill_name(name)):
                return scope, skill_name(name)
        raise self._missing(name)

    def _in_history(self, name: str, which: int | str) -> Revision:
        wanted, history = str(which).lower().removeprefix("v"), self.history(name)
        found = [r for r in history if str(r.number) == wanted] or [
            r for r in history if len(wanted) > 3 and r.id.startswith(wanted)
        ]
        if len(found) != 1:
            raise NotFoundError(f"The skill {name} has no revision {which!r}. Its history gives their numbers and ids.")
        return found[0]

    def _missing(self, name: str) -> NotFoundError:
        near = ", ".join(skill.name for skill in self.search(name, 3))
        cure = f"Did you mean {near}?" if near else "`skillgrove skills list --everyone` shows them all."
        return NotFoundError(f"There is no active skill {name!r} in the scope: {self.scope}. {cure}")


def _holds(folder: Path, skill: StoredSkill) -> bool:
    try:
        return folder.exists() and read_skill(folder).digest == skill.digest
    except InputError:
        return False
