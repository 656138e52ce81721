"""Matches the `denied_commands` of a rules file."""

from __future__ import annotations

from .._hookline.core.shell import ShellError, calls
from .._hookline.core.shell.argv import program_name
from ..analysis.paths import matches
from .layers import Entry


def words_of(pattern: str) -> list[str]:
    """The words of a denied command, or none if it is not one simple command."""
    try:
        found = calls(pattern, "/")
    except ShellError:
        return []
    return found[0].argv if len(found) == 1 else []


def denying(entries: list[Entry], argv: list[str]) -> Entry | None:
    return next((entry for entry in entries if _matches(entry.value, argv)), None)


def _matches(pattern: str, argv: list[str]) -> bool:
    # Most entries are about another program, and need not be parsed.
    if argv[0] not in pattern.lower() and "*" not in pattern:
        return False
    program, *words = words_of(pattern) or [""]
    if not matches(argv[0], program_name(program)):
        return False
    from ..analysis.specs.spec import CommandLine

    return CommandLine(argv[1:]).match_terms(words) is not None
