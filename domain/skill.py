"""A skill: one SKILL.md and the files bundled with it."""

import copy
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from skillgrove.domain import front_matter
from skillgrove.domain.edits import Edit, apply_edits
from skillgrove.domain.errors import InputError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.names import is_valid_name, skill_name

SKILL_FILE = "SKILL.md"
MAX_SKILL_BYTES = 1_000_000
MAX_BUNDLE_BYTES = 100_000_000
MAX_BUNDLE_FILES = 5_000

_SPEC_FIELDS = ("name", "description", "license", "compatibility", "allowed-tools", "metadata")
_FIELD_CHARS = {"description": 1024, "compatibility": 500}


@dataclass(frozen=True)
class BundledFile:
    """A script, reference or asset that ships beside a SKILL.md."""

    data: bytes = field(repr=False)
    executable: bool = False

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


class Skill:
    """Instructions for one job, in the Agent Skills format.

    `text` is the whole file as it was written. `portable_text` is what goes to a folder: the same
    bytes if they obey the specification, and otherwise the nearest file that does.
    """

    def __init__(self, name: str, description: str, text: str, files: Mapping[str, BundledFile] | None = None) -> None:
        self.name, self.description, self.text, self.files = name, description, text, files or {}

    def __repr__(self) -> str:
        return f"Skill(name={self.name!r}, description={self.description!r})"

    def _repr_html_(self) -> str:
        from skillgrove.domain.views.sections import Section, as_html  # which imports this module

        parts = {self.name: [self.description], "Instructions": self.body.splitlines(), "Files": sorted(self.files)}
        return as_html(Section(title, lines) for title, lines in parts.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Skill) and (self.name, self.text, self.files) == (other.name, other.text, other.files)

    def __hash__(self) -> int:
        return hash(self.name)

    @staticmethod
    def parse(text: str, *, default_name: str = "", files: Mapping[str, BundledFile] | None = None) -> "Skill":
        """Read a SKILL.md. `default_name`, usually its folder's, stands in for a missing name."""
        if len(text.encode(errors="replace")) > MAX_SKILL_BYTES:
            raise InputError(f"it is over {MAX_SKILL_BYTES:,} bytes; move detail into bundled files")
        if re.search("[\x00\ud800-\udfff]", text):
            raise InputError("it is not text; save it as UTF-8")
        fields = front_matter.read(front_matter.split(text)[0])
        title, description = (str(fields.get(key, "")).strip() for key in ("name", "description"))
        if not description:
            raise InputError("it has no description; add a `description:` line to its front matter")
        if not (title or default_name):
            raise InputError("it has no name; add a `name:` line to its front matter")
        if re.search("[\x00\ud800-\udfff]", description):
            raise InputError("its description escapes a character that is not text; remove it")
        return Skill(skill_name(title or default_name), description, text, files)

    @staticmethod
    def lenient(text: str, name: str) -> "Skill":
        """A SKILL.md, or bare instructions, under this name."""
        try:
            return Skill.parse(text, default_name=name).renamed(name)
        except InputError:
            return Skill(name, "", text)

    @staticmethod
    def compose(name: str, description: str, body: str, metadata: dict[str, str] | None = None) -> "Skill":
        """Write a new skill."""
        fields = {"name": skill_name(name), "description": description.strip()}
        return Skill.parse(front_matter.write(fields | ({"metadata": metadata} if metadata else {}), body.strip()))

    @cached_property
    def body(self) -> str:
        """The instructions, without the front matter."""
        return front_matter.split(self.text)[1].strip()

    @cached_property
    def fields(self) -> dict[str, Any]:
        """All of the front matter, unknown keys included."""
        return front_matter.read(front_matter.split(self.text)[0])

    @property
    def metadata(self) -> dict[str, Any]:
        found = self.fields.get("metadata")
        return found if isinstance(found, dict) else {}

    @property
    def tools(self) -> frozenset[str]:
        """The tools that a learned skill is about."""
        return frozenset(str(self.metadata.get("tools", "")).split())

    @cached_property
    def spec_problems(self) -> list[str]:
        """Each way in which `text` bends the specification."""
        fields, problems = self.fields, []
        if not front_matter.is_portable(self.text):
            problems.append("the front matter is not strict YAML between two `---` lines")
        if fields.get("name") != self.name or not is_valid_name(self.name):
            problems.append(f"the name {fields.get('name', '')!r} becomes {self.name!r}")
        if unknown := [key for key in fields if key not in _SPEC_FIELDS]:
            problems.append(f"keys outside the specification go under `metadata`: {', '.join(unknown)}")
        for key, limit in _FIELD_CHARS.items():
            if not isinstance(value := fields.get(key, ""), str) or len(value) > limit:
                problems.append(f"the {key} is not text of at most {limit} characters")
        return problems

    @cached_property
    def portable_text(self) -> str:
        if not self.spec_problems:
            return self.text
        fields = {**self.fields, "name": self.name, "description": self.description}
        extra = dict(fields.pop("metadata")) if isinstance(fields.get("metadata"), dict) else {}
        kept = {}
        for key in sorted(fields, key=lambda key: key != "name"):
            value = fields[key]
            if key == "allowed-tools" and isinstance(value, list):
                value = " ".join(map(str, value))
            if key in _SPEC_FIELDS[:-1] and isinstance(value, str):
                kept[key] = value[: _FIELD_CHARS.get(key)]
            if kept.get(key) != value:
                while key in extra:
                    key += "_"
                extra[key] = value
        flat = {k: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for k, v in extra.items()}
        return front_matter.write(kept | ({"metadata": flat} if flat else {}), self.body)

    @property
    def digest(self) -> str:
        """Equal for two skills that give the same folder."""
        return derive_id(self.portable_text, sorted((path, file.digest) for path, file in self.files.items()))

    def renamed(self, name: str) -> "Skill":
        """The same skill under another name. Its folder form carries the new one."""
        return self if name == self.name else Skill(name, self.description, self.text, self.files)

    def with_files(self, files: Mapping[str, BundledFile]) -> "Skill":
        twin = copy.copy(self)  # keeps what has been parsed
        twin.files = files
        return twin

    def edited(self, edits: Iterable[Edit]) -> "Skill":
        """The skill with its body edited. The front matter, and all that no edit names, keep their bytes."""
        body = front_matter.split(self.text)[1]
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self.text)
        cut = len(lines) - body.count("\n") - bool(body and not body.endswith("\n"))
        head, raw_body = "".join(lines[:cut]), "".join(lines[cut:])
        head += "" if head.endswith(("\n", "\r")) else "\n"
        return Skill(self.name, self.description, head + apply_edits(raw_body, edits), self.files)
