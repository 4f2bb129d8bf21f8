"""Repetitive tasks that each take a chain of look-ups, and a simulated agent that knows every chain."""

import json
import re
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.outputs import ChatResult
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import create_model

from skillgrove.testing import ScriptedModel, tool_call

SYSTEM = (
    "You are the company's assistant. Start from the id that the user gives, follow each id that a tool returns, "
    "and then answer briefly."
)

PREFIXES = {"ticket_id": "T-", "order_id": "O-", "parcel_id": "P-", "van_id": "V-", "driver_id": "D-"}

Calls = list[tuple[str, str]]


def number(*key: object, most: int = 9_000, least: int = 1_000) -> int:
    return least + zlib.crc32(repr(key).encode()) % most


def ref(prefix: str, *key: object) -> str:
    return f"{prefix}-{number(prefix, *key)}"


def refs(prefix: str, key: str) -> list[str]:
    return [ref(prefix, key, place) for place in range(number(key, most=3, least=1))]


def lookup(name: str, argument: str, purpose: str, record: Callable[[str], dict[str, Any]]) -> BaseTool:
    def look_up(**given: str) -> dict[str, Any]:
        if not given[argument].startswith(prefix := PREFIXES.get(argument, "")):
            right = next((other for other, its in PREFIXES.items() if given[argument].startswith(its)), None)
            hint = f" That is a {right}: call {next(n for n, t in TOOLS.items() if right in t.args)}." if right else ""
            raise ToolException(f"A {argument} starts with {prefix}.{hint}")
        return record(given[argument])

    schema = create_model(name, **{argument: (str, ...)})
    return StructuredTool.from_function(
        look_up, name=name, description=purpose, args_schema=schema, handle_tool_error=True
    )


TOOLS = {
    tool.name: tool
    for tool in [
        lookup("get_ticket", "ticket_id", "Get a support ticket, with its order.", lambda k: {"order_id": ref("O", k)}),
        lookup("get_order", "order_id", "Get an order, with its parcel.", lambda k: {"parcel_id": ref("P", k)}),
        lookup("get_parcel", "parcel_id", "Get a parcel, with its van.", lambda k: {"van_id": ref("V", k)}),
        lookup("get_van", "van_id", "Get a van, with its driver.", lambda k: {"driver_id": ref("D", k)}),
        lookup(
            "get_driver", "driver_id", "Get a driver, with the phone extension.", lambda k: {"extension": number(k)}
        ),
        lookup(
            "get_alert", "alert_id", "Get an alert, with its host.", lambda k: {"host_id": ref("H", k), "open": True}
        ),
        lookup(
            "get_host",
            "host_id",
            "Get a host, with the service that runs on it and its rack.",
            lambda k: {"service_id": ref("S", k), "rack_id": ref("R", k)},
        ),
        lookup("get_rack", "rack_id", "Get a rack's temperature.", lambda k: {"celsius": number(k, most=20, least=18)}),
        lookup(
            "list_deploys",
            "service_id",
            "List a service's deploys, the latest first.",
            lambda k: {"deploys": [{"commit_id": commit, "state": "live"} for commit in refs("C", k)]},
        ),
        lookup("get_commit", "commit_id", "Get a commit, with its review.", lambda k: {"review_id": ref("PR", k)}),
        lookup("get_review", "review_id", "Get a code review's size.", lambda k: {"lines_changed": number(k)}),
        lookup("find_client", "email", "Find a client by e-mail address.", lambda k: {"client_id": ref("K", k)}),
        lookup("list_contracts", "client_id", "List a client's contracts.", lambda k: {"contracts": refs("CT", k)}),
        lookup("get_contract", "contract_id", "Get a contract's last invoice.", lambda k: {"invoice_id": ref("I", k)}),
        lookup("get_invoice", "invoice_id", "Get an invoice, with its payment.", lambda k: {"payment_id": ref("Y", k)}),
        lookup(
            "get_payment", "payment_id", "Get a payment's amount.", lambda k: {"cents": number(k), "currency": "EUR"}
        ),
    ]
}


def each(tool: str, *path: str | int) -> Callable[[list[Any]], Calls]:
    """The calls that follow from a round's results. A list at the end of the path gives a call for each item."""

    def calls(results: list[Any]) -> Calls:
        for key in path:
            results = [result[key] for result in results if isinstance(key, int) or key in result]
        return [(tool, item) for found in results for item in (found if isinstance(found, list) else [found])]

    return calls


