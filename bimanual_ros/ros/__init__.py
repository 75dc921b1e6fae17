"""What the nodes are built from: the graph, conversion, parameters, diagnostics and launching."""
