"""The hook core: all that an integration needs to know about Codex."""
