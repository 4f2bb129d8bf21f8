"""The evolve graph's state. Runs and patches are kept in the store, under `run_id`."""

from typing import Annotated, Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from skillgrove.nodes.publish.state import PublishState, Result


class EvolveInput(TypedDict):
    skill: Annotated[str, Field(description="The skill's name. One that does not exist yet is started from nothing.")]
    cases: NotRequired[Annotated[str | None, Field(description="A file or folder of cases: JSON Lines or CSV.")]]
    traces: NotRequired[Annotated[str | None, Field(description="A file or folder of scored traces.")]]
    agent: NotRequired[Annotated[str | None, Field(description="The agent that runs the cases, as module:attribute.")]]
    options: NotRequired[
        Annotated[
            dict[str, Any] | None, Field(description="Further arguments of evolve: score, budget, seed and more.")
        ]
    ]


class EvolveOutput(Result, total=False):
    run_id: Annotated[str, Field(description="`skillgrove runs show` prints its report.")]
    verdict: str
    reason: str


class EvolveState(PublishState, EvolveOutput, total=False):
    cases: Any
    traces: Any
    agent: str | None
    options: dict[str, Any] | None
    request: dict[str, Any] | None
    round: int
    dry_rounds: int
    findings: list[str]
    briefs: list[dict[str, Any]]
    rules: list[str]
    hearing: dict[str, Any]
    field: list[dict[str, Any]]  # the candidates of this round
    finishers: list[dict[str, Any]]  # of any round, those that ran to the end and beat the original
    champion: dict[str, Any]
    stopped: str | None


class Brief(TypedDict):
    """One analyst's work. With no runs `shown`, it is told the diagnosis alone."""

    run_id: str
    request: dict[str, Any] | None
    round: int
    champion: dict[str, Any]
    number: int
    cluster: str
    shown: list[str]
