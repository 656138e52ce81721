"""The hook core: all that Hookline knows of Codex, and the plumbing that the packages share.

docs/architecture.md maps the modules. pyproject.toml lists those that packages may import.
"""
