"""Evolve the assistant's skill on one set of questions, and report on another, which has no topic in common."""

from typing import Any

from langchain_core.language_models import BaseChatModel

from skillgrove import EvolveReport, Grove
from skillgrove.examples.policy.assistant import FOLDER, SKILL, assistant, middleware

V0, TO_LEARN, TO_REPORT = FOLDER / "v0", FOLDER / "learn.csv", FOLDER / "report.csv"


def evolve(grove: Grove, model: BaseChatModel, seed: int, **options: Any) -> EvolveReport:
    grove.skills.add(V0, by="demo")
    return grove.evolve(SKILL, cases=TO_LEARN, seed=seed, **_running(grove, model), **options)


def report(grove: Grove, model: BaseChatModel, before: str, after: str) -> EvolveReport:
    return grove.compare(before, after, cases=TO_REPORT, **_running(grove, model))


def _running(grove: Grove, model: BaseChatModel) -> dict[str, Any]:
    """The local model takes one request at a time, and is quickest when they come in order."""
    return {"agent": assistant(model, [middleware(grove)]), "concurrency": 1 if hasattr(model, "path") else 8}
