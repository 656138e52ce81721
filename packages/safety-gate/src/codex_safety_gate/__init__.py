"""Stops destructive tool calls in the Codex CLI, and keeps project knowledge."""

__version__ = "0.2.0"

NAME = "safety-gate"
