"""Try out each thing that skillgrove depends on."""

import asyncio
import uuid
from collections.abc import Callable
from typing import Literal

from langchain_core.messages import BaseMessage, HumanMessage
from pydantic import BaseModel

from skillgrove.adapters.sandbox.backends import choose_sandbox
from skillgrove.adapters.structured import usage_of
from skillgrove.adapters.temporal import require_temporal
from skillgrove.domain.errors import SettingsError
from skillgrove.domain.records import Check
from skillgrove.domain.words import clip, single_spaced
from skillgrove.nodes.consulting import ask
from skillgrove.nodes.services import Services

Result = tuple[Literal["ok", "warning", "failed"], str]


def examine(services: Services) -> list[Check]:
    checks: list[Callable[[Services], Result]] = [store, audit_trail, queue, sandbox]
    checks += [embeddings] if services.embeddings else []
    checks += [temporal] if services.settings.temporal else []
    checks += [structured_output, tool_calls] if services.has_model else [model]
    return [_run(check, services) for check in checks]


def _run(check: Callable[[Services], Result], services: Services) -> Check:
    try:
        status, detail = check(services)
    except Exception as error:
        status, detail = "failed", clip(services.redact.text(single_spaced(error)), 400)
    return Check(name=check.__name__.replace("_", " "), status=status, detail=detail)


def store(services: Services) -> Result:
    opened = services.store
    if (verdict := opened.database.integrity()) != "ok":
        return "failed", f"{opened.database.name} is damaged ({verdict}). Restore it from a backup."
    opened.index.sync()
    opened.folder.sync(everything=True)
    return (
        "ok",
        f"{opened.revisions.count_active()} skills in {opened.database.name}; the index and the folder are up to date",
    )


def audit_trail(services: Services) -> Result:
    broken = services.store.audit.first_broken()
    return ("failed", f"it was altered at or just before row {broken}") if broken else ("ok", "its chain is whole")


def queue(services: Services) -> Result:
    if failed := services.store.jobs.list("failed", 1):
        return "warning", f"a job has failed: {failed[0].error} See `skillgrove jobs list`."
    if services.over_cap():
        return ("warning", "today's tokens are spent; jobs wait until tomorrow, or until daily_tokens is raised")
    return "ok", f"{services.store.jobs.counts()['queued']} jobs wait, and none has failed"


def embeddings(services: Services) -> Result:
    vectors = services.embeddings.embed_documents(["acorn"]) if services.embeddings else []
    return "ok", f"a vector of {len(vectors[0])} numbers came back"


def temporal(services: Services) -> Result:
    require_temporal()
    from skillgrove.adapters.temporal.client import count_workers

    if count := asyncio.run(count_workers(str(services.settings.temporal), services.store.revisions.library_id())):
        return "ok", f"{count} workers take this library's jobs"
    return "warning", "it answers, but no worker takes this library's jobs. Start `skillgrove worker`."


def sandbox(_: Services) -> Result:
    try:
        return "ok", f"{choose_sandbox('auto')} works"
    except SettingsError as error:
        return "warning", f"{error} Only build needs one."


def model(_: Services) -> Result:
    return "warning", "none is set, so nothing is learned. Set SKILLGROVE_MODEL."


class Echo(BaseModel, extra="forbid"):
    """Repeat a word."""

    word: str


def structured_output(services: Services) -> Result:
    word = ask(services, "doctor", Echo, "doctor", 0, word="acorn").word
    services.store.spend.drop_replies("doctor")
    return (
        ("ok", "a typed answer came back")
        if "acorn" in word.lower()
        else ("failed", f"asked for 'acorn', got {word!r}")
    )


def tool_calls(services: Services) -> Result:
    request: list[BaseMessage] = [HumanMessage("Call the Echo tool with the word acorn.")]
    reply = services.require_model().bind_tools([Echo]).invoke(request)
    services.store.spend.record(uuid.uuid4().hex, "doctor", "", usage_of(request, reply), None, daily=True)
    if not any(call["name"] == "Echo" for call in reply.tool_calls):
        return "failed", "the model answered without calling the tool. An agent on it cannot use tools."
    return "ok", "a tool call came back"
