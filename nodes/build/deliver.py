"""Bring the result into the user's folder, unless that could cost them anything."""

import os
from collections.abc import Callable

from skillgrove.domain.build.protection import Change, runs_on_the_host
from skillgrove.domain.errors import WorkspaceError
from skillgrove.domain.words import clip, counted
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState
from skillgrove.nodes.progress import tell


@on_site
def deliver(site: Site) -> BuildState:
    """All of the result or none. Files that are as the result has them count as delivered, so this can be repeated."""
    base, head, git = site.state["base"], site.state["head"], site.git
    if not (ours := git.changes(base, head)):
        return {"delivered": True}
    with site.folder.lock:
        now = site.folder.snapshot()
        differing = {change.path for change in git.changes(now, head)}
        due, theirs = [change for change in ours if change.path in differing], git.changes(base, now)
        if not (obstacle := _obstacle(site, due, {change.path for change in theirs})):
            result = head
            if others := {change.path for change in theirs} - {change.path for change in ours}:
                result = site.copy.combined(head, now, others)
                if failing := [ran for ran in site.check(result, site.all_commands) if not ran.passed]:
                    obstacle = f"with what has changed in the workspace meanwhile, this fails: {failing[0].command}"
        if not obstacle:
            try:
                patch = git.patch(now, result, "--binary")
                with site.services.store.database.write():  # fails if the task has been cancelled
                    site.folder.apply(patch, ours)
            except WorkspaceError as error:
                obstacle = f"the workspace did not take it ({error})"
    tell(f"The result is left as a patch: {obstacle}." if obstacle else f"Delivered {counted(len(ours), 'file')}.")
    notes = [f"The workspace was left as it is: {obstacle}."] if obstacle else []
    return {"delivered": not obstacle, "notes": [*site.state["notes"], *notes]}


def _obstacle(site: Site, due: list[Change], changed_meanwhile: set[str]) -> str | None:
    unsaved, earlier, hooks = set(site.journal.get("uncommitted")), site.folder.delivered(), site.folder.hooks()
    obstacles: dict[str, Callable[[Change], bool]] = {
        "you have meanwhile changed": lambda c: c.path in changed_meanwhile,
        "you have uncommitted changes in": lambda c: c.path in unsaved and earlier.get(c.path) != c.old,
        "something of yours is in the place of": lambda c: not c.old and os.path.lexists(site.place / c.path),
        "git or your tools would run, unread,": lambda c: runs_on_the_host(c.path) or c.path.startswith(f"{hooks}/"),
    }
    for words, applies in obstacles.items():
        if paths := [change.path for change in due if applies(change)]:
            return f"{words} {clip(', '.join(paths), 300)}"
    return None
