"""Libraries that every Hookline wheel carries its own copy of."""
