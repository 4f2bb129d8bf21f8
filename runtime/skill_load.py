"""The tool with which an agent reads a skill, or one of its files."""

import posixpath
from typing import Annotated, Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from skillgrove.adapters.pin import pinned
from skillgrove.adapters.run_context import run_context
from skillgrove.domain import notes
from skillgrove.domain.errors import SkillgroveError
from skillgrove.domain.names import skill_name
from skillgrove.domain.skill import SKILL_FILE
from skillgrove.domain.stamp import load_artifact
from skillgrove.domain.steps import SKILL_TOOL
from skillgrove.domain.text import decode
from skillgrove.domain.words import clip
from skillgrove.nodes.services import Services
from skillgrove.store.revisions import PINNED, StoredSkill

_MOST_CHARS = 200_000


def skill_load_tool(services: Services) -> BaseTool:
    def skill_load(
        name: Annotated[str, "The skill's name."],
        resource: Annotated[str | None, "One of its files, to read in place of the skill."] = None,
    ) -> tuple[str, Any]:
        """Read a skill's instructions."""
        try:
            layers = _find(services, name)
            if resource and resource != SKILL_FILE:
                return _read(services, layers, resource)
            text = "\n\n".join(notes.shown(skill, skill.paths, limit=_MOST_CHARS) for skill in layers)
        except (SkillgroveError, OSError) as error:
            raise ToolException("Skills cannot be read right now. Carry on without them.") from error
        return text, load_artifact(skill.revision_id for skill in layers)

    return StructuredTool.from_function(
        skill_load,
        name=SKILL_TOOL,
        response_format="content_and_artifact",
        handle_tool_error=True,
        metadata={"readOnlyHint": True},
    )


def _find(services: Services, name: str) -> list[StoredSkill]:
    store, scope = services.store, run_context().scope
    if (pin := pinned.get()) and pin.name == skill_name(name[:200]):
        if not pin.skill:
            raise ToolException("There is no such skill. Carry on without one.")
        return store.revisions.stand_in(pin.skill)
    if "/" not in name and (layers := store.revisions.named(scope, [skill_name(name[:200])])):
        return layers
    hits = store.index.search(name, scope, 3, store.revisions.version(), wait=False)
    near = dict.fromkeys(skill.name for skill in store.revisions.named(scope, [hit.name for hit in hits]))
    raise ToolException(
        f"There is no such skill. {'The nearest: ' + ', '.join(near) if near else 'Carry on without one'}."
    )


def _read(services: Services, layers: list[StoredSkill], resource: str) -> tuple[str, Any]:
    """Files come from the store by their exact path, so no path can lead outside the skill."""
    path = posixpath.normpath(resource.replace("\\", "/"))
    skill = next((skill for skill in reversed(layers) if path in skill.paths), None)
    if skill is None:
        paths = ", ".join(path for skill in layers for path in skill.paths)
        raise ToolException(f"The skill has no such file. Its files: {clip(paths, 2000) or 'none'}.")
    files = skill.files if skill.revision_id == PINNED else services.store.revisions.files(skill.revision_id, path)
    data = files[path].data
    try:
        return clip(decode(data), _MOST_CHARS), load_artifact([skill.revision_id])
    except UnicodeError:
        raise ToolException(f"{path} is not text ({len(data):,} bytes).") from None
