"""Checks the effects of a call against the rules."""
