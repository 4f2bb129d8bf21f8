"""Follow the user's own skill folders. They are read, and never written."""

import os
from pathlib import Path

from skillgrove.adapters.skill_files import find_skills, stamp
from skillgrove.domain.errors import ConflictError
from skillgrove.domain.revision import SOURCES
from skillgrove.domain.scope import SHARED
from skillgrove.domain.warnings import warn_once
from skillgrove.nodes.publish.intake import add_files
from skillgrove.nodes.services import Services
from skillgrove.store.revisions import Head

_GONE = "gone"


def read_sources(services: Services) -> None:
    """Add what is new or changed, and retire what has left. Unchanged files are not opened.

    A process acts once on each state of its files, so that old and new replicas do not keep undoing each other.
    """
    if not (roots := services.settings.sources):
        return
    store, seen = services.store, services.sources_seen
    found = {str(path): stamp(path.parent) for root in roots for path in find_skills(root, skip=store.home)}
    if found == seen:
        return
    within = tuple(os.path.join(root, "") for root in roots)  # noqa: PTH118  (a Path drops the last separator)
    heads = [head for head in store.revisions.from_sources() if str(head.origin).startswith(within)]
    stamps = {head.origin: head.stamp for head in heads}
    changed = [Path(path) for path in found if found[path] not in (stamps.get(path), (seen or {}).get(path))]
    now: dict[str, str] = {}  # by changed file, the skill that it is now
    for added in add_files(services, changed, SHARED, by=SOURCES):
        if added.status in ("skipped", "held"):
            warn_once(f"{added.path} is {added.status}: {'; '.join(added.notes)}")
        if added.status != "skipped":
            now[str(added.path)] = added.name
    for path, name in now.items():
        _follow(services, name, path, found)
    for head in heads:
        gone = head.origin not in found and (seen is None or head.origin in seen)
        left = gone or now.get(str(head.origin), head.name) != head.name
        if left and head.active_id and head.name not in now.values():
            _withdraw(services, head)
    services.sources_seen = found
    store.derive()


def _follow(services: Services, name: str, path: str, found: dict[str, str]) -> None:
    """Note which file a skill comes from, unless it is a copy of one that is followed already."""
    lifecycle, head = services.store.lifecycle, services.store.revisions.head(SHARED, name)
    if head and (head.origin == path or head.origin not in found):
        if head.stamp == _GONE and not head.active_id:
            lifecycle.restore(SHARED, name, actor=SOURCES, note="its file is back")
        lifecycle.annotate(SHARED, name, origin=path, stamp=found[path])


def _withdraw(services: Services, head: Head) -> None:
    try:
        with services.store.database.write():
            services.store.lifecycle.retire(SHARED, head.name, actor=SOURCES, note="its file is gone")
            services.store.lifecycle.annotate(SHARED, head.name, stamp=_GONE)
    except ConflictError as error:
        warn_once(f"{head.origin} is gone, and its skill is still served. {error}")
