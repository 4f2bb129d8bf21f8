"""Ask a role of the learning model. Each call is redacted, metered, and kept so that a replay pays nothing."""

import math
import uuid
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from skillgrove.domain.budget import Purse
from skillgrove.domain.errors import TokenCapError
from skillgrove.domain.ids import derive_id
from skillgrove.domain.records import Usage
from skillgrove.nodes.services import Services

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_CHARS_A_TOKEN = 4

Answer = TypeVar("Answer", bound=BaseModel)


def ask(services: Services, role: str, schema: type[Answer], trace_id: str, turn: int, **values: object) -> Answer:
    """About a trace, within the daily cap."""
    return consult(services, services.require_model(), role, schema, trace_id, turn, values, None)


def consult(
    services: Services,
    model: "BaseChatModel",
    role: str,
    schema: type[Answer],
    subject_id: str,
    turn: object,
    values: Mapping[str, object],
    purse: Purse | None,
) -> Answer:
    """Within the purse, or with none the daily cap. Another `turn` gets a fresh answer to the same prompt."""
    from skillgrove.adapters.structured import Caller  # slow to import
    from skillgrove.prompts.loader import prompt

    redact, settings, spend = services.redact, services.settings, services.store.spend
    messages = [m.model_copy(update={"content": redact.text(m.text)}) for m in prompt(role, **values)]
    prompt_id = derive_id(turn, [message.content for message in messages])
    if kept := spend.reply(subject_id, prompt_id):
        return schema.model_validate_json(kept)
    # A reply may be as long as its prompt, where it is a rewrite.
    most = 2 * sum(len(message.text) for message in messages) // _CHARS_A_TOKEN

    def clean(answer: BaseModel) -> Answer:
        return schema.model_validate(redact.data(answer.model_dump()))

    def meter(usage: Usage, answer: BaseModel | None) -> None:
        reply = clean(answer).model_dump_json() if answer else None
        if purse:
            purse.add(usage.tokens)
        spend.record(prompt_id + uuid.uuid4().hex[:8], role, subject_id, usage, reply, daily=purse is None)

    timeout = min(settings.model_timeout, purse.seconds_left if purse else math.inf)
    caller = Caller(model, timeout, settings.retry_seconds, partial(_may_call, services, purse, most), meter)
    with purse.paying(most) if purse else nullcontext():
        return clean(caller.ask(messages, schema))


def _may_call(services: Services, purse: Purse | None, tokens: int) -> None:
    with services.store.database.write():  # fails if the job has been cancelled
        if purse:
            purse.check(tokens)
        elif services.over_cap():
            cap = services.settings.daily_tokens
            raise TokenCapError(
                f"Learning has spent today's {cap:,} tokens. It goes on tomorrow, or raise daily_tokens."
            )
