"""See how the best text so far fails, and brief the analysts."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langgraph.types import Send

from skillgrove.domain.errors import BudgetSpentError, InputError
from skillgrove.domain.evolve.candidates import Candidate, Patch
from skillgrove.domain.evolve.cases import Case, in_turns
from skillgrove.domain.evolve.faults import Cluster, Observed, clusters, contrast, has_failed, stock_rule
from skillgrove.domain.evolve.race import LEAST_CASES
from skillgrove.domain.evolve.report import Pattern
from skillgrove.domain.evolve.screen import Screen
from skillgrove.nodes.evolve.state import EvolveState
from skillgrove.nodes.evolve.study import Study, study_of
from skillgrove.nodes.progress import tell
from skillgrove.nodes.services import Services

_ENOUGH_FAILURES = 6
_CONTRASTS, _SCREENED = 200, 300


@dataclass
class Picture:
    """What is known of one text's runs. The given traces count until a round has changed the text."""

    study: Study
    champion: Candidate

    @cached_property
    def runs(self) -> list[Observed]:
        study = self.study
        played = study.bench.observed(study.arm(self.champion), study.split.search) if study.bench else []
        adopted = {run.trace.id for run in played}
        given = [trace for trace in study.traces if trace.id not in adopted] if self.champion == study.original else []
        for trace in given:
            trace.score, trace.note = study.journal.get(f"scored/{trace.id}") or (trace.score, trace.note)
        return [*played, *map(Observed, given)]

    @cached_property
    def by_id(self) -> dict[str, Observed]:
        return {run.trace.id: run for run in self.runs}

    @cached_property
    def tools(self) -> dict[str, str]:
        return self.study.tools(self.runs)

    @cached_property
    def bar(self) -> float:
        """Once no run is under the usual bar, whatever is short of full marks is what is left to gain."""
        usual = self.study.services.settings.min_score
        return usual if any(run.trace.score is not None and run.trace.score < usual for run in self.runs) else 1

    @cached_property
    def failures(self) -> list[Observed]:
        return [run for run in self.runs if has_failed(run, self.bar, self.tools)]

    @cached_property
    def successes(self) -> list[Observed]:
        failed = {id(run) for run in self.failures}
        return [run for run in self.runs if id(run) not in failed and run.trace.score is not None]

    @cached_property
    def clusters(self) -> list[Cluster]:
        return clusters(self.runs, self.tools, self.bar, self.study.options.focus)

    @cached_property
    def failed_keys(self) -> set[str]:
        return {run.case.key for run in self.failures if run.case}

    @cached_property
    def course(self) -> list[Case]:
        """The cases that it has run: critical ones first, then two of its failures to each of its successes."""
        failed = in_turns([run.case for run in c.members] for c in self.clusters if c.fault.kind != "success")
        every = dict.fromkeys([*failed, *(run.case for run in self.failures)])
        failures = [case for case in every if case and case.key in self.failed_keys]
        order = in_turns([failures[::2], failures[1::2], [run.case for run in self.successes if run.case]])
        return sorted(dict.fromkeys(order), key=lambda case: not case.critical)

    @cached_property
    def usual_tool(self) -> str | None:
        """The agent's only tool, or the one that most of its calls in successes go to."""
        calls = Counter(call["name"] for run in self.successes for call in run.answer.tool_calls)
        usual = [name for name in self.tools if len(self.tools) == 1 or calls[name] * 3 > calls.total() * 2]
        return usual[0] if usual else None

    def screen(self, shown: list[Observed]) -> Screen:
        known = "\n".join([self.study.skill.text, self.champion.body, *self.tools.values()])
        cases = [*self.study.split.search[:_SCREENED], *(run.case for run in shown if run.case)]
        return Screen(known, shown, cases)


def picture_of(state: Mapping[str, Any], study: Study) -> Picture:
    """One for all the nodes of a round."""
    champion = Candidate.model_validate(state["champion"])
    if (key := (state["round"], champion)) not in study.pictures:
        study.pictures = {key: Picture(study, champion)}
    return study.pictures[key]  # type: ignore[no-any-return]


