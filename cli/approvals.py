"""`skillgrove pending`, `approve`, `reject` and `audit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Context

from skillgrove.cli.session import (
    App,
    By,
    Home,
    Json,
    Limit,
    Note,
    User,
    open_skills,
    print_diff,
    print_found,
    print_json,
    read_text,
    say,
)
from skillgrove.domain.words import when

app = typer.Typer()

Id = Annotated[str, typer.Argument(help="A revision's id, or its first few characters.")]


@app.command()
def pending(
    context: Context, limit: Limit = 50, home: Home = None, user: User = None, app: App = None, json: Json = False
) -> None:
    """Show the changes that wait for a person or for evidence."""
    skills = open_skills(context, home, user, app)
    skills.refresh()
    waiting = skills.pending()
    found = [(r, skills.diff(r.id), skills.sources_of(r.id)) for r in (waiting if json else waiting[-limit:])]
    if json:
        return print_json([{**r.model_dump(), "diff": diff, "traces": traces} for r, diff, traces in found])
    for revision, diff, traces in found:
        say(f"{revision.id}  {revision.action} {revision.name}  ({revision.scope})  {revision.status}", "bold")
        say(
            f"from {revision.source}, {when(revision.created_at)}"
            + (f"; traces: {' '.join(traces[:5])}" if traces else "")
        )
        for reason in revision.reasons:
            say(reason, "yellow")
        print_diff(diff + "\n")
    cure = " Decide with `skillgrove approve ID` or `skillgrove reject ID`." if waiting else ""
    return say(f"{len(waiting)} waiting{f', the latest {limit} shown' * (len(waiting) > limit)}.{cure}")


@app.command()
def approve(
    context: Context,
    id: Id,
    text: Annotated[Path | None, typer.Option(help="A SKILL.md to approve in place of the proposed one.")] = None,
    edit: Annotated[bool, typer.Option("--edit", help="Change the text in $EDITOR first.")] = False,
    by: By = None,
    note: Note = "",
    home: Home = None,
    json: Json = False,
) -> None:
    """Make a waiting change active. An edited text passes the gates again."""
    skills = open_skills(context, home)
    edited = _edit(skills.revision(id).text) if edit else read_text(text) if text else None
    revision = skills.approve(id, by=by, note=note, text=edited)
    print_json(revision) if json else say(
        f"{revision.name} is retired." if revision.action == "retire" else f"{revision.label} is active."
    )


def _edit(text: str) -> str | None:
    import os
    import shlex
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "SKILL.md")).write_bytes(text.encode())
        if subprocess.call([*shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"), path]):
            raise typer.Abort
        return edited if (edited := read_text(path)) != text else None


@app.command()
def reject(context: Context, id: Id, by: By = None, note: Note = "", home: Home = None, json: Json = False) -> None:
    """Refuse a waiting change. Its lessons are not proposed again."""
    revision = open_skills(context, home).reject(id, by=by, note=note)
    print_json(revision) if json else say(f"{revision.label} is rejected.")


@app.command()
def audit(
    context: Context,
    name: Annotated[str | None, typer.Argument(help="One skill's name.")] = None,
    limit: Limit = 100,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Show who did what to the library, when, and why."""
    entries = open_skills(context, home, user, app).audit(name, limit=limit)
    rows = [
        (when(e.at), e.actor, e.action, e.skill, e.revision_id[:8], f"{e.gate}: {e.reason}" if e.gate else e.reason)
        for e in entries
    ]
    print_found(entries, json, ["when", "who", "what", "skill", "revision", "why"], rows, "Nothing yet.")
