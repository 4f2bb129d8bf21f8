"""The text that puts skills before an agent. Budgets are in UTF-8 bytes, which track tokens in any script."""

import re
from collections.abc import Sequence

from skillgrove.domain.skill import Skill
from skillgrove.domain.steps import SKILL_TOOL
from skillgrove.domain.words import single_spaced

SHOWN_BYTES = 8_500  # about 2,500 tokens
LISTING_BYTES = 1_100  # under 400 tokens
_LINE_BYTES = 300
_MOST_PATHS = 50


def shown(
    skill: Skill, paths: Sequence[str], *, limit: int = SHOWN_BYTES, update: bool = False, body: str | None = None
) -> str:
    """A skill in full, or its opening and a pointer to the rest. `body` takes the place of its own."""
    whole = body or skill.body
    body = _first_bytes(whole or skill.description, limit)
    if len(body) < len(whole):
        rest = f'call {SKILL_TOOL} with name "{skill.name}"' if limit == SHOWN_BYTES else "it is too long to load whole"
        body = f"{body.rpartition(chr(10))[0] or body}\n[The skill goes on: {rest}.]"
    if paths:
        more = f", and {len(paths) - _MOST_PATHS} more" if len(paths) > _MOST_PATHS else ""
        body += f"\n[Files, to read as the resource of {SKILL_TOOL}: {', '.join(paths[:_MOST_PATHS])}{more}]"
    replaces = ' replaces="its earlier text"' if update else ""
    return f'<skill name="{skill.name}"{replaces}>\n{_inert(body)}\n</skill>'


def is_whole(skill: Skill, paths: Sequence[str]) -> bool:
    """Whether `shown` leaves nothing to load."""
    return not paths and len(skill.body.encode()) <= SHOWN_BYTES


def listing(skills: Sequence[Skill]) -> str:
    if not skills:
        return ""
    share = min(LISTING_BYTES // len(skills), _LINE_BYTES)
    lines = [
        f"- {skill.name}: {_first_bytes(single_spaced(skill.description), share - len(skill.name.encode()) - 5)}"
        for skill in skills
    ]
    return f"<skills>\nIf one of these fits, read it with {SKILL_TOOL}:\n{_inert(chr(10).join(lines))}\n</skills>"


def mention(skills: Sequence[Skill]) -> str:
    """Beside a skill that fits, the descriptions of those that do not make a small model miss its rule."""
    return f"(Other skills, for {SKILL_TOOL}: {', '.join(skill.name for skill in skills)})" if skills else ""


def _first_bytes(text: str, limit: int) -> str:
    return text[: max(limit, 0)].encode()[: max(limit, 0)].decode(errors="ignore")


def _inert(text: str) -> str:
    """A skill's text cannot close the tag that it stands in."""
    return re.sub(r"(?i)<(/\s*skills?\s*>)", r"&lt;\1", text) if "</" in text else text
