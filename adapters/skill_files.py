"""Find and read skills in people's folders."""

import os
from collections.abc import Iterator
from pathlib import Path

from skillgrove.domain.errors import InputError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.skill import MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES, MAX_SKILL_BYTES, BundledFile, Skill
from skillgrove.domain.text import decode

_LITTER = frozenset(
    {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db", ".env"}
)


def _is_skill_file(name: str) -> bool:
    return name.lower() == "skill.md"


def find_skills(root: Path, *, skip: Path | None = None) -> Iterator[Path]:
    """Each SKILL.md under a folder, in a fixed order. Linked folders are followed, once each."""
    if root.is_file():
        yield root
        return
    if not root.is_dir():
        raise InputError(f"There is no folder {root}. Give a skill's folder, or a folder of them.")
    seen = {os.path.realpath(skip)} if skip else set()
    for folder, folders, names in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(set(folders) - _LITTER)
        yield from (Path(folder, name) for name in sorted(filter(_is_skill_file, names))[:1])


def read_skill(path: Path, notes: list[str] | None = None) -> Skill:
    """Read a skill from its file or folder. What is left out of its bundle is named in `notes`."""
    try:
        if path.is_dir():
            path = min((item for item in path.iterdir() if _is_skill_file(item.name)), default=path / "SKILL.md")
        if not path.is_file():
            raise InputError("there is no SKILL.md file")
        with path.open("rb") as file:
            data = file.read(MAX_SKILL_BYTES + 1)
        if len(data) > MAX_SKILL_BYTES:
            raise InputError(f"it is over {MAX_SKILL_BYTES:,} bytes; move detail into bundled files")
        in_its_folder = _is_skill_file(path.name)
        skill = Skill.parse(decode(data), default_name=path.absolute().parent.name if in_its_folder else path.stem)
        skill.files = _read_bundle(path.parent, [] if notes is None else notes) if in_its_folder else {}
    except UnicodeError as error:
        raise InputError("it is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from error
    return skill


def _read_bundle(folder: Path, notes: list[str]) -> dict[str, BundledFile]:
    wanted, size = {}, 0
    for path in map(Path, _files(folder)):
        name = path.relative_to(folder).as_posix()
        if _is_skill_file(name):
            continue
        if not (path.is_file() and path.resolve().is_relative_to(folder.resolve())):
            notes.append(f"{name} is left out: it is a link out of the skill, or no plain file")
            continue
        wanted[name] = path
        size += path.stat().st_size
        if size > MAX_BUNDLE_BYTES or len(wanted) > MAX_BUNDLE_FILES:
            raise InputError(
                f"its folder holds over {MAX_BUNDLE_FILES:,} files or {MAX_BUNDLE_BYTES:,} bytes; move the rest out"
            )
    return {name: BundledFile(path.read_bytes(), bool(path.stat().st_mode & 0o100)) for name, path in wanted.items()}


def _files(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name not in _LITTER and not entry.name.endswith(("~", ".swp")):
            yield from _files(entry.path) if entry.is_dir(follow_symlinks=False) else [entry]


def stamp(folder: Path | str) -> str:
    """Changes whenever a file in the folder does, and takes no reading."""
    stats = ((entry.path, entry.stat(follow_symlinks=entry.is_file())) for entry in _files(folder))
    return derive_id([(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats])


def last_change(folder: Path | str) -> float:
    """When a file in the folder was last written, added or removed."""
    times = (entry.stat(follow_symlinks=False).st_ctime for entry in _files(folder))
    return max(os.stat(folder).st_ctime, *times, 0)  # noqa: PTH116
