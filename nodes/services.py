"""What nodes are given: the settings, the store, the model and the user's own callables."""

import math
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

from skillgrove.adapters.skill_files import read_skill
from skillgrove.domain.budget import Purse
from skillgrove.domain.errors import SettingsError, StoreError, TokenCapError
from skillgrove.domain.forks import ForkAware
from skillgrove.domain.gates import Approval, Gate, hold, name_of
from skillgrove.domain.ids import derive_id
from skillgrove.domain.records import Usage
from skillgrove.domain.revision import Finding
from skillgrove.domain.secrets import Redactor, secrets_in
from skillgrove.domain.settings import Settings
from skillgrove.domain.signals import DefaultPolicy, Policy
from skillgrove.domain.trace import Trace
from skillgrove.store.location import Location
from skillgrove.store.store import Store

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel

_CHARS_A_TOKEN = 4

Answer = TypeVar("Answer", bound=BaseModel)
Node = Callable[[Any, "Services"], Any]


@dataclass(eq=False)
class Services(ForkAware):
    """Nothing is opened until it is used, so that a graph can be built without any I/O."""

    settings: Settings
    given_model: "BaseChatModel | None" = None
    given_policy: Policy | None = None
    given_approval: Approval | None = None
    gates: Sequence[Gate] = ()
    scanner: Callable[[str], Iterable[str]] | None = None
    given_embeddings: "Embeddings | None" = None
    live: dict[str, Any] = field(default_factory=dict, init=False)  # by run, the objects that no checkpoint can hold
    sources_seen: dict[str, str] | None = field(default=None, init=False)  # by file, its stamp at the last look
    used: set[str] = field(default_factory=set, init=False)  # revisions served since the store was last told
    serving: Callable[[], Any] = field(init=False)  # makes a middleware that serves skills and records nothing
    wake: Callable[[], None] = field(init=False)  # tells the worker of a new job
    _named: dict[str, "BaseChatModel"] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        super().__init__()
        self.location = Location.of(self.settings.database, self.settings.home)
        self.policy = self.given_policy or DefaultPolicy(self.settings.min_tool_calls)
        self.approval = self.given_approval or self.settings.approval
        # What a worker elsewhere, which was not given this code's arguments, must not skip in silence.
        self.guards = [f"the gate {name_of(gate)}" for gate in self.gates]
        if self.approval != "auto" and not self.settings.shadow:
            self.guards.append(
                f"approval={self.approval if isinstance(self.approval, str) else name_of(self.approval)}"
            )
        keys = [value for value in vars(self.given_model or Redactor).values() if hasattr(value, "get_secret_value")]
        self.redact = Redactor([*secrets_in(os.environ), *(key.get_secret_value() for key in keys)], self.scanner)

    def start_afresh(self) -> None:
        self._inherited = vars(self).get("_store")  # kept, since collecting it could close what the parent has open
        self._store: Store | None = None
        self.closed = threading.Event()
        self._opening, self._failed = threading.Lock(), (0.0, "")

    @contextmanager
    def at_rest(self) -> Iterator[None]:
        """SQLite's locks belong to a process, and a child would take its parent's for its own."""
        with self._opening, self._store.database.turnstile.shut() if self._store else nullcontext(False) as empty:
            if empty and self._store:
                self._store.database.disconnect()
            yield

    @property
    def store(self) -> Store:
        """After a failure to open it there is a pause of five times what that took, so that few requests wait."""
        if self._store is None:
            with self._opening:
                if (began := time.monotonic()) < self._failed[0]:
                    raise StoreError(self._failed[1])
                try:
                    self._store = self._store or self._open()
                except StoreError as error:
                    took = time.monotonic() - began
                    self._failed = (began + 6 * took if took > 1 else 0, str(error))
                    raise
        return self._store

    def _open(self) -> Store:
        store = Store(self.settings, read_skill, self.embeddings)
        if self.closed.is_set():
            store.database.close()
        if "retention_days" in self.settings.model_fields_set:
            with suppress(StoreError):  # a read-only home can still be served from
                store.erasure.retention(self.settings.retention_days)
        return store

    @cached_property
    def embeddings(self) -> "Embeddings | None":
        if not (given := self.given_embeddings or self.settings.embeddings):
            return None
        from skillgrove.adapters.embeddings import Guarded

        return Guarded(given, self.redact.text, self.settings.model_timeout)

    def close(self) -> None:
        with self._opening:
            if self._store:
                self._store.close()

    @property
    def has_model(self) -> bool:
        return bool(self.given_model or self.settings.model)

    def require_model(self) -> "BaseChatModel":
        """The learning model, set up on first use. Raises SettingsError, with the cure, if that cannot be done."""
        return self._model

    @cached_property
    def _model(self) -> "BaseChatModel":
        if self.given_model:
            return self.given_model
        if not (name := self.settings.model):
            raise SettingsError("Learning needs a model. Pass one to Grove, or set SKILLGROVE_MODEL.")
        return self.named_model(name)

    def named_model(self, name: str) -> "BaseChatModel":
        from skillgrove.adapters.models import chat_model  # slow to import, and not needed to manage skills

        if name not in self._named:
            # Retries are ours, so that they happen in one layer.
            options = {"timeout": self.settings.model_timeout, "max_retries": 0}
            self._named[name] = chat_model(name, **({} if name.startswith("local") else options))
        return self._named[name]

    @property
    def holds_trials(self) -> bool:
        return self.settings.trial_share > 0 and not self.settings.shadow

    def unguarded(self, traces: Iterable[Trace]) -> list[Finding]:
        lacking = ", ".join(dict.fromkeys(g for trace in traces for g in trace.guards if g not in self.guards))
        return [hold(f"its run was recorded under {lacking}, which this worker does not have")] if lacking else []

    def note_uses(self) -> None:
        used, self.used = self.used.copy(), set()
        if used:
            self.store.uses.touch(used)

    def over_cap(self) -> bool:
        return self.store.spend.today() >= self.settings.daily_tokens

    def ask(self, role: str, schema: type[Answer], trace_id: str, turn: int, **values: object) -> Answer:
        """A role's answer about a trace, within the daily cap."""
        return self.consult(self._model, role, schema, trace_id, turn, values, None)

    def consult(
        self,
        model: "BaseChatModel",
        role: str,
        schema: type[Answer],
        subject_id: str,
        turn: object,
        values: Mapping[str, object],
        purse: Purse | None,
    ) -> Answer:
        """A role's answer. It is metered, and kept, so that a replay of the same turn pays nothing."""
        from skillgrove.adapters.structured import Caller
        from skillgrove.prompts.loader import prompt

        messages = [m.model_copy(update={"content": self.redact.text(m.text)}) for m in prompt(role, **values)]
        prompt_id, spend = derive_id(turn, [message.content for message in messages]), self.store.spend
        if kept := spend.reply(subject_id, prompt_id):
            return schema.model_validate_json(kept)
        # A reply may be as long as its prompt, where it is a rewrite.
        most = 2 * sum(len(message.text) for message in messages) // _CHARS_A_TOKEN

        def clean(answer: BaseModel) -> Answer:
            return schema.model_validate(self.redact.data(answer.model_dump()))

        def meter(usage: Usage, answer: BaseModel | None) -> None:
            reply = clean(answer).model_dump_json() if answer else None
            if purse:
                purse.add(usage.tokens)
            spend.record(prompt_id + uuid.uuid4().hex[:8], role, subject_id, usage, reply, daily=purse is None)

        timeout = min(self.settings.model_timeout, purse.seconds_left if purse else math.inf)
        with purse.paying(most) if purse else nullcontext():
            return clean(
                Caller(model, timeout, self.settings.retry_seconds, partial(self._may_call, purse, most), meter).ask(
                    messages, schema
                )
            )

    def _may_call(self, purse: Purse | None, tokens: int) -> None:
        with self.store.database.write():  # fails if the job has been cancelled
            if purse:
                purse.check(tokens)
            elif self.over_cap():
                cap = self.settings.daily_tokens
                raise TokenCapError(
                    f"Learning has spent today's {cap:,} tokens. It goes on tomorrow, or raise daily_tokens."
                )

    def bind(self, node: Node) -> Callable[..., Any]:
        """A node or router as LangGraph calls it. LangGraph's own context is left to the caller's `user_id`."""

        def bound(state: Any) -> Any:
            return node(state, self)

        bound.__name__, bound.__doc__ = node.__name__, node.__doc__
        return bound