class Family(NamedTuple):
    questions: list[str]
    subject: str
    first: str
    rounds: list[list[Callable[[list[Any]], Calls]]]

    def solve(self, subject: str) -> tuple[list[Calls], list[int]]:
        """Each round's calls, and the figures that a right answer holds."""
        rounds, results = [[(self.first, subject)]], []
        for following in [*self.rounds, []]:
            results = [TOOLS[tool].invoke(arguments(tool, value)) for tool, value in rounds[-1]]
            rounds.append([call for step in following for call in step(results)])
        return rounds[:-1], figures(results)

    @property
    def tools(self) -> list[BaseTool]:
        return [
            TOOLS[name]
            for name in dict.fromkeys(tool for calls in self.solve(self.subject.format(0))[0] for tool, _ in calls)
        ]


def arguments(tool: str, value: str) -> dict[str, str]:
    return dict.fromkeys(TOOLS[tool].args, value)


def figures(results: list[Any]) -> list[int]:
    return [value for result in results for value in result.values() if type(value) is int]


FAMILIES = {
    "driver": Family(
        [
            "Get ticket {}, and find the phone extension of its driver.",
            "Look up ticket {}. I need to call its driver: which extension?",
            "Open ticket {} and follow it to the driver's extension.",
        ],
        "T-{}",
        "get_ticket",
        [
            [each("get_order", "order_id")],
            [each("get_parcel", "parcel_id")],
            [each("get_van", "van_id")],
            [each("get_driver", "driver_id")],
        ],
    ),
    "incident": Family(
        [
            "How big was the last change behind alert {}?",
            "Alert {} is firing. How many lines did the latest deploy change?",
            "Size up the change that may have caused alert {}.",
        ],
        "A-{}",
        "get_alert",
        [
            [each("get_host", "host_id")],
            [each("list_deploys", "service_id"), each("get_rack", "rack_id")],
            [each("get_commit", "deploys", 0, "commit_id")],
            [each("get_review", "review_id")],
        ],
    ),
    "billing": Family(
        [
            "What did {} last pay on each contract?",
            "List the latest payment on every contract of {}.",
            "How much was paid on the contracts of the client {}?",
        ],
        "client{}@example.com",
        "find_client",
        [
            [each("list_contracts", "client_id")],
            [each("get_contract", "contracts")],
            [each("get_invoice", "invoice_id")],
            [each("get_payment", "payment_id")],
        ],
    ),
    "three rounds": Family(
        ["What is the extension of whoever carries parcel {}?", "Parcel {}: which extension reaches its carrier?"],
        "P-{}",
        "get_parcel",
        [[each("get_van", "van_id")], [each("get_driver", "driver_id")]],
    ),
    "two rounds": Family(
        ["How much was paid for invoice {}?", "What amount settled invoice {}?"],
        "I-{}",
        "get_invoice",
        [[each("get_payment", "payment_id")]],
    ),
}


class Metered(ScriptedModel):
    """A provider also charges for the tools' definitions, at every call."""

    def _generate(self, messages: list[BaseMessage], *args: Any, **bound: Any) -> ChatResult:
        result = super()._generate(messages)
        reply = result.generations[0].message
        read = count_tokens_approximately(messages, tools=bound.get("tools"))
        written = count_tokens_approximately([reply])
        reply.usage_metadata = UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written)
        self.requests.clear()
        return result


def simulated(family: Family) -> Metered:
    """It makes no mistake and no needless call, makes each round's calls together, and takes up an offered recipe."""

    def reply(messages: list[BaseMessage]) -> str | AIMessage:
        request = next(message.text for message in messages if message.type == "human")
        subject = re.findall(family.subject.format(r"\d+"), request)[-1]
        rounds, _ = family.solve(subject)
        done = sum(message.type == "ai" for message in messages)
        if offered := re.search(r"Call skill_run with (\{.*?\}\})", request):
            call = json.loads(offered[1])
            if not done:
                return tool_call("skill_run", name=call["name"], inputs=dict.fromkeys(call["inputs"], subject))
            return str(figures([json.loads(found) for found in re.findall(r"\): (\{.*\})", messages[-1].text)]))
        if done == len(rounds):
            return str(figures([json.loads(message.text) for message in messages if message.type == "tool"]))
        calls = [tool_call(tool, **arguments(tool, value)).tool_calls[0] for tool, value in rounds[done]]
        return AIMessage("", tool_calls=calls)

    return Metered(reply)
