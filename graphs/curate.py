"""curate: one round of looking after the library."""

from typing import Any

from langgraph.graph import END, START, StateGraph

from skillgrove.graphs.publish import publish_graph
from skillgrove.nodes.curate.propose import note_result, propose
from skillgrove.nodes.curate.recipes import find_recipes
from skillgrove.nodes.curate.state import CurateInput, CurateOutput, CurateState
from skillgrove.nodes.curate.tidy import find_twins, find_unused
from skillgrove.nodes.curate.watch import flag, start_evolve
from skillgrove.nodes.curate.weigh import weigh_trials
from skillgrove.nodes.publish.state import PublishState
from skillgrove.nodes.publish.steps import has_proposal
from skillgrove.nodes.services import Services


def curate_graph(services: Services) -> StateGraph[Any, Any, Any, Any]:
    """Weigh the trials, find what should change, send each change to the gates, and flag the rest."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(
        CurateState, input_schema=CurateInput, output_schema=CurateOutput
    )
    graph.add_sequence([*map(services.bind, (weigh_trials, find_recipes, find_twins, find_unused, propose))])
    graph.add_node("publish", publish_graph(services, PublishState, pause=False).compile(name="publish"))
    graph.add_node(services.bind(note_result))
    graph.add_sequence([*map(services.bind, (flag, start_evolve))])

    graph.add_edge(START, "weigh_trials")
    graph.add_conditional_edges("propose", has_proposal, {True: "publish", False: "flag"})
    graph.add_edge("publish", "note_result")
    graph.add_edge("note_result", "propose")
    graph.add_edge("start_evolve", END)
    return graph
