"""The tasks of the learning benchmark. The method was developed on `demo` and `tuning`, and never on `held-out`."""

import random
import re
from collections.abc import Callable
from typing import NamedTuple

from langchain_core.tools import BaseTool, ToolException, tool

from skillgrove.examples import warehouse
from skillgrove.examples.warehouse import Task, figure


@tool
def ticket_age(ticket: str) -> dict[str, int]:
    """Find how many days a support ticket has been open."""
    if not (known := re.fullmatch(r"HELP/(\d+)", ticket)):
        raise ToolException(f"No ticket {ticket}. Ticket references look like HELP/<number>.")
    return {"days_open": figure(known[1])}


@tool
def channel_members(channel: str) -> dict[str, int]:
    """Count the members of a chat channel."""
    if not (known := re.fullmatch(r"#([A-Za-z]+)", channel)):
        raise ToolException("Channel not found: channel names must start with '#'.")
    return {"members": figure(known[1])}


@tool
def server_load(host: str) -> dict[str, int]:
    """Read a server's CPU load, in percent."""
    if not (known := re.fullmatch(r"([A-Za-z]+)\.lan", host)):
        raise ToolException(f"Cannot resolve '{host}'. Host names end in '.lan'.")
    return {"percent": figure(known[1])}


@tool
def paint_price(colour: str) -> dict[str, int]:
    """Look up the price of a tin of paint, in euros."""
    if not colour.isupper():
        raise ToolException(f"'{colour}' is not in the catalogue. Colours are written in capital letters.")
    return {"euros": figure(colour)}


@tool
def invoice_total(invoice: str) -> dict[str, int]:
    """Get an invoice's total, in pounds."""
    if not (known := re.fullmatch(r"INV_(\d+)", invoice)):
        raise ToolException(f"Invoice '{invoice}' was not found. Put 'INV_' before the invoice number.")
    return {"pounds": figure(known[1])}


@tool
def queue_length(queue: str) -> dict[str, int]:
    """Count the jobs that wait in a queue."""
    if not (known := re.fullmatch(r"jobs:([A-Za-z]+)", queue)):
        raise ToolException(f"There is no queue '{queue}'. Queue keys have the form jobs:<name>.")
    return {"waiting": figure(known[1])}


class Family(NamedTuple):
    tool: BaseTool
    questions: list[str]
    keys: Callable[[], list[str]]


def _numbers() -> list[str]:
    return [str(number) for number in range(100, 10_000)]


_CITIES = "Oslo Riga Milan Nantes Bristol Dresden Gdansk Aarhus Bilbao Naples Linz Brno Lille Geneva Derby Parma"

SUITES = {
    "demo": [
        Family(warehouse.stock_level, warehouse.STOCK_QUESTIONS, _numbers),
        Family(warehouse.shift_staff, warehouse.STAFF_QUESTIONS, _CITIES.split),
    ],
    "tuning": [
        Family(
            ticket_age,
            ["How many days has ticket {} been open?", "How old is support ticket {}?", "Find the age of ticket {}."],
            _numbers,
        ),
        Family(
            channel_members,
            [
                "How many members does the {} channel have?",
                "Count the people in the {} channel.",
                "How big is the {} channel?",
            ],
            "design sales support finance hiring travel security research legal lunch".split,
        ),
        Family(
            server_load,
            ["What is the CPU load on server {}?", "How busy is the server {}?", "Read the load of host {}."],
            "falcon otter maple comet delta orion pluto cedar raven tiger".split,
        ),
        Family(
            paint_price,
            ["How much is a tin of {} paint?", "What does {} paint cost?", "Look up the price of the {} paint."],
            "red green blue yellow white black orange purple grey brown".split,
        ),
    ],
    "held-out": [
        Family(
            invoice_total,
            [
                "What is the total of invoice {}?",
                "How much was invoice {} for?",
                "Get the amount on invoice number {}.",
            ],
            _numbers,
        ),
        Family(
            queue_length,
            ["How many jobs wait in the {} queue?", "How long is the {} queue?", "Count the waiting jobs in queue {}."],
            "billing email export imaging audit search backup payroll upload reports alerts orders archive".split,
        ),
    ],
}


def split(families: list[Family], seed: int, *, learn: int, report: int) -> tuple[list[Task], list[Task]]:
    """So many tasks a family to learn from, and so many in all to report on. They have no key in common."""
    chance, each = random.Random(seed), report // len(families)
    drawn = [
        [
            Task(chance.choice(family.questions).format(key), figure(key))
            for key in chance.sample(family.keys(), learn + each)
        ]
        for family in families
    ]
    return [task for tasks in drawn for task in tasks[:learn]], [task for tasks in drawn for task in tasks[learn:]]
