"""One file a graph: nodes and edges only."""
