"""The tools with which an agent reads a skill or one of its files, and starts a recipe."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from skillgrove.adapters.pin import pinned
from skillgrove.adapters.run_context import run_context
from skillgrove.domain import notes
from skillgrove.domain.errors import InputError, SkillgroveError
from skillgrove.domain.names import skill_name
from skillgrove.domain.recipes.recipe import Recipe
from skillgrove.domain.recipes.thread import STARTED, started
from skillgrove.domain.skill import SKILL_FILE
from skillgrove.domain.stamp import load_artifact
from skillgrove.domain.text import decode
from skillgrove.domain.words import clip
from skillgrove.draws import Draws, current
from skillgrove.nodes.services import Services
from skillgrove.serving import Server
from skillgrove.store.revisions import PINNED
from skillgrove.store.stored import StoredSkill

_MOST_CHARS = 200_000
_NO_SKILL = "There is no such skill. Carry on without one."


def skill_load_tool(services: Services) -> BaseTool:
    server = Server(services)

    def skill_load(
        name: Annotated[str, "The skill's name."],
        resource: Annotated[str | None, "One of its files, to read in place of the skill."] = None,
    ) -> tuple[str, Any]:
        """Read a skill's instructions."""
        with _readable():
            layers, arms = _find(services, server, name)
            if not layers:
                return _NO_SKILL, load_artifact([], arms)
            if resource and resource != SKILL_FILE:
                text, layers = _read(services, layers, resource)
            else:
                text = "\n\n".join(notes.shown(skill, skill.paths, limit=_MOST_CHARS) for skill in layers)
        return text, load_artifact((skill.revision_id for skill in layers), arms)

    return _tool(skill_load)


def skill_run_tool(services: Services) -> BaseTool:
    """It only starts the recipe. The middleware then has the agent's own graph make the calls."""
    server = Server(services)

    def skill_run(name: str, inputs: dict[str, Any]) -> tuple[str, Any]:
        """Run a skill's whole chain of tool calls."""
        with _readable():
            layers, arms = _find(services, server, name)
            found = [(skill, recipe) for skill in layers if (recipe := Recipe.usable(skill))]
        if not found:
            return "That skill has no recipe. Carry on by hand.", load_artifact([], arms)
        skill, recipe = found[-1]
        try:
            return STARTED, started(skill.revision_id, recipe.accepted(inputs)) | load_artifact([], arms)
        except InputError as error:
            raise ToolException(str(error)) from None

    return _tool(skill_run)


def _tool(function: Callable[..., Any]) -> BaseTool:
    return StructuredTool.from_function(
        function, response_format="content_and_artifact", handle_tool_error=True, metadata={"readOnlyHint": True}
    )


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (SkillgroveError, OSError) as error:
        raise ToolException("Skills cannot be read right now. Carry on without them.") from error


def _find(services: Services, server: Server, name: str) -> tuple[list[StoredSkill], list[str]]:
    """The skill as this thread is to have it, and the trials that it enters by asking."""
    run, pin, wanted = run_context(), pinned.get(), skill_name(name[:200])
    library, draws = server.library(pin), current.get() or Draws([], run, "", recorded=False)
    if pin and pin.name == wanted and not pin.skill:
        raise ToolException(_NO_SKILL)
    if "/" not in name and (layers := library.named(run.scope, wanted)):
        layers = draws.resolve(library, layers)
        services.used.update(skill.revision_id for skill in layers if not pin)
        return [whole for skill in layers if (whole := library.whole(skill.revision_id))], draws.new
    hits = library.store.index.search(name, run.scope, 3, library.version, wait=False)
    near = [s.name for hit in hits for s in library.named(run.scope, hit.name) if not draws.withholds(library, s)]
    raise ToolException(
        f"There is no such skill. The nearest: {', '.join(dict.fromkeys(near))}." if near else _NO_SKILL
    )


def _read(services: Services, layers: list[StoredSkill], resource: str) -> tuple[str, list[StoredSkill]]:
    """Files come from the store by their exact path, so no path can lead outside the skill."""
    path = posixpath.normpath(resource.replace("\\", "/"))
    skill = next((skill for skill in reversed(layers) if path in skill.paths), None)
    if skill is None:
        paths = ", ".join(path for skill in layers for path in skill.paths)
        raise ToolException(f"The skill has no such file. Its files: {clip(paths, 2000) or 'none'}.")
    files = skill.files if skill.revision_id == PINNED else services.store.revisions.files(skill.revision_id, path)
    data = files[path].data
    try:
        return clip(decode(data), _MOST_CHARS), [skill]
    except UnicodeError:
        raise ToolException(f"{path} is not text ({len(data):,} bytes).") from None
