"""What the graph says on Codex's events. Each module imports only what its events need."""
