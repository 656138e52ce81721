"""The command line that every integration has."""
