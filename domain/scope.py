"""Who a trace came from, and so who may be served what it taught."""

import json
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator


class Scope(BaseModel):
    """Everyone (the default), one app, or one user of an app."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    app: str | None = None
    user_id: str | None = None

    @field_validator("app", "user_id", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> str | None:
        return None if value is None or value == "" else str(value)

    @property
    def key(self) -> str:
        """The stored form. JSON keeps ("a/b", "c") apart from ("a", "b/c")."""
        return "" if self.app is None and self.user_id is None else json.dumps([self.app, self.user_id])

    @classmethod
    def from_key(cls, key: str) -> Self:
        app, user_id = json.loads(key) if key else (None, None)
        return cls(app=app, user_id=user_id)

    @property
    def wider(self) -> "Scope":
        """A user's app, or an app's everyone."""
        return Scope(app=self.app) if self.user_id else SHARED

    @property
    def visible(self) -> list[str]:
        """The keys of the scopes that this one can read, widest first."""
        return [*self.wider.visible, key] if (key := self.key) else [""]

    def may_manage(self, other: "Scope") -> bool:
        """A caller with no scope is the operator. Any other decides only on what is their own."""
        return self in (SHARED, other)

    def __str__(self) -> str:
        parts = [f"{label} {value}" for label, value in (("user", self.user_id), ("app", self.app)) if value]
        return " of ".join(parts) or "shared"


SHARED = Scope()
