"""How an evolve run searches."""

from typing import Literal

from pydantic import Field

from skillgrove.domain.evolve.faults import Focus
from skillgrove.domain.gates import MAX_LEARNED_CHARS
from skillgrove.domain.given import Given


class EvolveOptions(Given):
    """The keyword arguments of `evolve`, beyond what it is given to work on."""

    seed: int = Field(0, description="Draws the split and the order of the cases.")
    live_tools: bool = Field(False, description="Let rollouts call tools that are not marked read-only.")
    concurrency: int = Field(8, ge=1, le=1_000, description="Rollouts, or analysts, at a time.")
    rollout_timeout: float = Field(600, gt=0, description="Seconds to wait for one rollout.")
    rounds: int = Field(8, ge=1, description="The most rounds. The search also ends when rounds stop gaining.")
    candidates: int = Field(4, ge=1, description="How many texts race in a round.")
    analysts: Literal["clusters", "each"] = Field("clusters", description="An analyst for each cluster, or each run.")
    focus: Focus = Field("both", description="Whether analysts study failures, successes or both.")
    max_chars: int = Field(MAX_LEARNED_CHARS, ge=300, description="The hard cap on the evolved SKILL.md.")
    confirm_share: float = Field(1 / 3, gt=0, lt=1, description="The share of the cases that is kept to confirm.")
    unasked: bool = Field(False, description="No person asked for the run, so a change to their skill waits for one.")
    description: str | None = Field(None, description="For a skill that does not exist yet: when to use it.")
