"""Take in skills that people wrote. They pass the same gates, without a checkpointed run for each."""

import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from skillgrove.adapters.skill_files import read_skill
from skillgrove.domain.errors import InputError
from skillgrove.domain.gates import hold
from skillgrove.domain.ids import derive_id
from skillgrove.domain.names import alternatives, is_valid_name
from skillgrove.domain.records import Added
from skillgrove.domain.revision import SOURCES, WAITING, Finding, Proposal, Revision, Source
from skillgrove.domain.safety import scan
from skillgrove.domain.scope import SHARED, Scope
from skillgrove.domain.skill import Skill
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.publish import checks
from skillgrove.nodes.services import Services

_BATCH, _BATCH_BYTES = 50, 5_000_000  # a transaction: enough to be quick, and little enough to let other writers in


class _Read(NamedTuple):
    path: Path
    skill: Skill | None
    unsafe: list[str]
    notes: list[str]


def add_files(services: Services, paths: Iterable[Path], scope: Scope, *, by: str) -> Iterator[Added]:
    """One bad file is named and skipped, and stops no other."""
    for batch in _read_in_batches(paths):
        with services.store.database.write():
            results = [_add(services, read, scope, by) for read in batch]
        yield from results


def _read_in_batches(paths: Iterable[Path]) -> Iterator[list[_Read]]:
    """Reading and scanning are the slow part, so they happen while the database is free."""
    batch, size = [], 0
    for path in paths:
        notes: list[str] = []
        try:
            skill = read_skill(path, notes)
            batch.append(_Read(path, skill, scan(skill), notes))
            size += sum(len(file.data) for file in skill.files.values())
        except InputError as error:
            batch.append(_Read(path, None, [], [str(error)]))
        if len(batch) == _BATCH or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _add(services: Services, read: _Read, scope: Scope, by: str) -> Added:
    path, skill, unsafe, notes = read
    if skill is None:
        return Added(path=path, status="skipped", notes=notes)
    origin, title = str(path.absolute()), skill.name
    skill, known = _place(services, skill, scope, origin, by)
    if known:
        notes += [] if known.status == "active" else [f"the library has this text as {known.status}"]
        return Added(path=path, status="unchanged", name=skill.name, revision_id=known.id, notes=notes)
    notes += [] if skill.name == title else [f"a different skill is named {title}"]
    current = services.store.revisions.current(scope, skill.name)
    changed_here = current and current.source != "file"
    held = (
        [hold("it would undo changes that were made in the library since this file was added")] if changed_here else []
    )
    revision = propose(services, skill, unsafe, scope, source="file", by=by, findings=held)
    services.store.lifecycle.annotate(scope, skill.name, origin=origin)
    outcomes = {"active": "updated" if current else "added", "rejected": "skipped"}
    notes += [finding.reason for finding in revision.findings]
    return Added.model_validate(
        {
            "path": path,
            "status": outcomes.get(revision.status, "held"),
            "name": skill.name,
            "revision_id": revision.id,
            "notes": notes,
        }
    )


def _place(services: Services, skill: Skill, scope: Scope, origin: str, by: str) -> tuple[Skill, Revision | None]:
    """The skill under the name that is its own, and the revision that has this very text, if any."""
    read = services.store.revisions
    for name in alternatives(skill.name):
        named, head = skill.renamed(name), read.head(scope, name)
        if head is None:
            return named, None
        same = read.with_digest(scope, name, named.digest)
        moved = by == SOURCES and head.stamp is not None and not Path(str(head.origin)).exists()
        if head.origin == origin or moved:
            # A file that goes back to an earlier text has changed too.
            latest = [r for r in read.history(scope, name) if r.source == "file"]
            return named, next((r for r in same if r.status == "active" or (latest and r.id == latest[-1].id)), None)
        if same:
            return named, same[-1]
        if read.free_name(scope, name) == name:
            return named, None
    raise AssertionError("the alternatives never end")


def propose(
    services: Services,
    skill: Skill,
    unsafe: list[str],
    scope: Scope,
    *,
    source: Source,
    by: str,
    findings: list[Finding],
) -> Revision:
    parent = services.store.revisions.current(scope, skill.name)
    proposal = Proposal.after(parent, skill, id=derive_id(uuid.uuid4()), scope=scope, source=source, findings=findings)
    proposal = proposal.finding(checks.spec(proposal, services) + checks.safety(proposal, services, unsafe))
    return services.store.lifecycle.admit(proposal, actor=by, bundle=skill.files)


def take_in_edit(services: Services, folder: Path) -> None:
    """What was edited in `home/skills` becomes a revision that waits for approval."""
    store = services.store
    with store.folder.lock:
        try:
            if not is_valid_name(folder.name):
                raise InputError("its name is not a valid skill name; use `skills add` on it")
            shown, skill = store.folder.sync(), read_skill(folder).renamed(folder.name)
        except InputError as error:
            if folder.exists():
                warn_once(f"{folder} is left as it is, and is not served: {error}")
            return
        same = store.revisions.with_digest(SHARED, skill.name, skill.digest)
        head = store.revisions.head(SHARED, skill.name)
        just_replaced = store.folder.is_ours(skill.name) or (same and head and head.version > shown)
        if not just_replaced and not any(revision.status in ("active", *WAITING) for revision in same):
            held, unsafe = (
                [hold("it was edited in the skills folder, by a person or by an agent's file tools")],
                scan(skill),
            )
            with store.database.write():
                propose(services, skill, unsafe, SHARED, source="folder", by="folder", findings=held)
