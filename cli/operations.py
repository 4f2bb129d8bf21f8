"""`skillgrove worker`, `copy`, `backup`, `curate`, `metrics`, `report`, `doctor` and `jobs`."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Context

from skillgrove.cli.session import (
    Home,
    Json,
    Limit,
    Model,
    open_grove,
    print_found,
    print_json,
    print_report,
    print_table,
    say,
)
from skillgrove.domain.errors import SettingsError
from skillgrove.domain.words import when

if TYPE_CHECKING:
    from skillgrove.domain.records import Metrics

app = typer.Typer()
jobs = typer.Typer(no_args_is_help=True, help="See the background jobs, and retry or cancel them.")


@app.command()
def worker(
    context: Context,
    drain: Annotated[bool, typer.Option("--drain", help="Stop when the queue is empty.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Do one subtask of one build, and stop. For cron.")] = False,
    threads: Annotated[int, typer.Option(min=1, help="Builds at a time, and as many reviews beside them.")] = 2,
    model: Model = None,
    home: Home = None,
) -> None:
    """Run queued builds and reviews, until stopped."""
    grove = open_grove(context, home, model, workers=0 if once else threads)
    if not grove.settings.model:
        raise SettingsError("A worker needs a model. Pass --model, or set SKILLGROVE_MODEL.")
    through = f", through Temporal at {grove.settings.temporal}" if grove.settings.temporal and not once else ""
    say(f"Working on {grove.location} with {grove.settings.model}{through}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its jobs are handed back at once
    grove.tasks.work(once=True) if once else grove.work(threads=threads, drain=drain)
    raise typer.Exit(not (grove.settings.temporal or grove.wait()))


@app.command()
def copy(
    context: Context,
    database: Annotated[str, typer.Argument(help="An empty database, as postgresql://user@host/name.")],
    home: Home = None,
    json: Json = False,
) -> None:
    """Copy the whole library into Postgres. The original stays as it is."""
    _print_copied(open_grove(context, home).copy_to(database), json, "Set `database` to that URL to use it.")


@app.command()
def backup(context: Context, folder: Path, home: Home = None, json: Json = False) -> None:
    """Write a consistent copy of the library into a new folder, while it is in use."""
    _print_copied(open_grove(context, home).backup(folder), json, f"It opens with --home {folder}.")


def _print_copied(rows: dict[str, int], json: bool, then: str) -> None:
    named = ", ".join(f"{rows.get(table, 0):,} {table}" for table in ("skills", "revisions", "traces", "checkpoints"))
    print_json(rows) if json else say(f"Copied {named}, and all that goes with them. {then}")


@app.command()
def curate(
    context: Context,
    read_only: Annotated[
        list[str] | None, typer.Option(help="A tool of imported traces that recipes may call.")
    ] = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Weigh trials, find recipes, merge twins, archive what is unused and flag the rest. It needs no model."""
    print_report(open_grove(context, home).curate(read_only=read_only or []), json)


def print_metrics(metrics: "Metrics") -> None:
    def by_gate(counts: dict[str, int]) -> str:
        return ", ".join(f"{count} by {gate}" for gate, count in counts.items()) or "0"

    rows = [
        (name.replace("_", " "), by_gate(value) if isinstance(value, dict) else value)
        for name, value in metrics
        if name != "usage"
    ]
    rows += [(f"{role} role", f"{used.calls} calls, {used.tokens:,} tokens") for role, used in metrics.usage.items()]
    print_table(["counter", "value"], rows, "")


@app.command()
def metrics(context: Context, home: Home = None, json: Json = False) -> None:
    """Show the gate counters, the queue and what learning has spent."""
    (print_json if json else print_metrics)(open_grove(context, home).metrics())


@app.command()
def report(
    context: Context,
    file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("skillgrove-report.html"),
    runs: Annotated[int, typer.Option(min=0, help="How many of the latest evolve runs, and builds, to show.")] = 20,
    home: Home = None,
) -> None:
    """Write one HTML page: the skills, what waits, payback, evolve runs and builds."""
    say(f"Wrote {open_grove(context, home).report(file, runs=runs)}. Open it in a browser.")


@app.command()
def doctor(context: Context, model: Model = None, home: Home = None, json: Json = False) -> None:
    """Check the store, the sandbox and the model. Exits with 1 if a check fails."""
    checks = open_grove(context, home, model).doctor()
    rows = [(check.status, check.name, check.detail) for check in checks]
    print_found(checks, json, ["", "check", "detail"], rows, "")
    raise typer.Exit(any(check.status == "failed" for check in checks))


@jobs.command("list")
def list_(
    context: Context,
    status: Literal["queued", "running", "done", "failed", "cancelled"] | None = None,
    limit: Limit = 50,
    home: Home = None,
    json: Json = False,
) -> None:
    """List the latest jobs."""
    found = open_grove(context, home).jobs.list(status, limit=limit)
    rows = [(job.id, when(job.created_at), job.status, job.attempts, job.subject_id, job.error or "") for job in found]
    print_found(found, json, ["id", "made", "status", "tries", "subject", "cause"], rows, "No jobs.")


@jobs.command()
def retry(
    context: Context,
    id: Annotated[str | None, typer.Argument(help="A job's id.", show_default="every failed job")] = None,
    home: Home = None,
) -> None:
    """Queue failed or cancelled jobs again."""
    queue = open_grove(context, home).jobs
    ids = [id] if id else [job.id for job in queue.list("failed", limit=None)]
    say(f"Queued {len([queue.retry(each) for each in ids])} again.")


@jobs.command()
def cancel(context: Context, id: str, home: Home = None) -> None:
    """Stop a job."""
    say(f"{open_grove(context, home).jobs.cancel(id).id} is cancelled.")
