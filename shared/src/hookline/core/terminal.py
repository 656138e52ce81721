"""Text for a terminal. Escape sequences in a file, prompt or command are shown, never obeyed."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterable

_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
# Control characters, and those that reorder a line.
_UNSAFE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)"
# Stands for the escapes of our own colours. No outside text can know it.
_OWN_ESCAPE = os.urandom(16).hex()


def printable(text: str) -> str:
    """Spell out what a terminal would act on. JSON stays valid, and keeps its value."""
    return text if text.replace("\n", "").isprintable() else re.sub(_UNSAFE, _spelled, text)


def _spelled(match: re.Match[str]) -> str:
    number = ord(match[0])
    return f"\\x{number:02x}" if number < 32 else f"\\u{number:04x}"


def style(text: str, *, fg: str | None = None, bold: bool = False) -> str:
    """As `click.style`, for a stream that lets no other escape sequence through."""
    if not (isinstance(sys.stdout, _Printable) and sys.stdout.isatty() and os.name == "posix"):
        return text
    codes = ["1"] * bold + ([str(30 + _COLOURS.index(fg))] if fg else [])
    return f"{_OWN_ESCAPE}[{';'.join(codes)}m{text}{_OWN_ESCAPE}[0m"


def short_path(path: os.PathLike[str]) -> str:
    """With `~` for the home folder, where a shell knows that."""
    text, home = os.fspath(path), os.path.expanduser("~/")
    return f"~/{text.removeprefix(home)}" if os.name == "posix" and text.startswith(home) else text


def echo_lines(lines: Iterable[str]) -> None:
    """Print each line as soon as it is made."""
    for line in lines:
        print(line, flush=True)


def echo_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def protect_streams() -> None:
    """From now on, all that this process prints is UTF-8 and `printable`."""
    for name in ("stdout", "stderr"):
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
            setattr(sys, name, _Printable(stream))


class _Printable(io.TextIOBase):
    """It has no `buffer`, which click would write to directly on Windows."""

    encoding = "utf-8"
    errors = "replace"

    def __init__(self, stream: io.TextIOWrapper) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if not isinstance(text, str):  # This is how click tells a text stream.
            raise TypeError("write() takes text")
        self._stream.write(printable(text).replace(_OWN_ESCAPE, "\x1b"))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        """The stream belongs to the process."""

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()
