"""The lines of a rollout file, in bounded memory however long a line is."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

CHUNK = 256 * 1024
# The longest prompt that Codex accepts is 2**20 characters, so typed text is never cut.
MAX_STRING = 6 * 1024 * 1024
MAX_LINE = 24 * 1024 * 1024
CUT_MARK = b" [rest cut]"

# As much of a JSON string's inside as can be taken without splitting an escape.
_STRING_BODY = rb'(?:[^"\\]++|\\u[^"\\]{4}|\\[^u])*+'
# All up to the quote of a long or unfinished string. A line may hold millions of short ones.
_STRUCTURE = rb'(?:[^"]++|"(?:[^"\\]{1,32}+|\\.){0,32}+")*+'
_LONGEST_ESCAPE = len(r"\u0000")
_DATA_URL = rb"data:[\w.+/-]+;base64,"


def read_lines(
    path: str, start: int = 0, stop: int | None = None
) -> Iterator[tuple[int, int, bytes]]:
    """Yield `(start, end, line)` for each finished line that ends at or before `stop`.

    A last line with no newline is still being written, and is left for a later call.
    A very long line comes without its inline images, and with its giant strings cut.
    """
    with open(path, "rb", buffering=CHUNK) as file:
        file.seek(start)
        while line := file.readline(CHUNK):
            if line.endswith(b"\n"):
                end = start + len(line)
            else:
                shortened = _finish_long_line(file, line)
                if shortened is None:
                    return
                line, end = shortened, file.tell()
            if stop is not None and end > stop:
                return
            yield start, end, line
            start = end


def parse(line: bytes) -> dict[str, Any]:
    """The line's object; empty when the line is damaged, as after a crash in mid-write."""
    try:
        value = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _finish_long_line(file: BinaryIO, chunk: bytes) -> bytes | None:
    shortener = _Shortener()
    while chunk:
        shortener.feed(chunk)
        if chunk.endswith(b"\n"):
            return shortener.line()
        chunk = file.readline(CHUNK)
    return None


class _Shortener:
    """Copies JSON text chunk by chunk, leaving out what no reader wants."""

    __slots__ = ("_carry", "_damaged", "_inside", "_kept", "_skipping", "_string_start")

    def __init__(self) -> None:
        self._kept = bytearray()
        self._carry = b""  # an escape that the end of a chunk split
        self._inside = False
        self._skipping = False
        self._damaged = False
        self._string_start = 0

    def line(self) -> bytes:
        return b"" if self._damaged else bytes(self._kept)

    def feed(self, chunk: bytes) -> None:
        data, self._carry = self._carry + chunk, b""
        position = 0
        while position < len(data) and not self._damaged:
            step = self._take_string if self._inside else self._take_structure
            position = step(data, position)

    def _take_structure(self, data: bytes, position: int) -> int:
        run = re.compile(_STRUCTURE).match(data, position)
        assert run is not None
        self._inside, self._skipping = run.end() < len(data), False
        end = run.end() + self._inside
        self._kept += data[position:end]
        self._string_start = len(self._kept)
        self._damaged = len(self._kept) > 2 * MAX_LINE
        return end

    def _take_string(self, data: bytes, position: int) -> int:
        body = re.compile(_STRING_BODY).match(data, position)
        assert body is not None
        end = body.end()
        if not self._skipping:
            self._keep(body[0])
        if data[end : end + 1] == b'"':
            self._kept += b'"'
            self._inside = False
            return end + 1
        self._carry = data[end:]
        self._damaged = len(self._carry) >= _LONGEST_ESCAPE
        return len(data)

    def _keep(self, piece: bytes) -> None:
        self._kept += piece
        length = len(self._kept) - self._string_start
        if image := re.compile(_DATA_URL).match(self._kept, self._string_start):
            del self._kept[image.end() :]
            self._skipping = True
        elif length > MAX_STRING:
            self._kept += CUT_MARK
            self._skipping = True
        elif length > 1024 and len(self._kept) > MAX_LINE:
            # Short strings are still taken, because the keys and ids are among them.
            self._kept[self._string_start :] = CUT_MARK
            self._skipping = True
