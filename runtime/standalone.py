"""Evolve a skill's text with no library."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skillgrove.domain.errors import InputError
from skillgrove.domain.skill import SKILL_FILE, Skill
from skillgrove.grove import Grove

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def evolve_text(text: str, traces: Any, model: "str | BaseChatModel | None" = None, **options: Any) -> str:
    """The SKILL.md that the traces best support. It is untested, and nothing is stored.

    It is the same text if they suggest no change. `options` are those of `Grove.evolve`.
    """
    try:
        name = Skill.parse(text).name
    except InputError as error:
        raise InputError(f"The text is no SKILL.md: {error}.") from None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, SKILL_FILE).write_bytes(text.encode())
        home = Path(folder, ".home")
        with Grove(
            model,
            home=home,
            database=f"sqlite:///{home / 'skillgrove.db'}",
            temporal="",
            builds=home / "builds",
            sources=(),
            workers=0,
        ) as grove:
            grove.skills.add(Path(folder, SKILL_FILE))
            for waiting in grove.skills.pending():
                grove.skills.approve(waiting.id, by="caller")
            return grove.evolve(name, traces=traces, **{"progress": False, **options}).text
