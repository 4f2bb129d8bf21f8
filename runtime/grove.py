"""`Grove`: one library, and the loops that tend it."""

import atexit
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from skillgrove.adapters.temporal import require_temporal
from skillgrove.domain.errors import InputError, NotFoundError, SettingsError, StoreError
from skillgrove.domain.gates import Approval, Gate
from skillgrove.domain.names import skill_name
from skillgrove.domain.records import Check, LearnReport, Metrics
from skillgrove.domain.scope import Scope
from skillgrove.domain.settings import Settings
from skillgrove.domain.signals import Policy
from skillgrove.domain.skill import Skill
from skillgrove.domain.stamp import Stamp
from skillgrove.domain.trace import Outcome, read_messages
from skillgrove.domain.warnings import warn_once
from skillgrove.jobs import Jobs
from skillgrove.metrics import read_metrics
from skillgrove.nodes.publish.sources import read_sources
from skillgrove.nodes.services import Services
from skillgrove.recorder import Recorder
from skillgrove.runner import Runner
from skillgrove.runs import Progress, Runs
from skillgrove.skills import Skills, StrPath, someone
from skillgrove.store.stored import StoredSkill
from skillgrove.tasks import Tasks
from skillgrove.traces import Traces
from skillgrove.upkeep import Upkeep
from skillgrove.worker import Worker

# What needs LangChain's agents or LangGraph is imported where it is used: managing skills needs neither.
if TYPE_CHECKING:
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool

    from skillgrove.domain.budget import Budget
    from skillgrove.domain.build.report import BuildReport
    from skillgrove.domain.build.task import Task
    from skillgrove.domain.curation import CurateReport
    from skillgrove.domain.evolve.cases import Case
    from skillgrove.domain.evolve.report import EvolveReport
    from skillgrove.middleware import SkillMiddleware
    from skillgrove.nodes.evolve.scorer import Score
    from skillgrove.workflows import Workflows

    Cases = StrPath | Iterable[Case | Mapping[str, Any] | StrPath]


