"""Finished work as a skill."""

import re
from collections.abc import Mapping, Sequence

from skillgrove.domain.build.task import Task
from skillgrove.domain.edits import one_line
from skillgrove.domain.names import skill_name
from skillgrove.domain.skill import BundledFile, Skill
from skillgrove.domain.words import STOP_WORDS, sentences, tokens

FOLDER = "scripts"
_OF_BUILDING = {"build", "create", "write", "make", "implement", "add", "small"}
_MOST_LISTED = 50


def name_for(task: Task) -> str:
    named = re.search(r"\bskills/([\w-]+)", task.words)
    telling = [word for word in tokens(task.goal) if word not in STOP_WORDS | _OF_BUILDING][:4]
    return skill_name(task.skill or (named[1] if named else " ".join(telling) or "build"))


def packaged(
    task: Task, name: str, steps: Sequence[str], files: Mapping[str, BundledFile], commands: Sequence[str], alone: bool
) -> Skill:
    """`alone`: the commands pass with nothing but these files."""
    listed = [f"- `{FOLDER}/{path}`" for path in sorted(files)[:_MOST_LISTED]]
    parts = [
        one_line(task.goal),
        "## Files",
        "\n".join(listed),
        "## What they do",
        "\n".join(f"- {one_line(s)}" for s in steps),
    ]
    if task.constraints:
        parts += ["## Constraints", "\n".join(f"- {one_line(constraint)}" for constraint in task.constraints)]
    if commands:
        fence = "`" * (max(map(len, re.findall("`{3,}", "".join(commands))), default=2) + 1)
        where = f"In `{FOLDER}/`" if alone else "With the files in the project that they were built for"
        parts += ["## Verify", f"{where}, run:", "\n".join([f"{fence}sh", *commands, fence])]
    else:
        parts += ["## Verify", "No command has checked these files. Read them before you use them."]
    description = f"Ready-made files for this goal: {' '.join(sentences(one_line(task.goal)))}"[:1000]
    skill = Skill.compose(name, description, "\n\n".join(parts))
    return skill.with_files({f"{FOLDER}/{path}": file for path, file in files.items()})
