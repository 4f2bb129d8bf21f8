"""`skillgrove build` and `skillgrove tasks`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Context, Option

from skillgrove.cli.session import App, Home, Json, Limit, Model, Save, User, open_grove, print_found, print_report, say

if TYPE_CHECKING:
    from skillgrove import BuildReport, Grove
    from skillgrove.domain.build.report import QueuedTask

app = typer.Typer()
tasks = typer.Typer(no_args_is_help=True, help="Queue builds for a worker, and follow them.")

EXIT_CODES = {"packaged": 0, "completed": 0, "failed": 3, "needs_human": 4}
_UNDELIVERED, _LEARNING_SECONDS = 5, 60
_EXITS = "Exits with 0 if the work is delivered, 3 if it failed, 4 if it needs a person, 5 if it is left as a patch."

Role = Annotated[str | None, Option(help="This role's own model.", rich_help_panel="Models")]


def build(
    context: Context,
    goal: Annotated[str, Argument(help="A goal in words, or a task file. `tasks add` also takes a folder of them.")],
    workspace: Annotated[Path, Option(help="The folder that the result goes to.")] = Path(),
    verify: Annotated[list[str] | None, Option(help="A shell command that must pass at the end. Repeatable.")] = None,
    protect: Annotated[list[str] | None, Option(help="Files that must not change, as a pattern. Repeatable.")] = None,
    editable: Annotated[list[str] | None, Option(help="Checks that may change, as a pattern. Repeatable.")] = None,
    max_attempts: Annotated[int | None, Option(help="For each subtask.", show_default="3")] = None,
    priority: Annotated[str | None, Option(help="urgent, high, medium or low.")] = None,
    depends_on: Annotated[list[str] | None, Option(help="A task that must be delivered first. Repeatable.")] = None,
    tokens: Annotated[int | None, Option(help="The most that all roles may spend.")] = None,
    seconds: Annotated[float | None, Option(help="The most time.")] = None,
    sandbox: Annotated[str | None, Option(help="bubblewrap, docker, podman, or host, which confines nothing.")] = None,
    image: Annotated[str | None, Option(help="For docker and podman.")] = None,
    readable: Annotated[list[str] | None, Option(help="A further folder that commands can read. Repeatable.")] = None,
    network: Annotated[bool, Option("--network", help="Let commands reach the network.")] = False,
    package: Annotated[bool, Option(help="Make a skill of finished work.")] = True,
    model: Annotated[str | None, Option(help="For every role that has none.", rich_help_panel="Models")] = None,
    reviewer: Role = None,
    executor: Role = None,
    auditor: Role = None,
    stronger: Annotated[str | None, Option(help="The executor's, for retries.", rich_help_panel="Models")] = None,
    save: Save = None,
    home: Home = None,
    user: User = None,
    app: App = None,
    json: Json = False,
) -> None:
    given: dict[str, Any] = {
        k: v for k, v in context.params.items() if k not in ("goal", "model", "save", "home", "json", "user")
    }
    grove = open_grove(context, home, model)
    if context.command.name == "build":
        return _end(grove, grove.build(goal, user_id=user, **given), save, json)
    # The worker has a model of its own, so this one is written into the task.
    given |= {"reviewer": reviewer or model, "executor": executor or model}
    return _print_tasks(grove.tasks.add(Path(goal) if Path(goal[:200]).is_dir() else goal, user_id=user, **given), json)


app.command(help="Work on a goal until it is verified, deliver it, and package it as a skill.", epilog=_EXITS)(build)
tasks.command("add", help="Queue a goal, a task file or a folder of them.")(build)


def _end(grove: "Grove", report: "BuildReport", save: Path | None, json: bool) -> None:
    print_report(report, json, save)
    if any(step.state == "accepted" and len(step.attempts) > 1 for step in report.subtasks):
        grove.wait(_LEARNING_SECONDS)  # for what the failed attempts teach
    raise typer.Exit(EXIT_CODES[report.status] or _UNDELIVERED * (not report.delivered))


def _print_tasks(found: "list[QueuedTask]", json: bool) -> None:
    rows = [(task.id, task.name or "", task.status, task.priority, f"{task.goal[:60]} {task.detail}") for task in found]
    print_found(found, json, ["id", "name", "status", "priority", "goal"], rows, "There are no tasks.")


@tasks.command("list")
def list_(context: Context, limit: Limit = 50, home: Home = None, json: Json = False) -> None:
    """List the latest tasks."""
    _print_tasks(open_grove(context, home).tasks.list(limit=limit), json)


@tasks.command()
def show(context: Context, id: str, home: Home = None, json: Json = False) -> None:
    """Print a task's report, or where it stands."""
    queue = open_grove(context, home).tasks
    report = (task := queue.get(id)).has_report and queue.report(id)
    print_report(report, json) if report else _print_tasks([task], json)


@tasks.command(epilog=_EXITS)
def resume(
    context: Context,
    id: str,
    answer: Annotated[str | None, Option(help="To the question that it asked.")] = None,
    queue: Annotated[bool, Option("--queue", help="Leave it for a worker.")] = False,
    model: Model = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Go on with a task that asked a question, was stopped by an error, was cancelled or is blocked."""
    report = (grove := open_grove(context, home, model)).tasks.resume(id, answer, wait=not queue)
    _end(grove, report, None, json) if report else say(f"{id} is queued.")


@tasks.command()
def cancel(context: Context, id: str, home: Home = None) -> None:
    """Stop a task. Nothing of it reaches the workspace."""
    say(f"{open_grove(context, home).tasks.cancel(id).id} is cancelled.")
