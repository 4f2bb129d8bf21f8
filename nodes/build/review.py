"""The planner, and the reviewer who lets a subtask start."""

import re
import time
from typing import Literal

from pydantic import BaseModel, Field

from skillgrove.domain.edits import one_line
from skillgrove.domain.errors import UnusableReplyError
from skillgrove.domain.words import clip
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState, Progress
from skillgrove.nodes.progress import tell

_MOST_PLANNED, _MOST_REPLANS, _MOST_CRITERIA = 12, 2, 5


class _Planned(BaseModel):
    text: str
    verify: str


class Plan(BaseModel):
    subtasks: list[_Planned] = Field(min_length=1, max_length=_MOST_PLANNED)


class Review(BaseModel):
    verdict: Literal["approve", "revise", "reject"]
    instructions: str
    criteria: list[str] = Field(max_length=_MOST_CRITERIA)


@on_site
def plan(site: Site) -> BuildState:
    """Write the subtasks, or replace the open ones. A check that a person wrote outlives its subtask."""
    state = site.state
    kept, replaced = ([s for s in state["subtasks"] if (s["state"] == "open") == is_open] for is_open in (False, True))
    values = {"objection": state["objection"], "open": [subtask["text"] for subtask in replaced]}
    try:
        planned = site.journal.ask(
            "planner", Plan, state["replans"], **site.brief(state["head"], site.task.words), **values
        ).subtasks
    except UnusableReplyError as error:
        return {"outcome": "ask", "question": f"The planner wrote no plan. What should it know? ({error})"}
    commands = {one_line(each.text): each.verify.strip() for each in planned if each.text.strip()} or {
        site.task.goal: ""
    }
    subtasks: list[Progress] = [
        {"text": text, "criteria": [], "verify": [command] * _can_run(site, command), "state": "open", "attempts": []}
        for text, command in commands.items()
    ]
    theirs = {command for subtask in site.task.subtasks for command in subtask.verify}
    carried = [command for subtask in replaced for command in subtask["verify"] if command in theirs]
    tell("\n".join(["The plan:", *(f"  {n}. {s['text']}" for n, s in enumerate([*kept, *subtasks], 1))]))
    return {"subtasks": [*kept, *subtasks], "carried": [*state["carried"], *carried], "objection": None}


def _can_run(site: Site, command: str) -> bool:
    """What the shell cannot parse or find would fail every attempt. Planners put prose here at times."""
    tried = site.check(site.state["head"], [command] if command else [])
    return any(
        ran.code not in (2, 127) or not re.search("syntax error|unexpected EOF|command not found", ran.output)
        for ran in tried
    )


@on_site
def review(site: Site) -> BuildState:
    """Only an approval that can be read lets the work start."""
    state, subtask, number = site.state, site.subtask, site.position + 1
    tell(f"Subtask {number} of {len(state['subtasks'])}: {clip(subtask['text'], 200)}")
    later = [each["text"] for each in state["subtasks"][number:] if each["state"] == "open"]
    brief = site.brief(state["head"], subtask["text"])
    try:
        answer = site.journal.ask(
            "plan_reviewer", Review, len(state["reviews"]), **brief, subtask=subtask["text"], later=later
        )
    except UnusableReplyError as error:
        return {"outcome": "ask", "question": f"The reviewer gave no verdict. What should it know? ({error})"}
    said = {"subtask": subtask["text"], "verdict": answer.verdict, "feedback": answer.instructions, "at": time.time()}
    reviews: BuildState = {"reviews": [*state["reviews"], said]}
    tell(f"  reviewer: {answer.verdict}. {clip(answer.instructions, 200)}")
    if answer.verdict == "reject":
        return {**reviews, "outcome": "stop", "reason": f"The reviewer rejected it: {answer.instructions}"}
    if answer.verdict == "revise" and state["replans"] >= _MOST_REPLANS:
        return {
            **reviews,
            "outcome": "ask",
            "question": f"The reviewer keeps sending the plan back: {answer.instructions}",
        }
    if answer.verdict == "revise":
        return {
            **reviews,
            "outcome": "plan",
            "objection": answer.instructions or "It is unclear.",
            "replans": state["replans"] + 1,
        }
    criteria = subtask["criteria"] or [*dict.fromkeys(filter(None, map(one_line, answer.criteria)))]
    return {**reviews, "instructions": answer.instructions, "subtasks": site.with_subtask(criteria=criteria)}
