"""The tasks. Each has a starting skill, cases to learn from, and a test set that no method sees."""

import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from langchain_core.tools import BaseTool, tool

from benchmarks import suites
from benchmarks.corpus import read_rows
from skillgrove import Case, InputError, Skill, read_cases
from skillgrove.examples import warehouse
from skillgrove.examples.policy import assistant, demo


class Task(NamedTuple):
    """`frame` is the start without its rules, and `written` a skill that knows the job. `calls` limits a turn."""

    name: str
    frame: str
    rules: str
    written: str
    learn: list[Case]
    test: list[Case]
    tools: list[BaseTool]
    calls: int
    score: Callable[[Case, str], tuple[float, str]] | None = None

    @property
    def start(self) -> str:
        return f"{self.frame}\n\n{self.rules}"

    def skill(self, body: str) -> Skill:
        return Skill.compose(self.name, "Use for every request.", body)


def policy(_: Path | None) -> Task:
    """The evolve demo. Two rules of its skill do harm."""
    frame, first, rest = Skill.parse((demo.V0 / "SKILL.md").read_text("utf-8")).body.partition("If an employee")
    written = (
        "You help the staff of Larkfield Instruments with company policy.\n\n## Rules\n\n"
        "- Call search_handbook for every question. Answer from its result, and give no outside information.\n"
        "- Users may be wrong. When the user corrects you, call search_handbook again, and answer from its result."
    )
    cases = read_cases(demo.TO_LEARN), read_cases(demo.TO_REPORT)
    return Task(assistant.SKILL, frame.strip(), first + rest, written, *cases, [assistant.search_handbook], 4)


@tool
def parcel_weight(parcel: str) -> dict[str, object]:
    """Get a parcel's weight, in kilograms."""
    known = re.fullmatch(r"PX(\d+)", parcel)
    return (
        {"kilograms": warehouse.figure(known[1])} if known else {"matches": [], "note": "Codes look like PX<number>."}
    )


def conventions(_: Path | None) -> Task:
    """One tool states its argument's form in an error, and one in an empty result. A failed call costs the answer."""
    stock = suites.SUITES["demo"][0]
    families = [
        stock,
        suites.Family(parcel_weight, ["How heavy is parcel {}?", "What does parcel {} weigh?"], stock.keys),
    ]
    learn, test = ([Case(*task) for task in tasks] for tasks in suites.split(families, 0, learn=30, report=40))
    written = '- Put "PN-" before a part\'s number, as in PN-12.\n- Put "PX" before a parcel\'s number, as in PX34.'
    tools = [family.tool.model_copy(update={"handle_tool_error": True}) for family in families]
    rules = "- Always call a tool to look the figure up.\n- Answer in one sentence."
    return Task("look-ups", "You answer questions about operations.", rules, written, learn, test, tools, 2)


def intents(data: Path | None) -> Task:
    """BANKING77's messages (PolyAI, CC-BY-4.0), in a file of `input`, `expected` and `split`."""
    if not data:
        raise InputError("This task needs --data, a JSON Lines file of labelled messages.")
    rows = random.Random(0).sample(rows := read_rows(data), len(rows))
    labels = sorted({row["expected"] for row in rows})
    learn, test = ([Case(r["input"], r["expected"]) for r in rows if r["split"] == s][:96] for s in ("train", "test"))

    def score(case: Case, answer: str) -> tuple[float, str]:
        named = re.findall("|".join(sorted(labels, key=len, reverse=True)), re.sub(r"[ -]", "_", answer.lower()))
        return (1, "") if named[:1] == [case.expected] else (0, f"Expected: {case.expected}")

    frame = f"Classify the customer's message. The intents are: {', '.join(labels)}."
    meanings = "\n".join(f"- {label}: the message is about {label.replace('_', ' ')}" for label in labels)
    written = f"Read the bank customer's message, and choose the one intent that fits it best.\n{meanings}"
    rule = "Reply with the intent's name only."
    return Task("intents", frame, rule, f"{written}\n\n{rule}", learn, test, [], 1, score)


def house_style(_: Path | None) -> Task:
    """Kept aside until the method was fixed. Its rules show only in the scorer's feedback."""
    things = "lamp kettle desk rug chair mirror heater blender shelf clock".split()  # noqa: SIM905
    troubles = ["arrived broken", "is the wrong colour", "has not come", "lacks a part", "makes a noise"]
    troubles += ["was charged twice", "is too small", "smells of smoke", "came without a manual", "has a scratch"]
    cases = [Case(f"My {thing} {trouble}.") for thing in things for trouble in troubles]
    random.Random(0).shuffle(cases)
    checks = {
        r"^\W*Dear customer": "It must open with the words Dear customer.",
        r"(?i)help ?desk": "The reader has to be pointed to our helpdesk.",
        r"(?s)^.{0,300}$": "Too long: two sentences are enough.",
    }

    def score(_: Case, answer: str) -> tuple[float, str]:
        faults = [feedback for pattern, feedback in checks.items() if not re.search(pattern, answer)]
        return 1 - len(faults) / len(checks), "".join(faults[:1])

    written = '- Begin with "Dear customer,".\n- Write two short sentences.\n- Send them to the helpdesk.'
    frame, rules = "You answer complaints for a furniture shop.", "Always explain every option in detail."
    return Task("complaints", frame, rules, written, cases[:60], cases[60:], [], 1, score)


TASKS = {"policy": policy, "conventions": conventions, "intents": intents, "house-style": house_style}
