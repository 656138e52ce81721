"""The programs that search, read or write, and a quick look for them in a command."""

from __future__ import annotations

import os

SEARCHERS = frozenset({"grep", "egrep", "fgrep", "rg", "ag", "ack"})
# These show a part of a file. After `cat` and its like, an outline would say nothing new.
READERS = frozenset({"head", "tail", "sed", "awk"})
STREAM_EDITORS = frozenset({"sed", "gsed", "perl", "awk", "gawk"})
COPIERS = frozenset({"cp", "mv"})
REMOVERS = frozenset({"rm", "unlink"})
OVERWRITERS = frozenset({"tee", "sponge", "truncate", "ed", "ex", "vi", "vim", "nvim", "nano"})
PATCHERS = frozenset({"apply_patch", "applypatch"})

# These change files that their arguments need not name.
INTERPRETERS = frozenset({"python", "python3", "node", "ruby", "perl"})
REWRITERS = frozenset({"patch", "black", "isort", "gofmt", "goimports", "rustfmt"})
REWRITING_WORDS = frozenset({"format", "fmt", "--fix", "--write"})
GIT_REWRITES = frozenset(
    {"am", "apply", "checkout", "cherry-pick", "clean", "merge", "pull", "rebase", "reset"}
    | {"restore", "revert", "stash", "switch"}
)

_WRITING = (
    (STREAM_EDITORS | COPIERS | REMOVERS | OVERWRITERS | PATCHERS)
    | (REWRITERS | REWRITING_WORDS | GIT_REWRITES)
    | {">"}
)
_LOOKING = SEARCHERS | READERS
_WRITING_CMDLETS = frozenset(
    {"set-content", "add-content", "clear-content", "out-file", "tee-object"}
    | {"remove-item", "copy-item", "move-item", "rename-item"}
)
_LOOKING_CMDLETS = frozenset({"select-string", "get-content", "sls", "select-object"})
if os.name == "nt":  # Elsewhere these are ordinary words.
    _WRITING_CMDLETS |= {"del", "erase", "rd", "rmdir", "ri", "copy", "move", "ren", "sc", "ac"}
    _LOOKING_CMDLETS |= {"gc", "cat", "type", "rg.exe"}
_SEPARATORS = {**dict.fromkeys(map(ord, "|&;()<`'\"/\\{}"), " "), ord(">"): " > "}
_STARTS = dict.fromkeys(map(ord, "|&;({="), "\n")
_HARMLESS_REDIRECTS = (">&1", ">&2", ">/dev/null", "> /dev/null")


def may_matter(command: str, *, only_writes: bool) -> bool:
    """False for most commands, which then cost neither the parser's import nor its work."""
    for redirect in _HARMLESS_REDIRECTS:
        command = command.replace(redirect, " ")
    words = set(command.translate(_SEPARATORS).split())
    lowered = {word.lower() for word in words}
    if (
        words & _WRITING
        or lowered & _WRITING_CMDLETS
        or (words & INTERPRETERS and "write" in command)
    ):
        return True
    return not only_writes and bool(words & _LOOKING or lowered & _LOOKING_CMDLETS)


def may_be_powershell(command: str) -> bool:
    """On Windows, and elsewhere if one of its commands begins with a cmdlet that we know."""
    if os.name == "nt":
        return True
    starts = (part.split(maxsplit=1)[:1] for part in command.translate(_STARTS).split("\n"))
    cmdlets = _WRITING_CMDLETS | _LOOKING_CMDLETS
    return any(word.lower() in cmdlets for start in starts for word in start)
