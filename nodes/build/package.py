"""Make a skill of finished work, for the gates."""

from skillgrove.domain.build.package import name_for, packaged
from skillgrove.domain.ids import derive_id
from skillgrove.domain.revision import Proposal
from skillgrove.domain.skill import MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES, BundledFile
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState

_PLAIN, _EXECUTABLE = "100644", "100755"


@on_site
def package(site: Site) -> BuildState:
    """The skill holds the files that the build wrote, and no other."""
    state, store, scope = site.state, site.services.store, site.order.scope
    changes = site.git.changes(state["base"], state["head"])
    written = [change for change in changes if change.mode in (_PLAIN, _EXECUTABLE)]
    if not written or not site.options.package:
        return {}
    folder = site.copy.show(state["head"])
    if (
        len(written) > MAX_BUNDLE_FILES
        or sum((folder / change.path).stat().st_size for change in written) > MAX_BUNDLE_BYTES
    ):
        return {"notes": [*state["notes"], "It was not packaged: its files are too many or too large for a skill."]}
    files = {c.path: BundledFile((folder / c.path).read_bytes(), c.mode == _EXECUTABLE) for c in written}
    own = site.copy.combined(site.git("mktree").decode().strip(), state["head"], files)
    alone = [command for command in site.all_commands if site.check(own, [command])[0].passed]
    # A build that is named for an earlier build's skill is its next version.
    name = name_for(site.task)
    parent = store.revisions.current(scope, name) if site.task.skill else None
    parent = parent if parent and parent.source == "build" else None
    steps = [subtask["text"] for subtask in state["subtasks"]]
    skill = packaged(
        site.task,
        name if parent else store.revisions.free_name(scope, name),
        steps,
        files,
        alone or site.all_commands,
        bool(alone),
    )
    proposal = Proposal.after(parent, skill, id=derive_id(site.id, state["head"]), scope=scope, source="build")
    store.runs.keep_bundle(site.id, proposal.id, skill.files)
    return {
        "proposal": proposal.model_dump(mode="json"),
        "bundle": site.id,
        "skill": skill.name,
        "lessons": [],
        "seen_version": None,
    }
