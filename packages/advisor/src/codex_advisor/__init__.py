"""A second model that reviews the whole Codex session, and has no tools."""

__version__ = "0.2.0"
