"""The executor: an agent with a fresh context, file and shell tools, and the library's skills."""

import json
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, ModelResponse, ModelRetryMiddleware, wrap_model_call
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.runnables.config import ensure_config, merge_configs, var_child_runnable_config

from skillgrove.adapters.deadline import OverdueError, within
from skillgrove.adapters.executor_tools import ASK, executor_tools
from skillgrove.adapters.structured import is_passing
from skillgrove.adapters.watch import Watch
from skillgrove.domain.build.report import Attempt
from skillgrove.domain.build.task import paths_in
from skillgrove.domain.errors import BudgetSpentError, ModelCallError, SkillgroveError
from skillgrove.domain.matching import QUERY
from skillgrove.domain.records import Usage
from skillgrove.domain.words import clip, counted
from skillgrove.nodes.build.site import Site, on_site
from skillgrove.nodes.build.state import BuildState
from skillgrove.nodes.progress import tell
from skillgrove.prompts.loader import prompt

_OVERHEAD_TOKENS = 1_500  # with a usual reply
_SHORT_DIFF = 1_500
_NUDGE = "No file has changed yet. If the subtask needs a change, make it now, with write_file or edit_file."


@on_site
def execute(site: Site) -> BuildState:
    """One attempt, from the last accepted commit. Whatever the executor says of it moves nothing."""
    subtask, began, head = site.subtask, time.time(), site.state["head"]
    earlier = site.attempts(subtask)
    stronger = bool(earlier) and site.has_stronger
    system, request = _request(site, earlier[-1] if earlier else None)
    request.response_metadata[QUERY] = subtask["text"]
    executor = _Executor(site, "stronger" if stronger else "executor", system.text)
    site.copy.open(head)
    said = executor.work([request])
    tree = None if _question(said) else site.copy.snapshot()
    if tree and not site.git.changes(head, tree) and executor.may_go_on:
        site.copy.open(head)
        said = executor.work([*said, HumanMessage(_NUDGE)])
        tree = None if _question(said) else site.copy.snapshot()
    if tree is None:
        return {"outcome": "ask", "question": site.services.redact.text(_question(said))}
    redact, calls = site.services.redact.tokens, [c for m in said if isinstance(m, AIMessage) for c in m.tool_calls]
    attempt = Attempt(
        subtask=subtask["text"],
        number=len(earlier) + 1,
        tree=tree,
        stronger=stronger,
        summary=clip(redact(said[-1].text), 1000),
        calls=[clip(redact(f"{call['name']} {json.dumps(call['args'], ensure_ascii=False)}"), 200) for call in calls],
        diff=redact(clip(site.git.diff(head, tree), site.room // 2)),
        ignored=site.copy.ignored[:20],
        began=began,
        ended=time.time(),
    )
    site.journal.keep(key := f"attempt/{uuid.uuid4().hex}", attempt.model_dump())
    tell(f"  executor: attempt {attempt.number}, {counted(len(calls), 'tool call')}.")
    return {"subtasks": site.with_subtask(attempts=[*subtask["attempts"], key])}


def _request(site: Site, failed: Attempt | None) -> list[BaseMessage]:
    subtask = site.subtask
    messages = prompt(
        "executor",
        **site.brief(site.state["head"], subtask["text"]),
        subtask=subtask["text"],
        instructions=site.state["instructions"],
        criteria=subtask["criteria"] + site.task.criteria * site.is_last,
        commands=site.commands,
        failed=failed,
        named=paths_in(subtask["text"])[:3],
        changed=failed and clip(", ".join(c.path for c in site.git.changes(site.state["head"], failed.tree)), 300),
        # Shown a short attempt, a small model copies it. So it is shown only once it has been repeated anyway.
        failed_diff=clip(failed.diff, site.room // 6)
        if failed and (len(failed.diff) > _SHORT_DIFF or site.repeats > 1)
        else "",
        feedback=failed and clip(failed.feedback, site.room // 6),
    )
    return [message.model_copy(update={"content": site.services.redact.tokens(message.text)}) for message in messages]


def _question(said: Sequence[BaseMessage]) -> str:
    asked = (m.text for m in said if isinstance(m, ToolMessage) and m.name == ASK and m.status != "error")
    return next(asked, "")


class _Executor:
    def __init__(self, site: Site, role: str, system: str) -> None:
        self._site, self._role, services = site, role, site.services
        self._watch = Watch(None, after=self._after)
        retry: Any = ModelRetryMiddleware(
            retry_on=_may_pass, on_failure="error", initial_delay=services.settings.retry_seconds / 4
        )
        # With nothing to load, skill_load would only lure a small model from its work.
        serving = [services.serving()] if services.store.revisions.few(site.order.scope, 0) is None else []
        self._agent = create_agent(
            site.model(role),
            executor_tools(site.copy.folder, site.place, site.run, services.redact.tokens),
            system_prompt=system,
            middleware=[*serving, retry, wrap_model_call(self._limited)],
            name="executor",
        )

    @property
    def may_go_on(self) -> bool:
        return self._watch.usage.calls < self._site.options.steps

    def work(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        """Running out of steps or of context ends the attempt, and what it has written is then checked."""
        site = self._site
        config = merge_configs({"callbacks": ensure_config().get("callbacks")}, {"callbacks": [self._watch]})
        config["configurable"] = site.order.scope.model_dump(exclude_none=True)

        def apart() -> None:
            var_child_runnable_config.set(None)  # or it would be a subgraph, with its transcript in our checkpoints
            self._agent.invoke({"messages": list(messages)}, config)  # type: ignore[call-overload]

        try:
            with suppress(_OutOfStepsError, ContextOverflowError):
                within(site.journal.purse.seconds_left, apart, "")
        except OverdueError:
            self._watch.stop()
            raise BudgetSpentError("seconds") from None
        except SkillgroveError:
            raise
        except Exception as error:
            cause = site.services.redact.text(f"{type(error).__name__}: {clip(str(error), 400)}")
            raise ModelCallError(f"The executor's model failed with {cause}", retryable=_may_pass(error)) from error
        return [*messages, *self._watch.since_last_turn()]

    def _limited(
        self, request: ModelRequest[Any], call: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        if not self.may_go_on:
            raise _OutOfStepsError
        self._site.pulse()
        # The estimate leaves out the system prompt and the tools, and code takes more tokens than prose.
        self._site.journal.purse.check(count_tokens_approximately(request.messages) * 3 // 2 + _OVERHEAD_TOKENS)
        return call(request)

    def _after(self, usage: Usage) -> None:
        self._site.journal.purse.add(usage.tokens)
        self._site.services.store.spend.record(uuid.uuid4().hex, self._role, self._site.id, usage, None, daily=False)


class _OutOfStepsError(SkillgroveError):
    pass


def _may_pass(error: Exception) -> bool:
    return not isinstance(error, SkillgroveError | ContextOverflowError) and is_passing(error)
