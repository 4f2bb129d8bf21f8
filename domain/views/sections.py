"""A report as sections, which print as plain text and show in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from skillgrove.domain.records import Spent
from skillgrove.domain.words import printable, single_spaced


class Section(NamedTuple):
    """A table under a title, or else lines of text. In `diff` lines, the first character gives the colour."""

    title: str
    lines: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    diff: bool = False
    chart: Callable[[], str] | None = None  # gives an image's address, and is called only for HTML


class Report(BaseModel, ABC):
    @abstractmethod
    def sections(self) -> list[Section]: ...

    def save(self, path: str | PathLike[str]) -> None:
        """Write all of it, as JSON."""
        Path(path).expanduser().write_text(self.model_dump_json(indent=2), encoding="utf-8")

    def __str__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return as_html(self.sections())


def cost(spent: Spent, lead: str, *more: str) -> Section:
    rows = [[role, usage.calls, f"{usage.tokens:,}"] for role, usage in spent.by_role.items()]
    return Section(
        "Cost", [f"{lead}{spent.tokens:,} tokens, {spent.seconds:.0f} s", *more], ["role", "calls", "tokens"], rows
    )


def as_text(sections: Iterable[Section]) -> str:
    parts = []
    for section in filter(_is_filled, sections):
        table = [[single_spaced(cell) for cell in row] for row in (section.columns, *section.rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        rows = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table] if section.rows else []
        parts.append("\n".join([section.title, *(f"  {line}".rstrip() for line in (*rows, *section.lines))]))
    return printable("\n\n".join(parts))


def as_html(sections: Iterable[Section]) -> str:
    parts = []
    for section in (each for each in sections if each.chart or _is_filled(each)):
        parts.append(f"<h4>{(title := _text(section.title))}</h4>")
        if section.chart:
            parts.append(f'<img alt="{title}" style="max-width:100%" src="{section.chart()}">')
        if section.rows:
            rows = [_row("th", section.columns), *(_row("td", row) for row in section.rows)]
            parts.append(f"<table>{''.join(rows)}</table>")
        if section.lines:
            lines = "\n".join(_line(line, section.diff) for line in section.lines)
            parts.append(f'<pre style="white-space:pre-wrap;overflow-wrap:anywhere">{lines}</pre>')
    # The classes keep a notebook from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _is_filled(section: Section) -> bool:
    return bool(section.lines or section.rows)


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{_text(cell)}</{tag}>' for cell in cells) + "</tr>"


def _line(line: str, diff: bool) -> str:
    colour = diff and {"+": "#1a7f37", "-": "#cf222e"}.get(line[:1])
    return f'<span style="color:{colour}">{_text(line)}</span>' if colour else _text(line)


def _text(given: object) -> str:
    return escape(printable(given))
