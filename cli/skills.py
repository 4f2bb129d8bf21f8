"""`skillgrove skills`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Context

from skillgrove.cli.session import (
    App,
    By,
    Home,
    Json,
    Note,
    User,
    open_skills,
    print_diff,
    print_found,
    print_json,
    print_report,
    print_table,
    say,
)

app = typer.Typer(no_args_is_help=True, help="See the library, and change it by hand.")

Name = Annotated[str, typer.Argument(help="The skill's name.")]
Which = Annotated[str | None, typer.Argument(help="A revision's number or id.")]


def print_skills(skills: list[Any], as_json: bool, empty: str) -> None:
    if as_json:
        print_json(
            [
                {"name": s.name, "description": s.description, "scope": s.scope, "revision_id": s.revision_id}
                for s in skills
            ]
        )
    else:
        rows = [(f"{s.name} ({s.scope})" if s.scope_key else s.name, s.description) for s in skills]
        print_table(["name", "description"], rows, empty)


@app.command("list")
def list_(
    context: Context,
    everyone: Annotated[bool, typer.Option("--everyone", help="Take in every user's and app's skills.")] = False,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """List the active skills."""
    found = open_skills(context, home, user, app).list(everyone=everyone)
    print_skills(found, json, "No skills yet. Add some with `skillgrove skills add FOLDER`.")


@app.command()
def show(
    context: Context, name: Name, home: Home = None, user: User = None, app: App = None, json: Json = False
) -> None:
    """Print a skill."""
    skill = open_skills(context, home, user, app).get(name)
    if json:
        fields = ("name", "description", "scope", "revision_id", "body", "text")
        print_json({field: getattr(skill, field) for field in fields} | {"files": skill.paths})
    else:
        say(skill.text.rstrip() + (f"\n\nFiles: {', '.join(skill.paths)}" if skill.paths else ""))


@app.command()
def search(
    context: Context,
    text: Annotated[list[str], typer.Argument(help="A request, as a user would put it.")],
    k: Annotated[int, typer.Option("-k", min=1, help="How many to show.")] = 5,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Find the skills nearest to a text."""
    print_skills(open_skills(context, home, user, app).search(" ".join(text), k), json, "Nothing matches.")


@app.command()
def add(
    context: Context,
    paths: Annotated[list[Path], typer.Argument(help="A skill's folder, or a tree of them.")],
    by: By = None,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Take in skills that people wrote. Exits with 1 if none could be read."""
    skills = open_skills(context, home, user, app)
    results = [result for path in paths for result in skills.add(path, by=by)]
    counts = Counter(result.status for result in results)
    if json:
        print_json(results)
    else:
        for result in results:
            if result.notes or len(results) <= 20:
                what = f"{result.name} ({result.path})" if result.name else result.path
                style = "yellow" if result.status in ("held", "skipped") else None
                say(": ".join(filter(None, [f"{result.status} {what}", "; ".join(result.notes)])), style)
        say(", ".join(f"{count} {status}" for status, count in counts.items()) + ".", "bold")
        if counts["held"]:
            say("See what is held with `skillgrove pending`.")
    raise typer.Exit(counts["skipped"] == len(results))


@app.command()
def export(
    context: Context,
    folder: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace different skills of the same names.")] = False,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Write the active skills as Agent Skills folders."""
    written = open_skills(context, home, user, app).export(folder, overwrite=overwrite)
    print_json(written) if json else say(f"{folder} holds the library's {len(written)} skills.")


@app.command()
def history(
    context: Context, name: Name, home: Home = None, user: User = None, app: App = None, json: Json = False
) -> None:
    """List a skill's revisions."""
    from skillgrove.domain.views.dossier import HISTORY_COLUMNS, row_of

    revisions = open_skills(context, home, user, app).history(name)
    print_found(revisions, json, HISTORY_COLUMNS, map(row_of, revisions), "")


@app.command()
def diff(
    context: Context,
    name: Name,
    old: Which = None,
    new: Which = None,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Show a skill's latest change, or compare two of its revisions."""
    text = open_skills(context, home, user, app).diff(name, old, new)
    print_json({"diff": text}) if json else print_diff(text or "They are the same.")


@app.command()
def why(
    context: Context,
    name: Name,
    rule: Annotated[str, typer.Argument(help="Any part of one rule.")] = "",
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Show the lessons and traces that a skill's rules came from."""
    lessons = open_skills(context, home, user, app).why(name, rule)
    if json:
        return print_json(lessons)
    for lesson in lessons:
        say(lesson.text, "bold")
        say(f"  {lesson.state}; basis: {lesson.basis}; traces: {' '.join(lesson.traces)}")
    return None if lessons else say("No learned rule matches.")


@app.command()
def stats(
    context: Context,
    name: Annotated[str | None, typer.Argument(help="One skill's name.", show_default="all")] = None,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Show each skill's uses, its effect on success and tokens, and whether it has paid for itself."""
    print_report(open_skills(context, home, user, app).stats(name), json)


@app.command()
def trial(context: Context, id: str, by: By = None, note: Note = "", home: Home = None) -> None:
    """Try a revision that is in pending_eval on a share of the live threads."""
    started = open_skills(context, home).trial(id, by=by, note=note)
    say(f"{started.revision_id} is served to {1 - started.share:.0%} of the matching threads. Outcomes will decide.")


@app.command()
def rollback(
    context: Context,
    name: Name,
    to: Which = None,
    by: By = None,
    note: Note = "",
    home: Home = None,
    user: User = None,
    app: App = None,
) -> None:
    """Go back one revision, or to a named one."""
    say(f"{open_skills(context, home, user, app).rollback(name, to, by=by, note=note).label} is active.")


def _add_change(verb: str, done: str, summary: str) -> None:
    @app.command(verb, help=summary)
    def change(
        context: Context,
        name: Name,
        by: By = None,
        note: Note = "",
        home: Home = None,
        user: User = None,
        app: App = None,
    ) -> None:
        say(f"{getattr(open_skills(context, home, user, app), verb)(name, by=by, note=note).label} is {done}.")


_add_change("retire", "retired", "Stop serving a skill. Its history stays.")
_add_change("restore", "active", "Serve a retired skill again.")
_add_change("pin", "pinned", "Freeze a skill against any change.")
_add_change("unpin", "no longer pinned", "Let a pinned skill change again.")
_add_change("share", "shared", "Approve a user's skill for their app, or an app's for everyone.")
