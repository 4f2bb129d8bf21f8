"""The model and the library that a demo uses."""

import os
import shutil
from pathlib import Path

from langchain_core.language_models import BaseChatModel

from skillgrove import Grove, Settings, SettingsError

_MARK = "demo"


def demo_model() -> str:
    """The user's model if one is set up, and otherwise the local one."""
    return Settings.load().model or ("openai:gpt-5-mini" if os.environ.get("OPENAI_API_KEY") else "local")


def claim_home(home: Path, *, clean: bool) -> Path:
    """A demo neither writes to nor deletes a folder that a demo did not make."""
    if home.exists() and any(home.iterdir()) and not (home / _MARK).exists():
        raise SettingsError(f"{home} was not made by a demo. Give --home a new folder.")
    if clean and home.exists():
        shutil.rmtree(home)
    return home


def demo_grove(model: BaseChatModel, home: Path) -> Grove:
    """Whatever the user's settings say, the demo keeps to its own database and asks nobody."""
    grove = Grove(
        model,
        home=home,
        database=f"sqlite:///{home / 'skillgrove.db'}",
        temporal="",
        builds=home / "builds",
        sources=(),
        approval="auto",
    )
    grove.metrics()  # makes the folder
    (home / _MARK).touch()
    return grove
