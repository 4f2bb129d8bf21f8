"""Take in skills that people wrote. They pass the same gates, without a checkpointed run for each."""

import uuid
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from skillgrove.adapters.skill_files import read_skill
from skillgrove.domain.errors import InputError
from skillgrove.domain.gates import hold
from skillgrove.domain.ids import derive_id
from skillgrove.domain.names import alternatives
from skillgrove.domain.records import Added
from skillgrove.domain.revision import SOURCES, Finding, Proposal, Revision, Source
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import Skill
from skillgrove.nodes.publish import checks
from skillgrove.nodes.services import Services

_BATCH = 50  # skills a transaction: enough to be quick, and few enough to let other writers in


def add_files(services: Services, paths: Iterable[Path], scope: Scope, *, by: str) -> Iterator[Added]:
    """One bad file is named and skipped, and stops no other."""
    remaining = iter(paths)
    while batch := list(islice(remaining, _BATCH)):
        with services.store.database.write():
            results = [_add_file(services, path, scope, by) for path in batch]
        yield from results


def _add_file(services: Services, path: Path, scope: Scope, by: str) -> Added:
    notes: list[str] = []
    try:
        skill = read_skill(path, notes)
    except InputError as error:
        return Added(path=path, status="skipped", notes=[str(error)])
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
    revision = propose(services, skill, scope, source="file", by=by, findings=held)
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
    services: Services, skill: Skill, scope: Scope, *, source: Source, by: str, findings: list[Finding]
) -> Revision:
    parent = services.store.revisions.current(scope, skill.name)
    proposal = Proposal.of(
        skill,
        id=derive_id(uuid.uuid4()),
        scope=scope,
        source=source,
        action="update" if parent else "create",
        parent_id=parent.id if parent else None,
        findings=findings,
    )
    proposal = proposal.finding(checks.spec(proposal, services) + checks.safety(proposal, services, skill))
    return services.store.lifecycle.admit(proposal, actor=by, bundle=skill.files)
