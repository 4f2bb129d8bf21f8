"""Where code can read a fault off a trace, the plain cure needs no model."""

import json
from collections import Counter

from skillgrove.domain.diagnosis import working_form
from skillgrove.domain.evolve.faults import Cluster
from skillgrove.domain.signals import Signals

_MOST_READ = 50


def stock_rule(cluster: Cluster, tool: str | None) -> str | None:
    """`tool` is the one that successes use."""
    fault, call = cluster.fault, f"call {tool}" if tool else "call the tool that fits"
    if fault.kind == "tool_error":
        return _as_it_worked(cluster)
    return {
        "no_tool": f"Before you answer, {call}. Answer from its result.",
        "parroting": f"Users may be wrong. When the user corrects you, {call} again, and answer from its result.",
        "loop": f"Do not call {fault.subject} twice with the same arguments. Answer from the result that you have.",
    }.get(fault.kind)


def _as_it_worked(cluster: Cluster) -> str | None:
    """The form of the call with which runs got past the error. One that a single run shows may hold that run's data."""
    forms = Counter(
        f"When you call {recovery.tool}, pass {json.dumps(form, ensure_ascii=False)}."
        for run in cluster.members[:_MOST_READ]
        for recovery in Signals(run.trace).recoveries
        if cluster.fault.summary.startswith(f"{recovery.tool} ") and (form := working_form(recovery))
    )
    return next((rule for rule, count in forms.most_common(1) if count > 1), None)
