"""Records a Codex session's work and recalls it, locally or with agentmemory."""

__version__ = "0.2.0"
