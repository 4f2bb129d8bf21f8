"""learn: one finished run becomes a revision, or nothing."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from skillgrove.graphs.publish import publish_graph
from skillgrove.nodes.learn.recall import has_news, recall
from skillgrove.nodes.learn.reconcile import reconcile
from skillgrove.nodes.learn.record import record, worth_reviewing
from skillgrove.nodes.learn.review import review
from skillgrove.nodes.learn.settle import has_draft, next_step, spread, weigh
from skillgrove.nodes.learn.state import LearnInput, LearnOutput, LearnState
from skillgrove.nodes.publish.state import PublishState
from skillgrove.nodes.publish.steps import has_proposal
from skillgrove.nodes.services import Services


def learn_graph(services: Services) -> StateGraph[Any, Any, Any, Any]:
    """Review what is new in a run, fit it to the library, and send it to the gates."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(LearnState, input_schema=LearnInput, output_schema=LearnOutput)
    for node in (record, recall, review, reconcile, weigh, spread):
        graph.add_node(services.bind(node))
    graph.add_node("publish", publish_graph(services, PublishState).compile(name="publish"))

    graph.add_edge(START, "record")
    graph.add_conditional_edges("record", services.bind(worth_reviewing), {True: "recall", False: END})
    graph.add_conditional_edges("recall", has_news, {True: "review", False: "reconcile"})
    graph.add_edge("review", "reconcile")
    graph.add_conditional_edges("reconcile", has_proposal, {True: "publish", False: "spread"})
    graph.add_edge("publish", "weigh")
    graph.add_conditional_edges("weigh", next_step, {"revise": "review", "overtaken": "reconcile", "done": "spread"})
    graph.add_conditional_edges("spread", has_draft, {True: "reconcile", False: END})
    return graph
