"""Run one reviewer: a `codex exec` with no tools, in a home and a workspace made for it."""
