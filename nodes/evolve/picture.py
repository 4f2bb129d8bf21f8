"""The runs of one text, as the nodes of a round look at them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from skillgrove.domain.evolve.candidates import Candidate
from skillgrove.domain.evolve.cases import Case, grouped, in_turns
from skillgrove.domain.evolve.faults import Cluster, Observed, clusters, has_failed
from skillgrove.domain.evolve.screen import Screen
from skillgrove.nodes.evolve.study import Study

_SCREENED = 300
_TRIES = 3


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
        return clusters(self.runs, self.tools, self.bar, self.study.options.focus, self.given_up)

    @cached_property
    def given_up(self) -> frozenset[str]:
        """The clusters that no rule has helped, in several rounds."""
        counts = Counter(cluster for each_round in self.study.journal.under("unhelped") for cluster in each_round)
        return frozenset(cluster for cluster, count in counts.items() if count >= _TRIES)

    @cached_property
    def open_keys(self) -> set[str]:
        """The failed cases that are still worth a rule."""
        found = clusters(self.failures, self.tools, self.bar, "failures", self.given_up, most=None)
        return {run.case.key for cluster in found for run in cluster.members if run.case}

    @cached_property
    def failed_keys(self) -> set[str]:
        return {run.case.key for run in self.failures if run.case}

    def got_further(self, run: Observed, cluster_id: str) -> bool:
        """Whether a run that still fails has got past this fault, and on to another that a tool or the scorer names."""
        old = next((cluster.members[:1] for cluster in self.clusters if cluster.id == cluster_id), [])
        found = clusters([*old, run], self.tools, self.bar, "failures", most=None)
        own = [cluster for cluster in found if any(member is run for member in cluster.members)]
        return bool(own) and all(cluster.id != cluster_id and cluster.fault.is_told for cluster in own)

    @cached_property
    def passed(self) -> list[Case]:
        """Its successes, a slice at a time."""
        return in_turns(grouped((run.case for run in self.successes if run.case), lambda case: case.slice))

    @cached_property
    def course(self) -> list[Case]:
        """The cases that it has run: critical ones first, then two of its failures to each of its successes."""
        failed = in_turns([run.case for run in c.members] for c in self.clusters if c.fault.kind != "success")
        every = dict.fromkeys([*failed, *(run.case for run in self.failures)])
        failures = [case for case in every if case and case.key in self.failed_keys]
        order = in_turns([failures[::2], failures[1::2], self.passed])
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
