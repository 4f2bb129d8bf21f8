"""evolve: scored runs become a better skill, whose gain is proved on cases that steered nothing."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from skillgrove.graphs.publish import publish_graph
from skillgrove.nodes.evolve.analyse import analyst, consolidate
from skillgrove.nodes.evolve.audition import audition
from skillgrove.nodes.evolve.conclude import conclude
from skillgrove.nodes.evolve.confirm import confirm, has_a_finalist
from skillgrove.nodes.evolve.diagnose import diagnose, fleet, goes_on
from skillgrove.nodes.evolve.draft import best_supported, can_run, draft
from skillgrove.nodes.evolve.observe import observe
from skillgrove.nodes.evolve.plan import plan, score_traces
from skillgrove.nodes.evolve.race import race
from skillgrove.nodes.evolve.safeguard import safeguard
from skillgrove.nodes.evolve.state import EvolveInput, EvolveOutput, EvolveState
from skillgrove.nodes.publish.state import PublishState
from skillgrove.nodes.publish.steps import has_proposal
from skillgrove.nodes.services import Services


def evolve_graph(services: Services) -> StateGraph[Any, Any, Any, Any]:
    """Search in rounds on some of the cases, and confirm once on the rest."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(
        EvolveState, input_schema=EvolveInput, output_schema=EvolveOutput
    )
    searching = (plan, score_traces, observe, diagnose, analyst, consolidate, audition, draft, race, best_supported)
    for node in (*searching, safeguard, confirm, conclude):
        graph.add_node(services.bind(node))
    graph.add_node("publish", publish_graph(services, PublishState).compile(name="publish"))

    graph.add_edge(START, "plan")
    graph.add_edge("plan", "score_traces")
    graph.add_edge("score_traces", "observe")
    graph.add_conditional_edges("observe", goes_on, {True: "diagnose", False: "safeguard"})
    graph.add_conditional_edges("diagnose", fleet, ["analyst", "consolidate"])
    graph.add_edge("analyst", "consolidate")
    graph.add_edge("consolidate", "audition")
    graph.add_edge("audition", "draft")
    graph.add_conditional_edges("draft", services.bind(can_run), {True: "race", False: "best_supported"})
    graph.add_conditional_edges("race", goes_on, {True: "observe", False: "safeguard"})
    graph.add_conditional_edges("safeguard", services.bind(has_a_finalist), {True: "confirm", False: "conclude"})
    graph.add_edge("best_supported", "conclude")
    graph.add_edge("confirm", "conclude")
    graph.add_conditional_edges("conclude", has_proposal, {True: "publish", False: END})
    return graph
