"""Typed edits to a skill's body. Whatever an edit does not name stays byte for byte."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from skillgrove.domain.errors import ConflictError
from skillgrove.domain.words import single_spaced

DEFAULT_SECTION = "Rules"

_HEADING = re.compile(r"(#{1,6})[ \t]+(.*?)[ \t#]*$")
_MARKER = re.compile(r" {0,1}(?:[-*+]|(\d{1,9})[.)])[ \t]+")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")


class Edit(BaseModel):
    """One change. `target` is the rule to replace or remove; the section edits use `section`."""

    model_config = ConfigDict(frozen=True)

    op: Literal["add_rule", "replace_rule", "remove_rule", "replace_section", "remove_section"]
    section: str = ""
    target: str = ""
    text: str = ""


class _Block(NamedTuple):
    kind: Literal["heading", "rule", "other"]
    source: str

    @property
    def text(self) -> str:
        if heading := self.kind == "heading" and _HEADING.match(self.source.rstrip()):
            return heading[2]
        return one_line(self.source)

    @property
    def level(self) -> int:
        return len(self.source) - len(self.source.lstrip("#")) if self.kind == "heading" else 7


def one_line(text: str) -> str:
    """A rule's text, without its list marker or line breaks."""
    text = single_spaced(text)
    while marker := _MARKER.match(text):
        text = text[marker.end() :]
    return text


def rules(body: str) -> list[str]:
    """The body's list items."""
    return [block.text for block in _blocks(body) if block.kind == "rule"]


def only_rules(body: str) -> bool:
    """Whether it is one list of bullets, at most under a heading or two."""
    blocks = [block for block in _blocks(body) if block.source.strip()]
    items = list(dropwhile(lambda block: block.kind == "heading", blocks))
    return all(b.kind == "rule" and b.source.lstrip()[0] in "-*+" and "\n" not in b.source.strip() for b in items)


def sections(body: str) -> list[str]:
    """The body's headings."""
    return [block.text for block in _blocks(body) if block.kind == "heading"]


def inverse(edit: Edit) -> Edit:
    """What undoes an edit to a rule. A section's old text is not kept, so an edit to one has none."""
    if edit.op == "add_rule":
        return Edit(op="remove_rule", target=edit.text)
    if edit.op == "remove_rule":
        return Edit(op="add_rule", text=edit.target)
    if edit.op == "replace_rule":
        return Edit(op="replace_rule", target=edit.text, text=edit.target)
    raise ConflictError(f"The edit to the section {edit.section!r} cannot be undone by itself.")


def apply_edits(body: str, edits: Iterable[Edit]) -> str:
    """The edited body. Raises ConflictError if an edit's target is not there."""
    newline = "\r\n" if "\r\n" in body else "\n"
    for edit in edits:
        blocks = _blocks(body)
        start, end, text = _splice(blocks, edit)
        before, after = ("".join(block.source for block in part) for part in (blocks[:start], blocks[end:]))
        joint = newline if text and before and not before.endswith("\n") else ""
        body = before + joint + text.replace("\n", newline) + after
    return body


def _splice(blocks: list[_Block], edit: Edit) -> tuple[int, int, str]:
    """The range of blocks to replace, and their replacement."""
    if edit.op in ("replace_rule", "remove_rule"):
        target = one_line(edit.target)
        at = next((i for i, block in enumerate(blocks) if block.kind == "rule" and block.text == target), None)
        if at is None:
            raise ConflictError(f"The skill has no rule {target!r}.")
        marker = _MARKER.match(blocks[at].source)
        return (at, at + 1, f"{marker[0]}{one_line(edit.text)}\n" if marker and edit.op == "replace_rule" else "")

    title = one_line(edit.section).strip("# ") or DEFAULT_SECTION
    start = next((i for i, b in enumerate(blocks) if b.kind == "heading" and b.text.lower() == title.lower()), None)
    if start is None:
        if edit.op == "remove_section":
            raise ConflictError(f"The skill has no section {title!r}.")
        text = f"- {one_line(edit.text)}" if edit.op == "add_rule" else edit.text.strip()
        gap = "" if blocks and not blocks[-1].source.strip() else "\n"
        return len(blocks), len(blocks), f"{gap}## {title}\n\n{text}\n"

    # A new rule goes ahead of any subsection; a section edit takes the subsections with it.
    level = 6 if edit.op == "add_rule" else blocks[start].level
    end = next((i for i in range(start + 1, len(blocks)) if blocks[i].level <= level), len(blocks))
    if edit.op == "remove_section":
        return start, end, ""
    if edit.op == "replace_section":
        return start + 1, end, f"\n{edit.text.strip()}\n" + ("\n" if end < len(blocks) else "")
    last = max(i for i in range(start, end) if blocks[i].source.strip())
    marker = _MARKER.match(blocks[last].source) if blocks[last].kind == "rule" else None
    bullet = "\n- " if not marker else f"{int(marker[1]) + 1}. " if marker[1] else marker[0]
    return last + 1, last + 1, f"{bullet}{one_line(edit.text)}\n"


def _blocks(body: str) -> list[_Block]:
    """Headings, list items with their indented lines, and the rest. Code fences are opaque."""
    found: list[tuple[Literal["heading", "rule", "other"], list[str]]] = []
    fence = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", body):
        opens = _FENCE.match(line)
        if fence or (found and found[-1][0] == "rule" and line.startswith(("  ", "\t")) and line.strip()):
            found[-1][1].append(line)
        elif _HEADING.match(line[:500].rstrip()) and len(line) < 500:
            found.append(("heading", [line]))
        else:
            found.append(("rule" if _MARKER.match(line) else "other", [line]))
        if opens:
            fence = opens[1] if not fence else "" if opens[1].startswith(fence) else fence
    return [_Block(kind, "".join(lines)) for kind, lines in found]
