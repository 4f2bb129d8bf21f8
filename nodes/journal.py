"""One run's account: what it has worked out, and what it has spent. Both outlast its process."""

import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from skillgrove.domain.budget import Budget, Purse
from skillgrove.domain.records import Spent, Usage
from skillgrove.nodes.consulting import Answer, consult
from skillgrove.nodes.services import Services

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_ROLLOUT = "rollout"


class Journal:
    def __init__(
        self, services: Services, run_id: str, budget: Budget, concurrency: int, model: Callable[[str], "BaseChatModel"]
    ) -> None:
        self.services, self.run_id, self._model = services, run_id, model
        store = services.store
        self._kept = store.runs.kept(run_id)
        rollouts, by_role = store.spend.count(run_id, _ROLLOUT), store.spend.by_role(run_id)
        tokens = sum(usage.tokens for usage in by_role.values())
        self.purse = Purse(budget, concurrency, rollouts=rollouts, tokens=tokens, seconds=self.get("seconds") or 0)
        if rollouts:
            self.purse.remember(by_role[_ROLLOUT].tokens // rollouts, 0)

    def get(self, key: str) -> Any:
        return self._kept.get(key)

    def keep(self, key: str, value: Any) -> None:
        self.services.store.runs.keep(self.run_id, key, value)
        self._kept[key] = value

    def under(self, prefix: str) -> list[Any]:
        return [self._kept[key] for key in sorted(self._kept.copy()) if key.startswith(f"{prefix}/")]

    def note(self, topic: str, text: str) -> None:
        """For the report. A later note on a topic replaces the earlier."""
        self.keep(f"note/{topic}", text)

    def charge(self, usage: Usage, seconds: float) -> None:
        """One rollout, however it ended."""
        self.purse.remember(usage.tokens, seconds)
        with self.services.store.database.write():
            self.services.store.spend.record(uuid.uuid4().hex, _ROLLOUT, self.run_id, usage, None, daily=False)
            self.keep_time()

    def keep_time(self) -> None:
        self.keep("seconds", self.purse.seconds)

    def ask(self, role: str, schema: type[Answer], turn: object, **values: object) -> Answer:
        return consult(self.services, self._model(role), role, schema, self.run_id, turn, values, self.purse)

    def spent(self) -> Spent:
        by_role = self.services.store.spend.by_role(self.run_id)
        total = sum(by_role.values(), Usage()).model_dump()
        return Spent(**total, rollouts=self.purse.rollouts, seconds=self.purse.seconds, by_role=by_role)
