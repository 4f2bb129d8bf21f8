"""One evolve run's live objects. The graph's state holds only what can be checkpointed."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from skillgrove.domain.errors import ConflictError, InputError
from skillgrove.domain.evolve.candidates import Candidate, successor
from skillgrove.domain.evolve.cases import Case, Split, split_cases
from skillgrove.domain.evolve.faults import Observed
from skillgrove.domain.evolve.passages import missing, passages
from skillgrove.domain.evolve.race import FIRST_BLOCK
from skillgrove.domain.ids import derive_id
from skillgrove.domain.names import skill_name
from skillgrove.domain.revision import BY_A_MODEL, Proposal, Revision
from skillgrove.domain.scope import Scope
from skillgrove.domain.skill import Skill
from skillgrove.domain.trace import Trace
from skillgrove.domain.words import STOP_WORDS, folded, tokens
from skillgrove.nodes.evolve.assignment import Assignment, tools_of, turns_of
from skillgrove.nodes.evolve.bench import Arm, Bench
from skillgrove.nodes.journal import Journal
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_STORED_TRACES = 1_000
_FEWEST_CONFIRMED = 10
_SAFEGUARD = 48
_LEAST_TOKENS = 2_000


class Study:
    """Making one spends nothing, and raises if the run could not succeed. `open` ties it to a run."""

    journal: Journal
    bench: Bench | None

    def __init__(self, name: str, work: Assignment, parent_id: str | None = None) -> None:
        if not isinstance(name, str) or not name.strip() or "\n" in name or "/" in name or name.endswith(".md"):
            raise InputError("Give the name of a skill. Add a file with `skills add` first, or call evolve_text.")
        self.name, self.work, self.options, self.services = skill_name(name), work, work.options, work.services
        revisions = self.services.store.revisions
        self.parent: Revision | None = revisions.find(parent_id) or self._current(work.scope)
        self.parent_id = self.parent.id if self.parent else None
        if not (work.cases or work.traces):
            served = revisions.ever_served(self.name)
            scope = work.scope if work.scope.key else None
            work.traces = self.services.store.traces.list(scope, None, _STORED_TRACES, served=served)
            if not work.traces:
                raise InputError(f"No recorded run was served {self.name}. Give `traces`, or `cases` and an agent.")
        self.split = Split(work.cases, [], [])
        if work.player:
            self.split = self._affordable(split_cases(work.cases, self.options.seed, self.options.confirm_share))
        if work.budget.tokens < _LEAST_TOKENS or not work.budget.seconds:
            raise InputError(f"The budget buys nothing. Give it time, and at least {_LEAST_TOKENS:,} tokens.")
        work.model()
        self.skill = revisions.whole(self.parent) if self.parent else Skill.compose(self.name, self._description(), "")
        self.original = Candidate(origin="original", frame=self.skill.body)
        self.pictures: dict[object, Any] = {}
        self.text_of = lru_cache(256)(self._skill_of)
        if self.room < 100:
            raise InputError(f"The front matter leaves no room under max_chars = {self.options.max_chars}. Raise it.")

    def _current(self, scope: Scope) -> Revision | None:
        revisions = self.services.store.revisions
        head, parent = revisions.head(scope, self.name), revisions.current(scope, self.name)
        if parent and folded(str(parent.skill.metadata.get("evolvable"))) in ("false", "no"):
            raise ConflictError(f"The skill {self.name} is marked `evolvable: false`. Remove that to evolve it.")
        if not parent and head and head.last_id:
            raise ConflictError(f"The skill {self.name} is retired. Restore it, or choose another name.")
        if not parent and (wider := revisions.named(scope, [self.name])):
            raise ConflictError(f"The skill {self.name} belongs to a wider scope ({wider[-1].scope}). Evolve it there.")
        return parent

    def _affordable(self, split: Split) -> Split:
        """The confirmation takes at most half of the rollouts. A budget too small for any search is refused."""
        if not split.search or not split.confirm:
            raise InputError(
                f"Of the cases, {len(split.search)} are to search on and {len(split.confirm)} to confirm, and both "
                "are needed. Give 15 or more different ones."
            )
        rollouts, confirm = int(self.work.budget.rollouts), sorted(split.confirm, key=lambda case: not case.critical)
        fewest = min(len(confirm), max(_FEWEST_CONFIRMED, sum(case.critical for case in confirm)))
        besides = 2 * sum(case.critical for case in split.search) + 3 * min(len(split.search), FIRST_BLOCK)
        if rollouts < (least := 2 * fewest + besides):
            raise InputError(
                f"{rollouts} rollouts cannot try a candidate and confirm it. The least that would do is {least}."
            )
        count = max(min(rollouts // 4, (rollouts - besides) // 2), fewest)
        return Split(split.search, confirm[:count], [*split.unused, *confirm[count:]])

    def _description(self) -> str:
        """For a new skill: the words that its requests have in common, which is what a search will look for."""
        requests = {" ".join(case.turns) for case in self.split.search} | {t.request[:2000] for t in self.traces}
        counts = Counter(w for text in sorted(requests) for w in dict.fromkeys(tokens(text)) if w not in STOP_WORDS)
        usual = [word for word, count in counts.most_common(40) if count > 2 and word.isalpha()][:20]
        about = f" Requests mention: {', '.join(usual)}." if usual else ""
        return self.options.description or f"Use for {self.name.replace('-', ' ')}.{about}"

    @property
    def fingerprint(self) -> str:
        return derive_id(self.name, self.parent_id, self.work.fingerprint)

    def open(self, run_id: str, thread_id: str) -> None:
        self.services.store.runs.begin(run_id, "evolve", self.name, self.work.scope, thread_id)
        self.thread_id, self.journal = thread_id, self.work.journal(run_id)
        self.bench = self.work.bench(self.name, self.journal)
        if self.bench:
            self.bench.on_progress = tell
            spare = self.work.budget.rollouts - self.confirming - 3 * FIRST_BLOCK
            # A search may want to delete what a person wrote, which has to be tested too.
            deletions = min(_SAFEGUARD, max(spare, 0) // 4) if self._by_a_person else 0
            self.journal.purse.reserve(self.confirming + int(deletions))
        self.services.live[run_id] = self

    @property
    def running(self) -> Bench:
        """The bench, for the nodes that are reached only with one."""
        assert self.bench
        return self.bench

    @property
    def guards(self) -> list[Case]:
        """Critical cases of the search. They are run again at the end, where they can only count against."""
        return [case for case in self.split.search if case.critical]

    @property
    def confirming(self) -> int:
        return 2 * (len(self.split.confirm) + len(self.guards))

    @cached_property
    def traces(self) -> list[Trace]:
        """Those that may be studied: none that asks what a case of the confirmation asks."""
        hidden = {case.wording for case in (*self.split.confirm, *self.split.unused)}
        wordings = ((trace, tuple(map(folded, turns_of(trace)))) for trace in self.work.traces)
        return [trace for trace, said in wordings if said not in hidden and said[:1] not in hidden]

    def tools(self, runs: Sequence[Observed]) -> dict[str, str]:
        return tools_of(run.trace for run in runs if run.case) | self.work.tools

    def _skill_of(self, candidate: Candidate) -> Skill:
        """The very bytes that are scored, and that ship."""
        if candidate.body == self.original.body:
            return self.skill
        return successor(self.skill, candidate.body, self.parent_id)

    def arm(self, candidate: Candidate, draw: str = "search") -> Arm:
        return Arm(self.text_of(candidate) if candidate.body or self.parent else None, draw)

    def proposal(self, candidate: Candidate) -> Proposal:
        fields = {"id": derive_id(self.journal.run_id, candidate.id), "scope": self.work.scope, "source": "evolve"}
        return Proposal.after(self.parent, self.text_of(candidate), **fields)

    def lesson_key(self, cluster_id: str) -> str:
        return derive_id("evolve", self.name, cluster_id)

    @cached_property
    def refused(self) -> list[str]:
        """The rules that a person has turned down or rolled back."""
        lessons = self.services.store.ledger.of_skill(self.work.scope, self.name)
        return [lesson.text for lesson in lessons if lesson.state == "refused"]

    def runs_by_id(self, ids: Collection[str]) -> list[Observed]:
        played = {run.trace.id: run for run in self.bench.find(ids)} if self.bench else {}
        return [*(played | {trace.id: Observed(trace) for trace in self.traces if trace.id in ids}).values()]

    @cached_property
    def room(self) -> int:
        """For the body, under the cap."""
        return self.options.max_chars - len(successor(self.skill, "x", self.parent_id).text) + 1

    def lost_by(self, candidate: Candidate) -> list[str]:
        """The passages that a person wrote, and that the candidate does not have."""
        return missing(self._by_a_person, candidate.body)

    @cached_property
    def _by_a_person(self) -> list[str]:
        history = self.services.store.revisions.history(self.work.scope, self.name)
        written = {folded(p.text) for r in history if r.source not in BY_A_MODEL for p in passages(r.skill.body)}
        return [*dict.fromkeys(p.text for p in passages(self.skill.body) if folded(p.text) in written)]


def study_of(state: Mapping[str, Any], services: Services) -> Study:
    """After a restart it is read again from the graph's input, which must not have changed."""
    if live := services.live.get(state["run_id"]):
        if state.get("request"):  # a person may have been looking at the paused graph
            live.journal.purse.skip_pause()
        return live  # type: ignore[no-any-return]
    run, kept = services.store.runs.get(state["run_id"]), services.store.runs.kept(state["run_id"])
    if not (request := state.get("request")):
        raise InputError("This run was given Python objects. Resume it by calling evolve again with the same ones.")
    study = Study(run.subject, Assignment.read(services, Scope.from_key(kept["scope"]), request), kept["parent"])
    if study.fingerprint != kept["fingerprint"]:
        raise ConflictError("The skill, cases, traces or agent have changed since this run began. Start a new thread.")
    study.open(run.id, run.thread_id)
    return study