class Grove:
    """A library of skills that agents are served from, and that learns from their runs.

    Args:
        model: The model that learns: a name, or any chat model. Without one, runs are queued for a later start.
        embeddings: Adds search by meaning to search by words: a name, or any LangChain `Embeddings`.
        approval: "auto", "create", "always", or a callable that says whether a proposal needs a person.
        policy: Decides from a run's `Signals` whether it is reviewed.
        gates: Further checks. Each is given a `Proposal`, and returns None, or its reason to reject.
        scanner: Returns the secrets in a text, beyond those that skillgrove knows.
        callbacks: LangChain callbacks for the background graphs and their model calls.

    The other arguments are described in `Settings`. Left out, they come from SKILLGROVE_* variables,
    then from skillgrove.toml.
    """

    def __init__(
        self,
        model: "str | BaseChatModel | None" = None,
        *,
        embeddings: "str | Embeddings | None" = None,
        home: StrPath | None = None,
        database: str | None = None,
        temporal: str | None = None,
        builds: StrPath | None = None,
        sources: Sequence[StrPath] | StrPath | None = None,
        approval: Approval | None = None,
        approval_timeout: float | None = None,
        on_timeout: Literal["reject", "approve"] | None = None,
        shadow: bool | None = None,
        policy: Policy | None = None,
        gates: Sequence[Gate] = (),
        scanner: Callable[[str], Iterable[str]] | None = None,
        callbacks: "Sequence[BaseCallbackHandler]" = (),
        min_tool_calls: int | None = None,
        min_score: float | None = None,
        share_after: int | None = None,
        trial_share: float | None = None,
        trial_runs: int | None = None,
        trial_pending: bool | None = None,
        curate_seconds: float | None = None,
        unused_days: float | None = None,
        daily_tokens: int | None = None,
        retention_days: float | None = None,
        review_chars: int | None = None,
        model_timeout: float | None = None,
        max_attempts: int | None = None,
        retry_seconds: float | None = None,
        lease_seconds: float | None = None,
        workers: int | None = None,
    ) -> None:
        given = {name: value for name, value in locals().items() if name in Settings.model_fields}
        given_model = _object(given, "model", "with_structured_output", "a chat model, or a name such as 'local'")
        given_embeddings = _object(given, "embeddings", "embed_query", "LangChain Embeddings, or a name")
        given_approval = given.pop("approval") if callable(approval) else None
        self.settings = Settings.load(**given)
        self._services = Services(self.settings, given_model, policy, given_approval, gates, scanner, given_embeddings)
        self._runner = Runner(self._services, callbacks)
        self._worker = Worker(self._services, self._runner.run)
        self._recorder = Recorder(self._services, self._worker.wake)
        self._upkeep = Upkeep(self._services, self._recorder.flush)
        self.skills = Skills(self._services, self._upkeep, self._runner.resume_decided, self._recorder.flush)
        self.traces, self.jobs = (Traces(self._services, self._recorder.flush), Jobs(self._services, self._worker.wake))
        self.runs, self.tasks = Runs(self._services), Tasks(self._services, self._runner.build)
        self._services.serving, self._services.wake = partial(self.middleware, learn=False), self._worker.wake

        try:
            read_sources(self._services)
        except StoreError as error:  # an application must be able to start during an outage
            warn_once(f"The sources will be read later. {error}", error)
        atexit.register(self.close)
        if self.settings.workers:
            self._upkeep.start()
            if self._services.location.may_exist:
                self._worker.wake()

    @property
    def location(self) -> str:
        """Where the library's database is, without its password."""
        return str(self._services.location)

    def middleware(
        self, always: Sequence[str] = (), learn: bool = True, read_only: Sequence[str] = ()
    ) -> "SkillMiddleware":
        """Serve an agent from the library, and learn from its runs.

        Args:
            always: Skills that are in every prompt.
            learn: Whether the agent's runs are recorded and reviewed.
            read_only: Tools that are safe to call again. Only these can be in a recipe.
        """
        from skillgrove.middleware import SkillMiddleware
        from skillgrove.serving import Server

        self._upkeep.start()
        always, read_only = ([names] if isinstance(names, str) else names for names in (always, read_only))
        names = [skill_name(name) for name in always]
        server, tools = (
            Server(self._services, names, recorded=learn and self._services.holds_trials, awake=self._upkeep.start),
            [self.skill_load, self.skill_run],
        )
        return SkillMiddleware(server, self._recorder if learn else None, tools, read_only)

    @cached_property
    def skill_load(self) -> "BaseTool":
        """The tool by itself, for graphs that are built by hand."""
        from skillgrove.skill_tools import skill_load_tool

        return skill_load_tool(self._services)

    @cached_property
    def skill_run(self) -> "BaseTool":
        """The tool that starts a recipe. In a graph that is built by hand, it needs the middleware's `around`."""
        from skillgrove.skill_tools import skill_run_tool

        return skill_run_tool(self._services)

    @property
    def graphs(self) -> "Workflows":
        return self._runner.graphs

    def served(self, messages: object) -> list[StoredSkill]:
        """The skills that a thread was shown in full, or loaded. Takes its messages, or an agent's result."""
        return self._services.store.revisions.all_servable(Stamp.all_shown(read_messages(messages)))

    def learn(
        self, run: object, outcome: object = None, *, user_id: str | None = None, app: str | None = None
    ) -> LearnReport:
        """Review a run now: a list of messages, an agent's result, or a `Trace`.

        `outcome` is a score from 0 to 1, True or False. Of a thread that has grown, only the new part is reviewed.
        If the model fails, this raises, and the job stays queued.
        """
        from skillgrove.learner import learn_now

        self._recorder.flush()
        return learn_now(self._services, self._worker, run, outcome, Scope(user_id=user_id, app=app))

    def evolve(
        self,
        name: str,
        *,
        traces: Any = None,
        cases: "Cases | None" = None,
        agent: Any = None,
        run: "Callable[[str, Case], Any] | str | None" = None,
        score: "Score" = None,
        budget: "Budget | None" = None,
        seed: int = 0,
        user_id: str | None = None,
        app: str | None = None,
        progress: Progress = True,
        **options: Any,
    ) -> "EvolveReport":
        """Rewrite a skill from scored runs, and publish it if its gain holds on cases that steered nothing.

        If the call is cut short, the same call takes it up again and repeats nothing.

        Args:
            name: The skill. One that does not exist is started from nothing.
            traces: A path, or a list of traces. With no cases either, the recorded runs that were served the skill.
            cases: A path, or a list of cases. Without them nothing is run, and the verdict is "untested".
            agent: A compiled agent that has this library's middleware.
            run: In place of an agent, a function from a skill's text and a case to an answer or messages.
            score: "exact", "contains", "numeric", "judge", or a function of a case and an output.
            budget: Hard limits. By default, `Budget()`.
            progress: Whether to print progress to standard error, or a function that is given each line.
            options: Described in `EvolveOptions`.
        """
        from skillgrove.evolver import evolve

        self._recorder.flush()
        given = {"traces": traces, "cases": cases, "agent": agent, "run": run, "score": score, "budget": budget}
        scope, given = Scope(user_id=user_id, app=app), {**given, "seed": seed, **options}
        return evolve(self._services, self.graphs, name, scope, given, progress)

    def compare(
        self,
        text_a: str | Skill | None,
        text_b: str | Skill | None,
        *,
        cases: "Cases",
        agent: Any = None,
        run: "Callable[[str, Case], Any] | str | None" = None,
        score: "Score" = None,
        budget: "Budget | None" = None,
        seed: int = 0,
        user_id: str | None = None,
        app: str | None = None,
        progress: Progress = True,
        **options: Any,
    ) -> "EvolveReport":
        """Is B better than A, on all the cases? It is the test that `evolve` ends with, and it changes no skill.

        An empty text stands for no skill. The other arguments are those of `evolve`.
        """
        from skillgrove.evolver import compare

        given = {"cases": cases, "agent": agent, "run": run, "score": score, "budget": budget, "seed": seed, **options}
        return compare(self._services, [text_a, text_b], Scope(user_id=user_id, app=app), given, progress)

    def build(
        self,
        goal_or_task: "StrPath | Task | Mapping[str, Any]",
        *,
        workspace: StrPath,
        verify: Sequence[str] | str = (),
        max_attempts: int | None = None,
        user_id: str | None = None,
        app: str | None = None,
        progress: Progress = True,
        **options: Any,
    ) -> "BuildReport":
        """Work on a goal until it is verified, deliver it to the workspace, and package it as a skill.

        If the call is cut short, the same call goes on from its last checkpoint.

        Args:
            goal_or_task: A goal in words, a `Task`, or the path of a task file.
            workspace: The folder that the result goes to. The work is done in a private copy.
            verify: Shell commands that must pass at the final check.
            max_attempts: For each subtask. By default the task's own, or 3.
            progress: Whether to print progress to standard error, or a function that is given each line.
            options: Any other field of `Task` or of `BuildOptions`.
        """
        given = {"verify": verify, "max_attempts": max_attempts, **options}
        return self.tasks.build(goal_or_task, workspace, Scope(user_id=user_id, app=app), given, progress)

    def curate(self, *, read_only: Sequence[str] = ()) -> "CurateReport":
        """Run a round of the curator now. `read_only` names tools of imported traces that recipes may call."""
        from skillgrove.learner import curate_now

        self._recorder.flush()
        return curate_now(self._services, self.graphs, read_only)

    def feedback(self, thread_id: object, *, score: float, note: str = "") -> None:
        """Report how a thread's latest run went, at any later time. A trace's id names an earlier run."""
        from skillgrove.learner import feed_back

        if (outcome := Outcome.of(score)) is None:
            raise InputError("Feedback needs a score from 0 to 1.")
        self._recorder.flush()
        feed_back(self._services, str(thread_id), Outcome(score=outcome.score, note=note))
        self._worker.wake()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for queued work. False if some is left: for want of time, of a model, or of today's tokens."""
        self._recorder.flush(unfinished_too=True)
        return self._worker.wait(timeout)

    def work(self, *, threads: int = 2, drain: bool = False, progress: Progress = True) -> None:
        """Be a worker, as `skillgrove worker` is: run reviews and builds, from Temporal if that is set.

        It returns once the library is closed, or with `drain` once no job is left that could be run now.
        """
        if not self._services.has_model:
            raise SettingsError("A worker needs a model. Pass --model, or set SKILLGROVE_MODEL.")
        self._services.require_model()
        self._upkeep.start()
        self._worker.wake(threads)
        if self.settings.temporal:
            require_temporal()
            from skillgrove.fleet import Fleet

            Fleet(self._services, self._worker.run, self.tasks.release).work(threads, drain=drain)
        else:
            self.tasks.work(parallel=threads, forever=not drain, progress=progress)
            self.wait()

    def copy_to(self, database: str) -> dict[str, int]:
        """Copy the whole library into an empty Postgres database. Returns the rows by table."""
        from skillgrove.moving import copy_to

        self._recorder.flush()
        return copy_to(self._services, database)

    def backup(self, folder: StrPath) -> dict[str, int]:
        """Write the library as it is at one moment into a new folder, which can be opened as a home."""
        from skillgrove.moving import back_up

        self._recorder.flush()
        return back_up(self._services, folder)

    def forget(
        self, trace_id: str | None = None, *, user_id: str | None = None, app: str | None = None, by: str | None = None
    ) -> int:
        """Erase a trace, or a user in one app or in all, with every rule that rests only on them.

        Returns the number of traces erased.
        """
        if (trace_id is None) == (user_id is None):
            raise InputError("Say what to forget: either a trace's id, or a user_id.")
        self._recorder.flush(unfinished_too=True)
        store = self._services.store
        if trace_id is not None and not (store.traces.find(trace_id) or store.ledger.of_trace(trace_id)):
            raise NotFoundError(f"There is no trace {trace_id!r}. `skillgrove traces list` shows those that are kept.")
        return store.forget(trace_id=trace_id, user_id=Scope(user_id=user_id).user_id, app=app, actor=someone(by))

    def metrics(self) -> Metrics:
        """Gate counters, the queue and spend. They come from the store, so they last across restarts."""
        return read_metrics(self._services.store)

    def report(self, path: StrPath = "skillgrove-report.html", *, runs: int = 20) -> Path:
        """Write the whole library as one HTML page, with the latest so many evolve runs and builds."""
        from skillgrove.page.page import write_page

        self._recorder.flush()
        return write_page(self._services, path, runs)

    def doctor(self) -> list[Check]:
        """Check the store, the sandbox and the model. It makes two small model calls."""
        from skillgrove.doctor import examine

        return examine(self._services)

    def close(self) -> None:
        """Save what is in memory, and hand back running jobs. They go on at the next start; `wait` finishes them."""
        atexit.unregister(self.close)
        self._services.closed.set()
        self._worker.stop()
        self._upkeep.stop()
        self._recorder.flush(unfinished_too=True)
        with suppress(StoreError):
            self._services.note_uses()
        self._runner.close()
        self._services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _object(given: dict[str, Any], name: str, method: str, wanted: str) -> Any:
    """Takes an argument out of the settings if it is an object, and not a name."""
    found = None if isinstance(given[name], str) else given.pop(name)
    if found is not None and not hasattr(found, method):
        raise SettingsError(f"`{name}` is a {type(found).__name__}. Pass {wanted}.")
    return found
