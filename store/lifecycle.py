"""Every change to the library. Each is one transaction: the revision, the pointer and the audit row."""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import bindparam, func, select

from skillgrove.domain.errors import ConflictError, NotFoundError
from skillgrove.domain.revision import BY_A_PERSON, TIMEOUT, Finding, Proposal, Revision, Status, deciding
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import BundledFile
from skillgrove.store.audit import Audit
from skillgrove.store.database import Database, upsert
from skillgrove.store.revisions import Head, Revisions, skill_id
from skillgrove.store.tables import blobs, files, library, revisions, skills

_NEW_SKILL = upsert(skills).on_conflict_do_nothing()
_NEXT_VERSION = library.update().values(version=library.c.version + 1).returning(library.c.version)
_LAST_NUMBER = select(func.max(revisions.c.number)).where(revisions.c.skill_id == bindparam("skill"))
_SET_REVISION = revisions.update().where(revisions.c.id == bindparam("which"))
_SET_SKILL = skills.update().where(skills.c.id == bindparam("which"))
_SWAP = _SET_SKILL.where(skills.c.active_id.is_not_distinct_from(bindparam("expected")))


class Lifecycle:
    def __init__(self, database: Database, read: Revisions, audit: Audit) -> None:
        self._db, self._read, self._audit = database, read, audit

    def admit(
        self,
        proposal: Proposal,
        *,
        actor: str,
        bundle: Mapping[str, BundledFile] | None = None,
        note: str = "",
        decided: bool = False,
    ) -> Revision:
        """Store a proposal with the status that its findings give it. Without a bundle it keeps its parent's.

        A second call with the same id writes nothing. Raises ConflictError if the parent is no longer active.
        """
        with self._db.write():
            if stored := self._read.find(proposal.id):
                return stored
            verdict = deciding(proposal.findings)
            revision = self._insert(proposal, verdict.status if verdict and verdict.status else "archived", bundle)
            self.log("propose", revision, actor, "" if decided else note)
            for finding in revision.findings:
                if finding.shadowed and finding.status:
                    self.log("shadow", revision, actor, finding.reason, finding.gate)
            if verdict is None:
                return self.activate(revision, actor=actor, note=note, decided=decided)
            reason = "; ".join(f.reason for f in revision.findings if f.gate == verdict.gate)
            self.log("reject" if verdict.status == "rejected" else "hold", revision, actor, reason, verdict.gate)
            return revision

    def activate(self, revision: Revision, *, actor: str, note: str = "", decided: bool = False) -> Revision:
        """Make a stored revision the active one, if its parent still is. `decided`: the actor approved it."""
        with self._db.write() as sql:
            head = self._changeable(revision.scope, revision.name)
            if head.active_id != revision.parent_id or (revision.parent_id is None and self._retired(head, revision)):
                raise ConflictError(f"The skill {head.name} has changed since revision {revision.id} was proposed.")
            values = _decision(actor, note) | {"provisional": actor == TIMEOUT} if decided else {}
            if decided:
                self.log("approve", revision, actor, note)
            if revision.action == "retire":
                self.retire(revision.scope, revision.name, actor=actor, note=note, withdraw=revision.source != "curate")
                return self._set(revision, status="archived", **values)
            number = revision.number or (sql.scalar(_LAST_NUMBER, {"skill": head.id}) or 0) + 1
            revision = self._set(revision, status="active", number=number, withdrawn=False, **values)
            self._point(head, revision, by_person=head.by_person or revision.source in BY_A_PERSON)
            self.log("promote", revision, actor, note)
            return revision

    def close(self, revision: Revision, status: Status, action: str, *, actor: str, note: str = "") -> Revision:
        """End a revision's wait without making it active."""
        with self._db.write():
            self.log(action, revision, actor, note, "human" if action == "reject" else "")
            if revision.source == "folder":
                self.mark(revision.scope, revision.name)
            return self._set(revision, status=status, **_decision(actor, note))

    def rollback(self, scope: Scope, name: str, to: Revision | None, *, actor: str, note: str = "") -> Revision:
        """Go back to the revision that the active one replaced, or to a named one."""
        with self._db.write() as sql:
            head = self._changeable(scope, name)
            active = self._read.find(head.active_id)
            target = to or self._read.find(active.parent_id if active else None)
            if target is None:
                cure = "Retire it to stop serving it" if active else "It is retired; restore it"
                raise ConflictError(f"The skill {name} has no earlier revision. {cure}.")
            if target.number is None or target.id == head.active_id:
                problem = "is active already" if target.number else "was never active. Approve it instead"
                raise ConflictError(f"The revision {target.id} {problem}.")
            later = revisions.update().where(revisions.c.skill_id == head.id, revisions.c.number > target.number)
            sql.execute(later.values(withdrawn=True))
            return self._return_to(head, target, "rollback", actor, note)

    def retire(self, scope: Scope, name: str, *, actor: str, note: str = "", withdraw: bool = True) -> Revision:
        """Unless it is withdrawn, threads that have the skill keep it, and its lessons may be learned again."""
        with self._db.write() as sql:
            head = self._changeable(scope, name)
            if not (active := self._read.find(head.active_id)):
                raise ConflictError(f"The skill {name} is not active.")
            served = revisions.update().where(revisions.c.skill_id == head.id, revisions.c.number.is_not(None))
            if withdraw:
                sql.execute(served.values(withdrawn=True))
            self._point(head, None)
            self.log("retire", active, actor, note)
            return active.model_copy(update={"status": "archived", "withdrawn": withdraw})

    def restore(self, scope: Scope, name: str, *, actor: str, note: str = "") -> Revision:
        with self._db.write():
            head = self._changeable(scope, name)
            if head.active_id or not (last := self._read.find(head.last_id)):
                raise ConflictError(f"The skill {name} is not retired.")
            return self._return_to(head, last, "restore", actor, note)

    def suspend(self, revision: Revision, findings: list[Finding], *, actor: str) -> None:
        """Send a revision that has been served back to wait for evidence. If it is active, its parent returns."""
        with self._db.write():
            head = self._changeable(revision.scope, revision.name)
            if head.active_id == revision.id:
                parent = self._read.find(revision.parent_id)
                self._point(head, parent and self._set(parent, status="active"), last_id=revision.parent_id)
            self.mark(revision.scope, revision.name)
            self._set(revision, status="pending_eval", withdrawn=True, findings=[*revision.findings, *findings])
            self.log("hold", revision, actor, findings[0].reason, findings[0].gate)

    def vouch(self, revision: Revision, action: str, *, actor: str, note: str) -> Revision:
        """An active revision is provisional no longer."""
        with self._db.write():
            self.mark(revision.scope, revision.name)
            self.log(action, revision, actor, note)
            return self._set(revision, provisional=False, **_decision(actor, note))

    def curated(self, at: float, version: int) -> None:
        self._db.execute(library.update().values(curated_at=at, curated_version=version))

    def pin(self, scope: Scope, name: str, pinned: bool, *, actor: str, note: str = "") -> Revision:
        with self._db.write():
            if not (active := self._read.current(scope, name)):
                raise ConflictError(f"The skill {name} is not active.")
            self.annotate(scope, name, pinned=pinned)
            self.log("pin" if pinned else "unpin", active, actor, note)
            return active

    def annotate(self, scope: Scope, name: str, **values: object) -> None:
        self._db.execute(_SET_SKILL, {"which": skill_id(scope, name), **values})

    def mark(self, scope: Scope, name: str) -> None:
        """Have the index, the folder and every process's cache look at the skill again."""
        with self._db.write() as sql:
            self.annotate(scope, name, version=sql.scalar(_NEXT_VERSION))

    def _changeable(self, scope: Scope, name: str) -> Head:
        if not (head := self._read.head(scope, name)):
            raise NotFoundError(f"There is no skill {name!r} in the scope: {scope}.")
        if head.pinned:
            raise ConflictError(f"The skill {name} is pinned. Unpin it first.")
        return head

    @staticmethod
    def _retired(head: Head, revision: Revision) -> bool:
        """A new skill does not take over a retired one's name and history, unless a person brings it."""
        return head.last_id is not None and revision.source == "learn"

    def _return_to(self, head: Head, target: Revision, action: str, actor: str, note: str) -> Revision:
        target = self._set(target, status="active", withdrawn=False)
        self._point(head, target)
        self.log(action, target, actor, note)
        return target

    def _point(self, head: Head, revision: Revision | None, **values: object) -> None:
        """Compare and swap the active pointer."""
        with self._db.write() as sql:
            if revision:
                values = {"last_id": revision.id, "description": revision.description} | values
            values |= {"active_id": revision and revision.id, "version": sql.scalar(_NEXT_VERSION)}
            values["changed_at"] = time.time()
            if not sql.execute(_SWAP, {"which": head.id, "expected": head.active_id, **values}).rowcount:
                raise ConflictError(f"The skill {head.name} was changed by someone else. Try again.")
            if head.active_id:
                sql.execute(_SET_REVISION, {"which": head.active_id, "status": "archived"})

    def _insert(self, proposal: Proposal, status: Status, bundle: Mapping[str, BundledFile] | None) -> Revision:
        if bundle is None:
            bundle = self._read.files(proposal.parent_id) if proposal.parent_id else {}
        state = {"status": status, "number": None, "withdrawn": False, "created_at": time.time()}
        undecided = {"decided_at": None, "decided_by": None, "note": ""}
        provisional = proposal.source not in BY_A_PERSON
        fields = proposal.model_dump(include=set(Proposal.model_fields))
        revision = Revision.model_validate({**fields, **state, **undecided, "provisional": provisional})
        owner = skill_id(proposal.scope, proposal.name)
        digest = proposal.skill.with_files(bundle).digest
        fresh = {"description": "", "by_person": False, "pinned": False, "version": 0}
        fresh |= {"changed_at": 0, "compared": False, "flags": []}
        with self._db.write() as sql:
            sql.execute(_NEW_SKILL, {"id": owner, "scope": proposal.scope.key, "name": proposal.name, **fresh})
            row = revision.model_dump(exclude={"name", "scope"})
            sql.execute(revisions.insert(), {**row, "skill_id": owner, "digest": digest})
            for path, file in bundle.items():
                sql.execute(upsert(blobs).on_conflict_do_nothing(), {"digest": file.digest, "data": file.data})
                entry = {"path": path, "digest": file.digest, "executable": file.executable}
                sql.execute(files.insert(), {"revision_id": revision.id, **entry})
        return revision

    def _set(self, revision: Revision, **values: Any) -> Revision:
        revision = revision.model_copy(update=values)
        self._db.execute(_SET_REVISION, {"which": revision.id, **revision.model_dump(include=set(values))})
        return revision

    def log(self, action: str, revision: Revision, actor: str, reason: str = "", gate: str = "") -> None:
        self._audit.append(
            action,
            actor=actor,
            skill_id=skill_id(revision.scope, revision.name),
            revision_id=revision.id,
            gate=gate,
            skill=revision.name,
            scope=str(revision.scope),
            reason=reason,
        )


def _decision(actor: str, note: str) -> dict[str, Any]:
    return {"decided_by": actor, "decided_at": time.time(), "note": note}
