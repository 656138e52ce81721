"""Putting an integration into Codex's files, and taking it out again."""
