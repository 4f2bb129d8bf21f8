"""What all methods share: the agent, the scorer, and one meter on every model call."""

import json
import tempfile
from collections import Counter
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.caches import BaseCache
from langchain_core.messages import BaseMessage, message_to_dict, messages_from_dict
from langchain_core.outputs import ChatGeneration

from benchmarks.corpus import write_folder
from benchmarks.versus.tasks import Task
from skillgrove import Case, Grove, chat_model
from skillgrove.adapters.player import AgentPlayer
from skillgrove.adapters.watch import Watch
from skillgrove.domain.scope import Scope
from skillgrove.nodes.evolve.scorer import Scorer

REPLIES = Path.home() / ".cache/skillgrove/replies"
_LOCAL_ANSWER_TOKENS = 128


class Meter(BaseCache):
    """Keeps each reply on disk, so that a run can resume. A kept reply is counted as if it were paid for again."""

    def __init__(self, salt: str) -> None:
        self.tokens, self._salt, self._asked = 0, salt, Counter()
        REPLIES.mkdir(parents=True, exist_ok=True)

    def _file(self, prompt: str, settings: str, step: int) -> Path:
        """The nth time that a run asks the same, it gets the nth reply."""
        said = [each["kwargs"] for each in json.loads(prompt)]
        said = [(m["type"], m["content"], [(c["name"], c["args"]) for c in m.get("tool_calls", ())]) for m in said]
        key = sha256(repr((self._salt, settings, said)).encode()).hexdigest()[:32]
        self._asked[key] += step
        return REPLIES / f"{key}-{self._asked[key]}.json"

    def lookup(self, prompt: str, llm_string: str) -> list[ChatGeneration] | None:
        if not (file := self._file(prompt, llm_string, 1)).exists():
            return None
        [reply] = messages_from_dict([json.loads(file.read_bytes())])
        self.tokens += reply.usage_metadata["total_tokens"]
        return [ChatGeneration(message=reply)]

    def update(self, prompt: str, llm_string: str, return_val: Any) -> None:
        reply, file = return_val[0].message, self._file(prompt, llm_string, 0)
        self.tokens += reply.usage_metadata["total_tokens"]
        (draft := file.with_suffix("")).write_text(json.dumps(message_to_dict(reply), default=str), "utf-8")
        draft.replace(file)

    def clear(self, **_: Any) -> None:
        raise NotImplementedError


class Arena(ExitStack):
    """One method's run. Every text reaches the agent in the same way, through the middleware."""

    def __init__(self, task: Task, model: str, seed: int) -> None:
        super().__init__()
        self.task, self.seed, self.meter = task, seed, Meter(f"{model} {seed}")
        self.model = chat_model(model, seed=seed, cache=self.meter)
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.grove = self.enter_context(Grove(self.model, home=self.folder / "home", workers=0, model_timeout=3_600))
        served = self.grove.middleware(always=[task.name], read_only=[each.name for each in task.tools], learn=False)
        brief = {"max_tokens": _LOCAL_ANSWER_TOKENS} if model.startswith("local") else {}
        middleware = [served, ModelCallLimitMiddleware(run_limit=task.calls)]
        self.agent = create_agent(self.model.model_copy(update=brief), task.tools, middleware=middleware)
        self.grove.skills.add(write_folder(task.skill(task.start), self.folder))
        self._player = AgentPlayer(self.agent, Scope(), live_tools=False)
        self.rollouts = 0

    def play(self, body: str, case: Case) -> tuple[list[BaseMessage], float, str]:
        """The run, its score and its feedback."""
        task, messages = self.task, []
        self.rollouts += 1
        answer = self._player.play(task.name, task.skill(body), case, Watch(None), messages)
        return messages, *Scorer(task.score, None, bool(task.tools)).score(case, answer, messages)

    def mean(self, body: str, cases: list[Case]) -> float:
        return fmean(self.play(body, case)[1] for case in cases)
