"""The commands that only the advisor has."""
