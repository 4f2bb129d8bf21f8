"""A skill's body as passages, the least that can be cut by itself: a sentence, a code block or a table."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from skillgrove.domain.words import folded

_UNIT = re.compile(
    r"(?P<whole>^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:^[ \t]*(?P=fence)[^\n]*|\Z)|^[ \t]*\|[^\n]*(?:\n[ \t]*\|[^\n]*)*)"
    r"|^#{1,6}[ \t][^\n]*"
    r"|^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?"
    r"(?P<prose>\S[^\n]*(?:\n(?![ \t]*(?:[-*+][ \t]|\d{1,9}[.)][ \t]|#{1,6}[ \t]|`{3}|~{3}|\||\r?$))[^\n]*)*)",
    re.MULTILINE | re.DOTALL,
)
_BREAK = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][\"”')*]*(\s+)(?=[^\sa-z])|[。！？]()(?=.)")


class Passage(NamedTuple):
    """`start` and `end` bound its text, and `unit` the lines of the paragraph or list item that it is part of."""

    text: str
    start: int
    end: int
    unit: tuple[int, int]


@lru_cache(64)
def passages(body: str) -> list[Passage]:
    """In order. Headings are not among them."""
    found = []
    for unit in _UNIT.finditer(body):
        lines = (unit.start(), min(unit.end() + 1, len(body)))
        spans = [unit.span()] if unit["whole"] else _sentences(unit) if unit["prose"] else []
        found += [
            Passage(body[start:end].strip(), start, end, lines) for start, end in spans if body[start:end].strip()
        ]
    return found


def _sentences(unit: re.Match[str]) -> Iterator[tuple[int, int]]:
    start, end = unit.start("prose"), unit.start("prose") + len(unit["prose"].rstrip())
    for gap in _BREAK.finditer(unit.string, start, end):
        yield start, gap.start(gap.lastindex or 0)
        start = gap.end()
    yield start, end


def without(body: str, cut: Collection[str]) -> str:
    """The body without these passages. An item or a paragraph that is left empty goes too; the rest keeps its bytes."""
    units: dict[tuple[int, int], list[Passage]] = {}
    for passage in passages(body) if cut else ():
        units.setdefault(passage.unit, []).append(passage)
    out, position = "", 0
    for (start, end), parts in units.items():
        kept = [i for i, part in enumerate(parts) if part.text not in cut]
        if len(kept) == len(parts):
            continue
        out, position = out + body[position:start], end
        if kept:
            joined = "".join(body[parts[i].start : parts[i + 1].start if i != kept[-1] else parts[i].end] for i in kept)
            out += body[start : parts[0].start] + joined + body[parts[-1].end : end]
        elif re.search(r"(?:\A|\n\r?\n)\Z", out[-3:]) and (blank := re.match(r"\r?\n", body[end : end + 2])):
            position += blank.end()
    return out + body[position:]


def missing(texts: Collection[str], body: str) -> list[str]:
    """Those of the passages that the body does not have."""
    there = {folded(passage.text) for passage in passages(body)}
    absent = (text for text in texts if folded(text) not in there)
    return [text for text in absent if not {folded(part.text) for part in passages(text)} <= there]
