"""The graph in other forms: call edges, diagrams and a map in HTML."""
