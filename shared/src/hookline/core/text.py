"""Small pieces of the text that every integration reads and writes."""

from __future__ import annotations

import os
import sys

from . import dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def is_utf16(data: bytes) -> bool:
    """As PowerShell's `>` and Notepad write it, with a byte order mark."""
    return data.startswith((b"\xff\xfe", b"\xfe\xff"))


def decode(data: bytes, errors: str = "strict") -> str:
    return data.decode("utf-16" if is_utf16(data) else "utf-8-sig", errors)


def word_set(text: str) -> frozenset[str]:
    """Long lists of names read better as text than with one name on each line."""
    return frozenset(text.split())


def one_line(text: str, limit: int | None = None) -> str:
    """Without line breaks, terminal controls or invisible characters, and at most `limit` long.

    Redact first: a cut can part a secret from what gives it away.
    """
    line = " ".join(text.split())
    if not line.isprintable():
        line = "".join(char for at, char in enumerate(line) if _is_shown(line, at))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def _is_shown(line: str, at: int) -> bool:
    """Persian, Indic scripts and emoji need the joiners. Beside ASCII, one only hides a word."""
    if line[at] in "\u200c\u200d" and 0 < at < len(line) - 1:
        return not (line[at - 1].isascii() or line[at + 1].isascii())
    return line[at].isprintable()


def plural(count: int, noun: str, nouns: str = "") -> str:
    """`1 file`, `2,000 files`. Give `nouns` where adding an s is wrong."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listed(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """`a, b and 3 more`."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + more


def in_codex(command: str, arguments: str) -> str:
    """A line for the user to paste at Codex's prompt, to run one of our commands.

    It names the launcher, since Codex gives the line to a login shell, whose PATH we cannot know.
    """
    path = dirs.launcher(command)
    if not os.path.exists(path):
        return f"!{command} {arguments}"
    if sys.platform == "win32":  # PowerShell
        return "!& '{}' {}".format(path.replace("'", "''"), arguments)
    from shlex import quote

    folder, home = os.path.dirname(path), os.path.expanduser("~/")
    tilde = "~/" if folder.startswith(home) else ""
    return f"!{tilde}{quote(folder.removeprefix(home))}/{command} {arguments}"
