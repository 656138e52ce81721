"""Recalls before each Codex prompt and saves the conversation, locally or with crosmos."""

__version__ = "0.2.0"
