"""Ix as the graph, through its `ix` command."""
