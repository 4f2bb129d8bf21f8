"""Run the build graph as a job: from its last checkpoint, to its end or to the end of one subtask."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from langgraph.types import Command

from skillgrove.domain.errors import SettingsError
from skillgrove.domain.records import Job
from skillgrove.nodes.services import Services

if TYPE_CHECKING:
    from skillgrove.workflows import Workflows


def run_build(
    services: Services, graphs: "Workflows", job: Job, tell: Callable[[str], None], *, once: bool
) -> dict[str, Any]:
    graph, config = graphs.build, graphs.config(job.thread_id)
    folder = services.store.builds
    folder.mkdir(0o700, parents=True, exist_ok=True)
    # A worker that has lost its lease may still be in the private copy, until its next write fails.
    with FileLock(folder / f"{job.id}.lock"):
        row, state = services.store.tasks.get(job.id), graph.get_state(config)
        given: Any = None if state.created_at else {"goal": row.order.task.goal, "workspace": row.order.workspace}
        if state.values.get("base") and not (folder / job.id).is_dir():
            raise SettingsError(
                f"The task was begun on a machine whose {folder} this one does not share. "
                "Set `builds` to a shared volume on every worker, or resume it there."
            )
        if state.interrupts:
            if row.answer is None or "question" not in state.interrupts[0].value:
                return {}
            given = Command(resume=row.answer)
        for mode, event in graph.stream(
            given, config, stream_mode=["custom", "updates"], durability="sync", interrupt_after=["accept"] * once
        ):
            if mode == "custom":
                tell(event["progress"])  # type: ignore[index]
            elif row.answer is not None:  # it must not answer a later question too
                services.store.tasks.set_answer(job.id, None)
                row = row._replace(answer=None)
        if (state := graph.get_state(config)).next == ("final_check",):
            for event in graph.stream(None, config, stream_mode="custom", durability="sync"):
                tell(event["progress"])
    return {"unfinished": state.next == ("review",)}
