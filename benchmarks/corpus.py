"""Folders of skills to measure with."""

import gzip
import itertools
import json
import random
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillgrove import InputError, Skill


def read_rows(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def real(path: Path) -> Iterator[Skill]:
    """The `text` of each row of a JSON Lines file, over and over."""
    skills = []
    for row in read_rows(path):
        with suppress(InputError):
            skills.append(Skill.parse(row["text"], default_name="skill"))
    return itertools.cycle(skills)


def generated() -> Iterator[Skill]:
    """Made-up words with a natural spread of frequencies, about 7 KB a skill."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    while True:
        topic = chance.sample(words, 8)
        lines = (" ".join([*chance.choices(words, cum_weights=weights, k=11), chance.choice(topic)]) for _ in range(80))
        yield Skill.compose(" ".join(topic[:2]), " ".join(topic + chance.sample(words[:300], 20)), "\n".join(lines))


def write_folders(skills: Iterator[Skill], count: int, root: Path) -> list[Skill]:
    """Each under a name of its own."""
    written = [
        skill.renamed(f"{skill.name[:50].rstrip('-')}-{n}") for n, skill in enumerate(itertools.islice(skills, count))
    ]
    for skill in written:
        write_folder(skill, root)
    return written


def write_folder(skill: Skill, root: Path) -> Path:
    (folder := root / skill.name).mkdir(parents=True)
    (folder / "SKILL.md").write_text(skill.portable_text, encoding="utf-8")
    return folder
