"""`skillgrove demo`."""

import logging
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from skillgrove.cli.operations import print_metrics
from skillgrove.cli.session import Json, Model, console, print_json, say
from skillgrove.domain.words import counted

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from skillgrove import Grove
    from skillgrove.examples.learn_demo import Round

app = typer.Typer(help="Watch an agent learn, on a real model.")

DEMO_HOME, EVOLVE_HOME, BUILD_HOME = (Path(f".skillgrove-demo{which}") for which in ("", "-evolve", "-build"))


@app.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        learn(context)


@app.command()
def learn(
    context: typer.Context,
    model: Model = None,
    rounds: Annotated[int, typer.Option(min=1, help="How many questions to ask.")] = 6,
    seed: Annotated[int, typer.Option(help="Seeds the local model.")] = 0,
    clean: Annotated[bool, typer.Option("--clean", help="Forget what earlier demos learned.")] = False,
    home: Annotated[Path | None, typer.Option(help="The demo's own library.", show_default=str(DEMO_HOME))] = None,
    json: Json = False,
) -> None:
    """An agent meets its tools' errors, a skill is written from the trace, and later rounds are served it."""
    from skillgrove.examples import learn_demo, warehouse

    name, chat, grove = _open(context, model, home or context.obj or DEMO_HOME, clean=clean, seed=seed)
    tasks = islice(warehouse.tasks(seed=grove.metrics().traces), rounds)
    played = learn_demo.rounds(warehouse.assistant(chat, [grove.middleware()]), tasks, grove)
    if json:
        print_json(
            {
                "rounds": list(played),
                "skills": [skill.text for skill in grove.skills.list()],
                "metrics": grove.metrics(),
            }
        )
        return
    say(f"Model: {name}. Library: {grove.settings.home}, {'warm' if grove.skills.list() else 'empty'}.")
    for number in range(1, rounds + 1):
        with console().status("The reviewer reads the last trace, and then the agent answers"):
            result = next(played)
        _print_round(number, result)
    grove.wait()
    say("\nThe library", "bold")
    for skill in grove.skills.list():
        say(skill.text)
    for job in grove.jobs.list("failed"):
        say(f"A review failed: {job.error}", "red")
    say("The gates", "bold")
    print_metrics(grove.metrics())


@app.command()
def evolve(
    context: typer.Context,
    model: Model = None,
    seed: Annotated[int, typer.Option(help="Draws the split, and seeds the local model.")] = 0,
    home: Annotated[
        Path | None, typer.Option(help="The demo's own library. It is emptied first.", show_default=str(EVOLVE_HOME))
    ] = None,
    json: Json = False,
) -> None:
    """A policy assistant rewrites its flawed skill, and the gain is measured on topics that it never saw."""
    from skillgrove.domain.views.sections import as_text
    from skillgrove.examples.policy import demo

    name, chat, grove = _open(context, model, home or context.obj or EVOLVE_HOME, clean=True, seed=seed)
    evolved = demo.evolve(grove, chat, seed)
    if not json:
        say(f"Model: {name}. Library: {grove.settings.home}.\n\n{evolved}\n")
    reported = demo.report(grove, chat, evolved.before, evolved.text)
    if json:
        return print_json({"evolve": evolved, "report": reported})
    shown = [section for section in reported.sections() if section.title != "Diff"]
    return say(f"V0 against V1, on questions that steered nothing\n\n{as_text(shown)}")


@app.command()
def build(
    context: typer.Context,
    model: Model = None,
    seed: Annotated[int, typer.Option(help="Seeds the local model.")] = 0,
    home: Annotated[
        Path | None, typer.Option(help="The demo's own library. It is emptied first.", show_default=str(BUILD_HOME))
    ] = None,
    json: Json = False,
) -> None:
    """A module of three functions is built in the sandbox, and packaged as a skill."""
    from skillgrove.examples import build_demo

    name, _, grove = _open(context, model, home or context.obj or BUILD_HOME, clean=True, seed=seed)
    report = grove.build(
        build_demo.TASK, workspace=context.with_resource(TemporaryDirectory(prefix="skillgrove-demo-"))
    )
    served = build_demo.served(grove, report)
    if json:
        print_json({"report": report, "skill_load": served})
    else:
        say(f"Model: {name}. Library: {grove.settings.home}.\n\n{report}")
        for call, text in served.items():
            say(f"\n{call}", "bold")
            say(text)
    raise typer.Exit(report.status != "packaged")


def _open(
    context: typer.Context, model: str | None, home: Path, *, clean: bool, seed: int
) -> tuple[str, "BaseChatModel", "Grove"]:
    from skillgrove import chat_model
    from skillgrove.examples.home import claim_home, demo_grove, demo_model

    logging.getLogger("skillgrove.adapters.local").setLevel(logging.INFO)
    home, name = claim_home(home, clean=clean), model or demo_model()
    chat = chat_model(name, **({"seed": seed} if name.startswith("local") else {}))
    return name, chat, context.with_resource(demo_grove(chat, home))


def _print_round(number: int, played: "Round") -> None:
    say(f"\nRound {number}: {played.question}", "bold")
    say(f"  skills   available: {', '.join(played.available) or 'none'}; served: {', '.join(played.served) or 'none'}")
    say(f"  calls    {', '.join(played.calls) or 'none'}", "yellow" if played.failed_calls else None)
    say(f"  answer   {played.answer} ({'right' if played.right else 'wrong'})", "green" if played.right else "red")
    say(f"  cost     {counted(len(played.calls), 'tool call')}, {played.tokens:,} tokens, {played.seconds:.1f} s")
