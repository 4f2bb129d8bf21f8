"""Every setting: from arguments, then SKILLGROVE_* variables, then skillgrove.toml."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, InitSettingsSource, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from skillgrove.domain.errors import SettingsError
from skillgrove.domain.text import decode

SETTINGS_FILE = Path("skillgrove.toml")


class Settings(BaseSettings):
    """The settings that can be written down. Callables and model objects are arguments of `Grove` alone."""

    model_config = SettingsConfigDict(env_prefix="SKILLGROVE_", env_ignore_empty=True, extra="forbid", frozen=True)

    model: str | None = Field(None, description="The model that learns: `provider:name`, `local` or `local:PATH.gguf`.")
    embeddings: str | None = Field(None, description="A model to search by meaning with, as `provider:name`.")
    home: Path = Field(Path(".skillgrove"), description="The folder for the store, the index and the skills.")
    database: str | None = Field(
        None, repr=False, description="A Postgres or SQLite URL. By default, a file in `home`."
    )
    temporal: str | None = Field(None, description="Temporal's host:port. With it, only `skillgrove worker` runs jobs.")
    builds: Path | None = Field(None, description="The folder for builds' private copies. By default, one in `home`.")
    sources: Annotated[tuple[Path, ...], NoDecode] = Field((), description="Your own skill folders, read-only.")
    approval: Literal["auto", "create", "always"] = Field("auto", description="Which changes wait for a person.")
    approval_timeout: float | None = Field(None, gt=0, description="Seconds until a waiting change is decided.")
    on_timeout: Literal["reject", "approve"] = Field("reject", description="What the timeout decides.")
    shadow: bool = Field(False, description="Record what the spec, effectiveness and human gates would do.")
    min_tool_calls: int = Field(4, ge=1, description="A run with this many tool calls is reviewed.")
    min_score: float = Field(0.8, ge=0, le=1, description="Under this score, a run counts as failed.")
    share_after: int = Field(3, ge=2, description="How many users' runs must bear out a lesson before it spreads.")
    trial_share: float = Field(0.5, ge=0, lt=1, description="The threads that a trial holds back. With 0, no trials.")
    trial_runs: int = Field(500, ge=20, description="After so many matching runs, a trial ends undecided.")
    trial_pending: bool = Field(False, description="Let what waits only for evidence enter a trial by itself.")
    curate_seconds: float = Field(3_600, ge=0, description="How often the curator runs. With 0, only when asked.")
    unused_days: float = Field(90, gt=0, description="How long a learned skill may go unused before it is archived.")
    daily_tokens: int = Field(1_000_000, ge=0, description="The most that learning spends in a UTC day.")
    retention_days: float = Field(30, gt=0, description="How long traces are kept. Once set, the library remembers it.")
    review_chars: int = Field(24_000, ge=2_000, description="How much of a run the reviewer is shown.")
    model_timeout: float = Field(180, gt=0, description="Seconds to wait for one call of the learning model.")
    max_attempts: int = Field(4, ge=1, description="How often a job is tried before it is marked failed.")
    retry_seconds: float = Field(2, ge=0, description="The first wait before a retry. Later ones are longer.")
    lease_seconds: float = Field(30, gt=0, description="How long a silent worker keeps its job.")
    workers: int = Field(1, ge=0, description="Background threads. With 0, jobs wait for `wait()` or another process.")

    @field_validator("sources", mode="before")
    @classmethod
    def _as_paths(cls, value: Any) -> Any:
        if isinstance(value, str):
            return [part for part in value.split(os.pathsep) if part]
        return [value] if isinstance(value, Path) else value

    @field_validator("home", "builds", "sources")
    @classmethod
    def _absolute(cls, value: Path | tuple[Path, ...] | None) -> Path | tuple[Path, ...] | None:
        if not isinstance(value, tuple):
            return value and value.expanduser().absolute()
        return tuple(path.expanduser().absolute() for path in value)

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **sources: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        written = tomllib.loads(decode(SETTINGS_FILE.read_bytes())) if SETTINGS_FILE.is_file() else {}
        return init_settings, sources["env_settings"], InitSettingsSource(settings_cls, written)

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Arguments that are None are left to the environment and the file."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            cure = (
                f"The settings are: {', '.join(cls.model_fields)}"
                if first["type"] == "extra_forbidden"
                else first["msg"]
            )
            raise SettingsError(f"The setting {first['loc'][0]} = {first['input']!r} is wrong. {cure}.") from None
        except (tomllib.TOMLDecodeError, UnicodeError, OSError) as error:
            raise SettingsError(f"{SETTINGS_FILE} cannot be read as UTF-8 TOML: {error}.") from None
