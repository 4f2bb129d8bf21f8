"""`skillgrove evolve`, `compare` and `runs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Context, Option

from skillgrove.cli.session import (
    App,
    Day,
    Home,
    Json,
    Limit,
    Model,
    Save,
    User,
    open_grove,
    print_found,
    print_report,
    read_text,
)
from skillgrove.domain.words import when

if TYPE_CHECKING:
    from skillgrove import EvolveReport

app = typer.Typer()
runs = typer.Typer(no_args_is_help=True, help="See earlier runs of evolve, compare and build.")

EXIT_CODES = {"improved": 0, "no_gain": 3, "inconclusive": 4, "untested": 5}
_EXITS = "Exits with 0 if improved, 3 for no gain, 4 if inconclusive, 5 if untested, and 1 on an error."

Cases = Annotated[list[Path] | None, Option(help="A CSV, JSON or JSON Lines file of cases, or a folder. Repeatable.")]
Agent = Annotated[str | None, Option(help="The agent that runs the cases, as module:attribute.")]
Run = Annotated[str | None, Option(help="In place of an agent, a function run(skill_text, case), as module:attribute.")]
Score = Annotated[str | None, Option(help="exact, contains, numeric, judge, or a function as module:attribute.")]
Rollouts = Annotated[int | None, Option(help="The budget's rollouts.")]
Tokens = Annotated[int | None, Option(help="The budget's tokens.")]
Seconds = Annotated[float | None, Option(help="The budget's seconds.")]
Concurrency = Annotated[int | None, Option(help="Rollouts at a time.")]
LiveTools = Annotated[bool, Option("--live-tools", help="Let rollouts call tools that are not marked read-only.")]


@app.command(epilog=_EXITS)
def evolve(
    context: Context,
    name: Annotated[str, typer.Argument(help="The skill. One that does not exist is started from nothing.")],
    cases: Cases = None,
    traces: Annotated[Path | None, Option(help="Scored traces. With no cases either, the recorded runs.")] = None,
    since: Day = None,
    agent: Agent = None,
    run: Run = None,
    score: Score = None,
    rollouts: Rollouts = None,
    tokens: Tokens = None,
    seconds: Seconds = None,
    seed: int = 0,
    rounds: Annotated[int | None, Option(help="The most rounds.")] = None,
    candidates: Annotated[int | None, Option(help="How many texts race in a round.")] = None,
    analysts: Annotated[str | None, Option(help="clusters, or each.")] = None,
    focus: Annotated[str | None, Option(help="failures, successes or both.")] = None,
    max_chars: Annotated[int | None, Option(help="The hard cap on the evolved skill.")] = None,
    concurrency: Concurrency = None,
    live_tools: LiveTools = False,
    save: Save = None,
    model: Model = None,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Rewrite a skill from scored runs, and publish it if its gain holds on cases that steered nothing."""
    grove, given = open_grove(context, home, model), _arguments(context.params, "name", "since")
    if since and not traces:
        given["traces"] = grove.traces.list(user_id=user, app=app, skill=name, since=since.date(), limit=None)
    _end(grove.evolve(name, **given), save, json)


@app.command(epilog=_EXITS)
def compare(
    context: Context,
    a: Annotated[str, typer.Argument(help="A SKILL.md, or the name of a skill in the library.")],
    b: Annotated[str, typer.Argument(help="The same, for the text that should be better.")],
    cases: Cases = None,
    agent: Agent = None,
    run: Run = None,
    score: Score = None,
    rollouts: Rollouts = None,
    tokens: Tokens = None,
    seconds: Seconds = None,
    concurrency: Concurrency = None,
    live_tools: LiveTools = False,
    save: Save = None,
    model: Model = None,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    """Is B better than A, on all the cases? It changes no skill."""
    grove = open_grove(context, home, model)

    def text(which: str) -> str:
        path = Path(which, "SKILL.md") if Path(which).is_dir() else Path(which)
        is_path = path.exists() or path.suffix or "/" in which
        return read_text(path) if is_path else grove.skills.scoped(user_id=user, app=app).get(which).text

    _end(grove.compare(text(a), text(b), **_arguments(context.params, "a", "b")), save, json)


def _arguments(options: dict[str, Any], *others: str) -> dict[str, Any]:
    """A command's options as the arguments of `evolve` or `compare`, which have the same names."""
    given = {key: value for key, value in options.items() if key not in ("save", "model", "home", "json", *others)}
    budget, user = {key: given.pop(key) for key in ("rollouts", "tokens", "seconds")}, given.pop("user")
    return {**given, "cases": given["cases"] or None, "budget": budget, "user_id": user}


def _end(report: "EvolveReport", save: Path | None, json: bool) -> None:
    print_report(report, json, save)
    raise typer.Exit(EXIT_CODES[report.verdict])


@runs.command("list")
def list_(context: Context, limit: Limit = 50, home: Home = None, json: Json = False) -> None:
    """List the latest runs."""
    found = open_grove(context, home).runs.list(limit=limit)
    rows = [(run.id, when(run.created_at), run.kind, run.outcome or "unfinished", run.subject[:100]) for run in found]
    print_found(found, json, ["id", "when", "kind", "outcome", "of"], rows, "There has been no run.")


@runs.command()
def show(context: Context, id: str, home: Home = None, json: Json = False) -> None:
    """Print a run's report."""
    print_report(open_grove(context, home).runs.report(id), json)
