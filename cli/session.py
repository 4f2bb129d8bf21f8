"""What all commands share: their options, their library, and how they print."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skillgrove.domain.errors import InputError
from skillgrove.domain.text import decode
from skillgrove.domain.words import printable, single_spaced

if TYPE_CHECKING:
    from rich.console import Console

    from skillgrove import Grove
    from skillgrove.domain.views.sections import Report
    from skillgrove.skills import Skills

Home = Annotated[Path | None, typer.Option(help="The library's folder.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
User = Annotated[str | None, typer.Option(help="Act in this user's scope.")]
App = Annotated[str | None, typer.Option("--app", help="Act in this app's scope.")]
By = Annotated[str | None, typer.Option(help="Who does this.", show_default="you")]
Note = Annotated[str, typer.Option(help="Why, for the audit trail.", show_default=False)]
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="A day, which counts whole.")]
Save = Annotated[Path | None, typer.Option(help="Also write the report to this file, as JSON.", dir_okay=False)]
Limit = Annotated[int, typer.Option(min=1, help="Show the latest so many.")]
Model = Annotated[str | None, typer.Option(help="provider:name, local or local:PATH.gguf.")]

_MOST_FRAMED_ROWS = 200


def open_grove(context: typer.Context, home: Path | None, model: str | None = None, *, workers: int = 0) -> "Grove":
    """Unless it asks for workers, a command starts no background work."""
    from skillgrove import Grove

    return context.with_resource(Grove(model, home=home or context.obj, workers=workers))


def open_skills(context: typer.Context, home: Path | None, user: str | None = None, app: str | None = None) -> "Skills":
    return open_grove(context, home).skills.scoped(user_id=user, app=app)


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def say(text: object = "", style: str | None = None) -> None:
    console().print(printable(text), style=style, soft_wrap=True)


def print_json(data: Any) -> None:
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(data), indent=2))


def print_report(report: "Report", json: bool, save: Path | None = None) -> None:
    print_json(report) if json else say(report)
    if save:
        report.save(save)


def print_found(
    found: object, json: bool, columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str
) -> None:
    print_json(found) if json else print_table(columns, rows, empty)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """A long table, or one for a pipe, is plain tab-separated lines."""
    from rich.table import Column, Table

    cells, out = [[printable(single_spaced(cell)) for cell in row] for row in rows], console()
    if not cells:
        say(empty)
    elif len(cells) > _MOST_FRAMED_ROWS or not out.is_terminal:
        print("\n".join("\t".join(row) for row in cells))
    else:
        table = Table(*(Column(name, no_wrap=name != columns[-1]) for name in columns), box=None, pad_edge=False)
        for row in cells:
            table.add_row(*row)
        out.print(table)


def print_diff(diff: str) -> None:
    from rich.text import Text

    styles = {"+": "green", "-": "red", "@": "cyan"}
    lines = (Text(line, styles.get(line[:1], "")) for line in printable(diff).split("\n"))
    console().print(Text("\n").join(lines), soft_wrap=True)
