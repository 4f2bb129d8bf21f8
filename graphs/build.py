"""build: a goal becomes verified work, and then a skill."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from skillgrove.graphs.publish import publish_graph
from skillgrove.nodes.build.audit import accept, audit
from skillgrove.nodes.build.deliver import deliver
from skillgrove.nodes.build.execute import execute
from skillgrove.nodes.build.package import package
from skillgrove.nodes.build.prepare import prepare, survey
from skillgrove.nodes.build.report import ask_a_person, pause, report, wrap_up
from skillgrove.nodes.build.review import plan, review
from skillgrove.nodes.build.state import BuildInput, BuildOutput, BuildState, outcome
from skillgrove.nodes.build.verify import final_check, verify
from skillgrove.nodes.publish.state import PublishState
from skillgrove.nodes.publish.steps import has_proposal
from skillgrove.nodes.services import Services


def build_graph(services: Services) -> StateGraph[Any, Any, Any, Any]:
    """Each subtask is reviewed, done, verified by code and audited. Only code moves progress."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(BuildState, input_schema=BuildInput, output_schema=BuildOutput)
    for node in (prepare, survey, plan, review, execute, verify, audit, accept, pause, ask_a_person):
        graph.add_node(services.bind(node))
    for node in (final_check, deliver, package, report, wrap_up):
        graph.add_node(services.bind(node))
    graph.add_node("publish", publish_graph(services, PublishState).compile(name="publish"))

    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "survey")
    graph.add_conditional_edges(
        "survey", outcome, {"plan": "plan", "on": "review", "done": "final_check", "stop": "report"}
    )
    graph.add_conditional_edges("plan", outcome, {"on": "review", "ask": "pause", "stop": "report"})
    graph.add_conditional_edges("review", outcome, {"on": "execute", "plan": "plan", "ask": "pause", "stop": "report"})
    graph.add_conditional_edges("execute", outcome, {"on": "verify", "ask": "pause", "stop": "report"})
    graph.add_conditional_edges("verify", outcome, {"on": "audit", "retry": "execute", "stop": "report"})
    graph.add_conditional_edges("audit", outcome, {"on": "accept", "retry": "execute", "stop": "report"})
    graph.add_conditional_edges("accept", outcome, {"next": "review", "done": "final_check"})
    graph.add_edge("pause", "ask_a_person")
    graph.add_conditional_edges("ask_a_person", outcome, {"on": "review", "plan": "plan"})
    graph.add_conditional_edges("final_check", outcome, {"on": "deliver", "stop": "report"})
    graph.add_conditional_edges("deliver", outcome, {"on": "package", "stop": "report"})
    graph.add_edge("package", "report")
    graph.add_conditional_edges("report", has_proposal, {True: "publish", False: END})
    graph.add_edge("publish", "wrap_up")
    graph.add_edge("wrap_up", END)
    return graph
