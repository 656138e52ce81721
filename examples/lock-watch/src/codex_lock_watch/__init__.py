"""Keeps lock files in step."""

__version__ = "0.1.0"
