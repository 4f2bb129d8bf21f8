"""`skillgrove traces`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Context

from skillgrove.cli.session import (
    App,
    By,
    Day,
    Home,
    Json,
    Limit,
    Model,
    User,
    open_grove,
    print_found,
    print_json,
    say,
)
from skillgrove.domain.words import when

app = typer.Typer(no_args_is_help=True, help="See the recorded runs, import more, or erase them.")

TracePath = Annotated[Path, typer.Argument(help="A JSON or JSON Lines file, gzipped or not, or a folder of them.")]


@app.command("list")
def list_(
    context: Context,
    thread: Annotated[str | None, typer.Option(help="Only this thread's.")] = None,
    skill: Annotated[str | None, typer.Option(help="Only those that were served this skill.")] = None,
    since: Day = None,
    until: Day = None,
    min_score: float | None = None,
    max_score: float | None = None,
    limit: Limit = 50,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """List the latest runs."""
    traces = open_grove(context, home).traces.list(
        user_id=user,
        app=app,
        thread_id=thread,
        skill=skill,
        since=since and since.date(),
        until=until and until.date(),
        min_score=min_score,
        max_score=max_score,
        limit=limit,
    )
    rows = [
        (
            t.id,
            when(t.created_at),
            t.scope,
            "error" if t.error else "-" if t.score is None else t.score,
            t.request[:100],
        )
        for t in traces
    ]
    print_found(traces, json, ["id", "when", "scope", "score", "request"], rows, "No runs are recorded.")


@app.command("import")
def import_(
    context: Context, path: TracePath, home: Home = None, user: User = None, app: App = None, json: Json = False
) -> None:
    """Store traces from files, redacted. Importing a file again adds nothing."""
    result = open_grove(context, home).traces.add(path, user_id=user, app=app)
    if json:
        return print_json(result)
    for problem in result.problems:
        say(problem, "yellow")
    return say(
        f"Imported {result.traces} traces, {result.unscored} of them unscored; {result.bad_records} bad records."
    )


def learn(
    context: Context,
    path: TracePath,
    model: Model = None,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Review the traces in a file or folder now, one by one."""
    from skillgrove import read_traces

    grove, reports = open_grove(context, home, model), []
    for trace in read_traces(path):
        reports.append(report := grove.learn(trace, user_id=user, app=app))
        if not json:
            what = f" {report.revision.label}" if report.revision else ""
            say(f"{report.trace_id}: {report.status}{what}" + (f" ({report.reason})" if report.reason else ""))
    if json:
        print_json(reports)


@app.command()
def show(context: Context, id: str, home: Home = None, json: Json = False) -> None:
    """Print one run, as it was stored."""
    trace = open_grove(context, home).traces.get(id)
    if json:
        return print_json(trace)
    say(f"{trace.id}  {when(trace.created_at)}  {trace.scope}", "bold")
    say(f"thread: {trace.thread_id or 'none'}; score: {'none' if trace.score is None else trace.score} {trace.note}")
    for position, message in enumerate(trace.messages):
        calls = [f"{call['name']}({call['args']})" for call in getattr(message, "tool_calls", ())]
        say(f"{message.type}: {' '.join([message.text, *calls]).strip()}", "dim" if position < trace.start else None)
    return say(trace.error, "red") if trace.error else None


@app.command()
def forget(
    context: Context,
    id: Annotated[str | None, typer.Argument(help="A trace's id.")] = None,
    user: Annotated[str | None, typer.Option(help="Erase all of this user's data.")] = None,
    app: App = None,
    by: By = None,
    home: Home = None,
) -> None:
    """Erase a trace or a user, with every rule that rests only on them. It cannot be undone."""
    say(f"Erased {open_grove(context, home).forget(id, user_id=user, app=app, by=by)} traces, and what rested on them.")
