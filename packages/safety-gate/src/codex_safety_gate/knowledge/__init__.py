"""Project knowledge, and handoffs between sessions."""
