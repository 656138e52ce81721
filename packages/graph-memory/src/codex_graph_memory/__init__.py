"""A code graph for the Codex CLI, behind hooks, skills and tools."""

__version__ = "0.2.0"
