"""Project knowledge, handoffs between sessions, and the commit gate."""
