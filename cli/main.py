"""The entry point. Commands import what they need when they run, so that help is quick."""

import io
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from skillgrove.cli import approvals, build, demo, evolve, operations, skills, traces
from skillgrove.domain.errors import SkillgroveError
from skillgrove.domain.words import printable, single_spaced

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(demo.app, name="demo")
app.add_typer(skills.app, name="skills")
app.add_typer(traces.app, name="traces")
app.add_typer(operations.jobs, name="jobs")
app.command()(traces.learn)
app.add_typer(evolve.app)
app.add_typer(evolve.runs, name="runs")
app.add_typer(build.app)
app.add_typer(build.tasks, name="tasks")
app.add_typer(approvals.app)
app.add_typer(operations.app)


@app.callback()
def root(
    context: typer.Context,
    home: Annotated[Path | None, typer.Option(help="The library's folder.", show_default=".skillgrove")] = None,
) -> None:
    """Agents that get better at their job, and can show it."""
    context.obj = home


def main() -> None:
    logging.basicConfig(format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (SkillgroveError, OSError) as error:
        print(f"skillgrove: {printable(single_spaced(error))}", file=sys.stderr)
        sys.exit(1)
