"""Reads what is left of a damaged SQLite file, by its documented format.

SQLite gives up on a table at its first lost page, though most of the rows lie in pages of their
own. So every page that is left is read, and the caller knows its rows by their shape.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

Row = list[object]

_DEFAULT_PAGE_SIZE = 4096
_FILE_HEADER = 100
_LOG_HEADER, _FRAME_HEADER = 32, 24
_INDEX_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 10, 13
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_MALFORMED = (IndexError, ValueError, struct.error)


def surviving_rows(path: Path) -> Iterator[Row]:
    """The rows of all tables and indexes. An INTEGER PRIMARY KEY column has the row's key."""
    with path.open("rb") as file:
        pages = _Pages(file, Path(f"{path}-wal"))
        for number in sorted({*range(2, path.stat().st_size // pages.size + 1), *pages.logged}):
            page = pages.read(number)
            if number == 1 or page[0] not in (_INDEX_INTERIOR, _INDEX_LEAF, _TABLE_LEAF):
                continue
            first = 12 if page[0] == _INDEX_INTERIOR else 8
            for pointer in range(first, first + 2 * int.from_bytes(page[3:5]), 2)[: pages.size]:
                try:
                    yield _row(pages, page, int.from_bytes(page[pointer : pointer + 2]))
                except _MALFORMED:
                    continue


class _Pages:
    """The file's pages, with those of its write-ahead log laid over them."""

    def __init__(self, file: BinaryIO, log: Path) -> None:
        self._file = file
        frames = log.read_bytes() if log.exists() else b""
        stated = int.from_bytes(frames[8:12]), int.from_bytes(file.read(_FILE_HEADER)[16:18])
        sizes = (size for size in stated if size >= 512 and size.bit_count() == 1)
        self.size = next(sizes, _DEFAULT_PAGE_SIZE)
        self.logged: dict[int, bytes] = {}
        uncommitted = {}
        length = _FRAME_HEADER + self.size
        for start in range(_LOG_HEADER, len(frames) - length + 1, length):
            number, is_commit, salt = struct.unpack_from(">II8s", frames, start)
            if salt != frames[16:24]:  # The rest is from before the log was last emptied.
                break
            uncommitted[number] = frames[start + _FRAME_HEADER : start + length]
            if is_commit:
                self.logged |= uncommitted
                uncommitted = {}

    def read(self, number: int) -> bytes:
        if number in self.logged:
            return self.logged[number]
        self._file.seek(max(number - 1, 0) * self.size)
        if not number or len(page := self._file.read(self.size)) < self.size:
            raise IndexError(f"page {number} is lost")
        return page


def _row(pages: _Pages, page: bytes, position: int) -> Row:
    length, position = _varint(page, position + 4 * (page[0] == _INDEX_INTERIOR))
    key = None
    if page[0] == _TABLE_LEAF:
        key, position = _varint(page, position)
    most = pages.size - 35 if page[0] == _TABLE_LEAF else (pages.size - 12) * 64 // 255 - 23
    least = (pages.size - 12) * 32 // 255 - 23
    local = least + (length - least) % (pages.size - 4)
    local = length if length <= most else local if local <= most else least
    payload = bytearray(page[position : position + local])
    following, seen = page[position + local : position + local + 4], set()
    while len(payload) < length and following not in seen:
        seen.add(following)
        overflow = pages.read(int.from_bytes(following))
        following = overflow[:4]
        payload += overflow[4:]
    if len(payload) < length:
        raise ValueError("the row's pages form a loop")
    first, *rest = _values(bytes(payload[:length]))
    return [key if first is None else first, *rest]


def _values(payload: bytes) -> Iterator[object]:
    body, position = _varint(payload, 0)
    end_of_header = body
    while position < end_of_header:
        kind, position = _varint(payload, position)
        size = _INTEGER_BYTES[kind] if kind < 7 else 8 if kind == 7 else max(kind - 12, 0) // 2
        data, body = payload[body : body + size], body + size
        if kind == 0:
            yield None
        elif kind < 7:
            yield int.from_bytes(data, signed=True)
        elif kind == 7:
            yield struct.unpack(">d", data)[0]
        elif kind < 12:
            yield kind - 8
        else:
            yield data.decode() if kind % 2 else data
    if body != len(payload):
        raise ValueError("the values do not fill the row")


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for end in range(position, position + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[position + 8], position + 9
