"""What a build's nodes work with: its task, its private copy, its sandbox, its models and its account."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langchain_core.tools import ToolException

from skillgrove.adapters.executor_tools import inside
from skillgrove.adapters.sandbox.backends import Sandbox, choose_sandbox
from skillgrove.adapters.user_folder import UserFolder
from skillgrove.adapters.workspace import Workspace
from skillgrove.domain.budget import Budget
from skillgrove.domain.build.order import Order
from skillgrove.domain.build.report import Attempt, Ran
from skillgrove.domain.build.task import names_in, paths_in
from skillgrove.domain.errors import BudgetSpentError
from skillgrove.domain.words import clip
from skillgrove.nodes.build.state import BuildState, Progress
from skillgrove.nodes.journal import Journal
from skillgrove.nodes.services import Services

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_LISTING_CHARS, _MOST_FILES = 2_000, 12


class Site:
    """One is made for each step, so that time spent waiting between steps is not counted."""

    def __init__(self, state: BuildState, services: Services) -> None:
        self.state, self.services, self.id = state, services, state["task_id"]
        self.order = Order.model_validate(services.store.runs.value(self.id, "order"))
        self.task, self.options, self.place = self.order.task, self.order.options, Path(self.order.workspace)
        self.copy = Workspace(services.store.builds / self.id)
        self.git, self.room = self.copy.git, services.settings.review_chars
        self.folder = UserFolder(self.place, self.git, services.store.home, services.store.builds)
        self.journal = Journal(services, self.id, Budget(0, self.options.tokens, self.options.seconds), 1, self.model)

    def model(self, role: str) -> "BaseChatModel":
        """The role's own, then that of the role that it stands in for, then the library's."""
        role = {"plan_reviewer": "reviewer"}.get(role, role)
        for each in (role, {"planner": "reviewer", "auditor": "reviewer", "stronger": "executor"}.get(role, role)):
            if given := self.services.live.get(self.id, {}).get(each):
                return given  # type: ignore[no-any-return]
            if name := getattr(self.options, each):
                return self.services.named_model(name)
        return self.services.require_model()

    @property
    def has_stronger(self) -> bool:
        return bool(self.options.stronger or self.services.live.get(self.id, {}).get("stronger"))

    @property
    def position(self) -> int:
        """Of the first open subtask."""
        subtasks = self.state["subtasks"]
        return next((n for n, subtask in enumerate(subtasks) if subtask["state"] == "open"), len(subtasks))

    @property
    def subtask(self) -> Progress:
        return self.state["subtasks"][self.position]

    @property
    def is_last(self) -> bool:
        return all(later["state"] != "open" for later in self.state["subtasks"][self.position + 1 :])

    def with_subtask(self, **changes: Any) -> list[Progress]:
        subtasks: list[Any] = list(self.state["subtasks"])
        subtasks[self.position] = {**self.subtask, **changes}
        return subtasks

    @property
    def all_commands(self) -> list[str]:
        own = [command for subtask in self.state["subtasks"] for command in subtask["verify"]]
        return [*dict.fromkeys([*own, *self.state["carried"], *self.task.verify])]

    @property
    def commands(self) -> list[str]:
        """What must pass now: this subtask's and every earlier one's, and with the last, the task's own."""
        so_far = [command for subtask in self.state["subtasks"][: self.position + 1] for command in subtask["verify"]]
        return self.all_commands if self.is_last else [*dict.fromkeys(so_far)]

    def attempts(self, subtask: Progress) -> list[Attempt]:
        return [Attempt.model_validate(self.journal.get(key)) for key in subtask["attempts"]]

    @property
    def repeats(self) -> int:
        """How many of this subtask's attempts have left the same files as its latest."""
        trees = [attempt.tree for attempt in self.attempts(self.subtask)]
        return sum(tree == trees[-1] for tree in trees)

    @cached_property
    def sandbox(self) -> Sandbox:
        return Sandbox(choose_sandbox(self.options.sandbox), self.copy.folder, self.place, self.options)

    def pulse(self) -> None:
        """Raises if the task has been cancelled, or its time is up."""
        with self.services.store.database.write():
            self.journal.keep_time()
        self.journal.purse.check(0)

    def run(self, command: str) -> Ran:
        ran = self.sandbox.run(command, self.options.command_timeout, self.pulse)
        return ran.model_copy(update={"output": self.services.redact.tokens(ran.output)})

    def check(self, tree: str, commands: Sequence[str], *, afresh: bool = False) -> list[Ran]:
        """Run the commands on this tree, as far as the first that fails."""
        results: list[Ran] = []
        if commands:
            self.copy.open(tree, afresh=afresh)
        for command in commands:
            results.append(self.run(command))
            if not results[-1].passed:
                break
        return results

    def read(self, path: str) -> str | None:
        """A text file of the private copy."""
        with suppress(ToolException, OSError, ValueError):
            data = inside(self.copy.folder, self.place, path).read_bytes()
            return None if b"\0" in data else data.decode(errors="replace")
        return None

    def absent(self, tree: str, text: str) -> list[str]:
        """The files and identifiers that a text names, and that a tree does not have."""
        self.copy.show(tree)
        files = {name for path in self.copy.paths() for name in (path, Path(path).name)}
        lacking = [path for path in paths_in(text) if path.removeprefix("./") not in files]
        return lacking + [name for name in names_in(text)[:_MOST_FILES] if not self.git.holds(tree, name)]

    def brief(self, tree: str, about: str) -> dict[str, Any]:
        """What every role is told: the task, and the files that it or `about` names."""
        self.copy.show(tree)
        named = dict.fromkeys([*self.task.reference_files, *paths_in(about)])
        files = [(path, text) for path in named if (text := self.read(path)) is not None][:_MOST_FILES]
        return {
            "task": self.task,
            "paths": clip(", ".join(self.copy.paths()), _LISTING_CHARS),
            "files": [(path, clip(text.strip(), self.room // 2 // len(files))) for path, text in files],
            "done": [subtask["text"] for subtask in self.state["subtasks"] if subtask["state"] != "open"],
            "answers": self.state["answers"],
        }


def on_site(node: Callable[[Site], BuildState]) -> Callable[[BuildState, Services], BuildState]:
    """A node that is given its site. Running out of tokens or time stops the build."""

    @wraps(node, assigned=("__name__", "__doc__"))
    def step(state: BuildState, services: Services) -> BuildState:
        site = Site(state, services)
        site.git.unlock()
        try:
            return {"outcome": "on", **node(site)}
        except BudgetSpentError as spent:
            return {
                "outcome": "stop",
                "reason": f"Its limit of {getattr(site.options, spent.limit):,.12g} {spent.limit} is reached.",
            }
        finally:
            site.journal.keep_time()

    return step
