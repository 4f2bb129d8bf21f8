"""publish: the one door into the library."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from skillgrove.nodes.publish.state import PublishInput, PublishState, Result
from skillgrove.nodes.publish.steps import (
    apply_decision,
    ask_a_person,
    effectiveness_gate,
    has_proposal,
    human_gate,
    is_rejected,
    needs_a_person,
    receive,
    safety_gate,
    skill_store,
    spec_gate,
)
from skillgrove.nodes.services import Services


def publish_graph(
    services: Services, input_schema: type = PublishInput, *, pause: bool = True
) -> StateGraph[Any, Any, Any, Any]:
    """Pass a proposal through the gates, store it, and with `pause` wait for a person where one is needed."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(PublishState, input_schema=input_schema, output_schema=Result)
    for node in (receive, spec_gate, safety_gate, effectiveness_gate, human_gate, skill_store):
        graph.add_node(services.bind(node))

    graph.add_edge(START, "receive")
    graph.add_conditional_edges("receive", has_proposal, {True: "spec_gate", False: END})
    graph.add_edge("spec_gate", "safety_gate")
    graph.add_conditional_edges("safety_gate", is_rejected, {True: "skill_store", False: "effectiveness_gate"})
    graph.add_edge("effectiveness_gate", "human_gate")
    graph.add_edge("human_gate", "skill_store")
    if pause:
        graph.add_sequence([services.bind(ask_a_person), services.bind(apply_decision)])
        graph.add_conditional_edges("skill_store", needs_a_person, {True: "ask_a_person", False: END})
        graph.add_conditional_edges("apply_decision", needs_a_person, {True: "ask_a_person", False: END})
    return graph
