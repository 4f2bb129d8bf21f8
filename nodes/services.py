"""What nodes are given: the settings, the store, the model and the user's own callables."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skillgrove.adapters.skill_files import read_skill
from skillgrove.domain.errors import SettingsError, StoreError
from skillgrove.domain.forks import ForkAware
from skillgrove.domain.gates import Approval, Gate, hold, name_of
from skillgrove.domain.pause import Pause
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
        self._opening, self._pause = threading.Lock(), Pause()

    @contextmanager
    def at_rest(self) -> Iterator[None]:
        """SQLite's locks belong to a process, and a child would take its parent's for its own."""
        with self._opening, self._store.database.turnstile.shut() if self._store else nullcontext(False) as empty:
            if empty and self._store:
                self._store.database.disconnect()
            yield

    @property
    def store(self) -> Store:
        if self._store is None:
            with self._opening:
                if cause := self._pause.cause:
                    raise StoreError(cause)
                began = time.monotonic()
                try:
                    self._store = self._store or self._open()
                except StoreError as error:
                    if (took := time.monotonic() - began) > 1:
                        self._pause.after(str(error), took)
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

    def bind(self, node: Node) -> Callable[..., Any]:
        """A node or router as LangGraph calls it. LangGraph's own context is left to the caller's `user_id`."""

        def bound(state: Any) -> Any:
            return node(state, self)

        bound.__name__, bound.__doc__ = node.__name__, node.__doc__
        return bound
