"""The lines by which a command's failure can be known again."""

from __future__ import annotations

import re

from . import both_ends

_ENDS = 20_000
_LONGEST_LINE = 300
_HINTS = (
    *("err", "exception", "fail", "fatal", "panic", "not found", "no such", "denied", "refused"),
    *("cannot", "can't", "could not", "unable", "undefined", "timed out", "already in use"),
)
_ERROR = (
    r"(?i)(?:error|exception|\berr)\b ?[:!\[(]|\berror \w*\d|\b(?:fatal|panic\w*|failed"
    r"|not found|no such|denied|refused|cannot|can't|could not|unable to|undefined|timed out"
    r"|already in use)\b"
)
# What a tool says of any failure, and the source lines that a traceback quotes.
_GENERIC = (
    r"(?i)(?:^\W*|[,:] +|found )\d+ (?:failed|errors?|failures?)\b|make\S*: \*\*\*.*Error \d"
    r"|exit (?:code|status)|aborting due to|could not compile|complete log of|ELIFECYCLE"
    r"|for more information|to rerun|build failed|during handling|direct cause|lifecycle script"
    r"|subprocess-exited|failed to push some|test result:|:="
    r"|^\W*(?:raise|throw|except|catch|return|if|at|FAIL(?:ED)? \S+$|warning|note|hint)\b"
)
_FILLER = {
    *("error", "err", "exception", "failed", "fatal", "assert", "assertionerror", "message"),
    *("npm", "gh", "http", "eval", "the"),
}
# Colours, addresses, scratch folders, line numbers, durations and times differ from run to run.
_VARYING = (
    r"\x1b\[[\d;]*m|\b0x[0-9a-f]+|\b[0-9a-f-]{12,}\b|/(?:tmp|var/folders)/\S+|(?<=[a-z]):\d+:\d+"
    r"|(?<=\.[a-z]{2}):\d+|\bline \d+|\(\d+,\d+\)|\b[\d.]{1,20} ?m?s\b|\bpid \d+"
    r"|\d{4}-\d\d-\d\d[t ][\d:.,z]+"
)
_READERS = (
    r"\s*(?:cd \S+ && )?(?:cat|rg|grep|sed -n|head|tail|less|nl|find|ls|pwd|which"
    r"|git (?:diff|log|show|grep|status))\b"
)


def error_lines(output: str) -> list[str]:
    """The first and the last lines that name a particular error, without what varies."""
    text = both_ends(output, _ENDS)
    if not any(map(text.lower().__contains__, _HINTS)):
        return []
    found = []
    for line in text.splitlines():
        line = line[:_LONGEST_LINE]
        if re.search(_ERROR, line) and not re.search(_GENERIC, line):
            words = plain(line).removeprefix("e ")  # pytest's mark
            if len({word for word in words.split() if not word.isdigit()} - _FILLER) >= 3:
                found.append(words)
    return list(dict.fromkeys([*found[-1:], *found[:1], *found[-2:]]))


def plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(_VARYING, " ", text.lower())))


def has_failed(command: str, exit_code: int | None) -> bool:
    """Said of a command that printed an error. A pipe hides the exit code."""
    return bool(exit_code) or ((exit_code is None or "|" in command) and not only_reads(command))


def only_reads(command: str) -> bool:
    return re.match(_READERS, command) is not None