def observe(state: EvolveState, services: Services) -> EvolveState:
    """Run the best text so far, on just enough cases to see how it fails."""
    study, champion = study_of(state, services), Candidate.model_validate(state["champion"])
    if not (bench := study.bench) or state["stopped"]:
        return {"round": state["round"] + 1}
    arm, cases, purse = study.arm(champion), study.split.search, study.journal.purse
    count = min(LEAST_CASES, max((purse.rollouts_left + len(bench.observed(arm, cases))) // 3, 1))
    # A round that brought nothing looks at more cases than it did.
    enough = _ENOUGH_FAILURES * (1 + state["dry_rounds"])
    try:
        bench.run([arm], study.guards)
        while True:
            bench.run([arm], cases[:count])
            seen = Picture(study, champion)
            failed = sum(run.case is not None for run in seen.failures)
            if failed >= enough or count >= len(cases) or count > purse.rollouts_left:
                break
            count *= 2
    except BudgetSpentError as spent:
        return {"round": state["round"] + 1, "stopped": f"the budget's {spent.limit} ran out"}
    bench.require_most(bench.pairs(arm, arm, cases[:count]), cases[:count])
    tell(f"Round {state['round'] + 1}: {failed} of {sum(run.case is not None for run in seen.runs)} cases fail.")
    return {"round": state["round"] + 1, "stopped": None if seen.failures else "no case that was tried still fails"}


def diagnose(state: EvolveState, services: Services) -> EvolveState:
    """Read each failure's cause off its trace, and cluster the runs. No model is asked."""
    study = study_of(state, services)
    picture, journal = picture_of(state, study), study.journal
    if not picture.clusters and not study.bench and not (picture.failures or picture.successes):
        raise InputError('None of the traces has a score, or shows a fault. Add scores, or pass score="judge".')
    briefs = [brief for cluster in picture.clusters for brief in _briefs(cluster, picture, state["round"])]
    for number, cluster in enumerate(picture.clusters):
        kind, _, summary = cluster.fault
        traces = [run.trace.id for run in cluster.members]
        pattern = Pattern(id=cluster.id, kind=kind, summary=summary, round=state["round"], traces=traces)
        journal.keep(f"finding/{state['round']:03}/{number:03}", pattern.model_dump())
        if rule := stock_rule(cluster.fault, picture.usual_tool):
            patch = Patch(
                cluster=cluster.id, kind=kind, rule=rule, traces=traces, shown=[], round=state["round"], by="code"
            )
            patch.refused = "a person has refused it" if rule in study.refused else None
            journal.keep(f"patch/{state['round']:03}/-{number:03}", patch.model_dump())
        tell(f"  {len(traces):,} runs: {summary}")
    # So that forgetting a stored trace takes this run's records with it.
    quoted = {run.trace.id for run in picture.failures} | {shown for brief in briefs for shown in brief["shown"]}
    services.store.traces.note_run(study.thread_id, quoted)
    return {"findings": [cluster.fault.summary for cluster in picture.clusters], "briefs": briefs}


def _briefs(cluster: Cluster, picture: Picture, round_: int) -> list[dict[str, Any]]:
    """Strong models do best with whole runs and small ones with the bare diagnosis, so a race gets both."""
    study, succeeded = picture.study, cluster.fault.kind == "success"
    chance = random.Random(f"{study.options.seed} {round_} {cluster.id}")
    each = study.options.analysts == "each"
    examples = cluster.members if each else [chance.choice(cluster.members)]
    others = picture.successes[:_CONTRASTS]
    views = [[run, *filter(None, [None if succeeded else contrast(run, others)])] for run in examples]
    if study.bench and not each:
        views = [[]] if succeeded else [[], *views]
    return [{"cluster": cluster.id, "shown": [run.trace.id for run in view]} for view in views]


def goes_on(state: EvolveState) -> bool:
    return not state["stopped"]


def fleet(state: EvolveState) -> list[Send] | str:
    """Every analyst sees the same, frozen skill."""
    shared = {key: state[key] for key in ("run_id", "request", "round", "champion")}
    sent = [Send("analyst", {**shared, **brief, "number": number}) for number, brief in enumerate(state["briefs"])]
    return sent or "consolidate"
