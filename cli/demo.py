"""`skillgrove demo`."""

import logging
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skillgrove.cli.operations import print_metrics
from skillgrove.cli.session import Json, Model, console, print_json, say

if TYPE_CHECKING:
    from skillgrove.examples.learn_demo import Round

app = typer.Typer(help="Watch an agent learn, on a real model.")

DEMO_HOME = Path(".skillgrove-demo")


@app.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        learn(context)


@app.command()
def learn(
    context: typer.Context,
    model: Model = None,
    rounds: Annotated[int, typer.Option(min=1, help="How many questions to ask.")] = 6,
    clean: Annotated[bool, typer.Option("--clean", help="Forget what earlier demos learned.")] = False,
    home: Annotated[Path | None, typer.Option(help="The demo's own library.", show_default=str(DEMO_HOME))] = None,
    json: Json = False,
) -> None:
    """An agent meets its tools' errors, a skill is written from the trace, and later rounds are served it."""
    from skillgrove import chat_model
    from skillgrove.examples import learn_demo, warehouse

    logging.getLogger("skillgrove.adapters.local").setLevel(logging.INFO)
    home = learn_demo.claim_home(home or context.obj or DEMO_HOME, clean=clean)
    name = model or learn_demo.demo_model()
    chat = chat_model(name)
    grove = context.with_resource(learn_demo.demo_grove(chat, home))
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
    say(f"Model: {name}. Library: {home}, {'warm' if grove.skills.list() else 'empty'}.")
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


def _print_round(number: int, played: "Round") -> None:
    say(f"\nRound {number}: {played.question}", "bold")
    say(f"  skills   available: {', '.join(played.available) or 'none'}; served: {', '.join(played.served) or 'none'}")
    say(f"  calls    {', '.join(played.calls) or 'none'}", "yellow" if played.failed_calls else None)
    say(f"  answer   {played.answer} ({'right' if played.right else 'wrong'})", "green" if played.right else "red")
    say(f"  cost     {len(played.calls)} tool calls, {played.tokens:,} tokens, {played.seconds:.1f} s")
