"""Finds known secrets in text without holding them: the file has only salted digests.

A digest cannot be searched for. So each has a filter, the two lowest bits of each of the value's
first eight bytes, which picks the few places in a text that are worth hashing.

All projects and integrations share one file. A value is thus still masked in a subagent, in a
session that is resumed elsewhere, and after the env file that held it has changed.
"""

from __future__ import annotations

import json
import os
import time

from .. import dirs, files
from .classify import MASK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

FOLDER = "secrets"
KEEP_SECONDS = 30 * 24 * 3600

_FILE_CAP = 512 * 1024
_FILTER_LENGTH = 8
_LOW_BITS = bytes(ord("0") + byte % 4 for byte in range(256))
# With more filters than this, listing the text's own is quicker than a search for each.
_FEW_FILTERS = 12

_loaded: tuple[object, list[Digest]] = (None, [])
_unsaved: list[Digest] = []


class Digest:
    """One value. `source` is a variable's name or `<private>`, and empty for a committed value."""

    __slots__ = ("filter", "length", "project", "salt", "sha256", "source", "time")

    def __init__(self, stored: dict[str, Any]) -> None:
        self.filter = str(stored["filter"])
        self.length = int(stored["length"])
        self.salt = str(stored["salt"])
        self.sha256 = str(stored["sha256"])
        self.source = str(stored["source"])
        self.project = str(stored["project"])
        self.time = int(stored["time"])

    @classmethod
    def of(cls, value: str, source: str, project: str) -> Digest:
        data, salt = _encode(value), os.urandom(12).hex()
        shape = {"filter": _filter(data).decode(), "length": len(data)}
        origin = {"source": source, "project": project, "time": time.time()}
        return cls({**shape, "salt": salt, "sha256": _hash(salt, data), **origin})

    def matches(self, data: bytes) -> bool:
        return len(data) == self.length and _hash(self.salt, data) == self.sha256


class Secrets:
    """A set of values that can be found and masked, but not read. It is false when empty."""

    __slots__ = ("_by_filter",)

    def __init__(self, digests: Iterable[Digest]) -> None:
        self._by_filter: dict[bytes, list[Digest]] = {}
        for digest in digests:
            self._by_filter.setdefault(digest.filter.encode(), []).append(digest)

    def __bool__(self) -> bool:
        return bool(self._by_filter)

    def __contains__(self, value: str) -> bool:
        data = _encode(value)
        return any(digest.matches(data) for digest in self._by_filter.get(_filter(data), ()))

    def without(self, source: str) -> Secrets:
        groups = self._by_filter.values()
        return Secrets(digest for group in groups for digest in group if digest.source != source)

    def sources_in(self, text: str) -> list[str]:
        """Where each value that the text holds is known from, such as `DB_PASSWORD`."""
        return list(dict.fromkeys(digest.source for _, digest in self._find(_encode(text))))

    def mask(self, text: str) -> str:
        """Replace these values, and nothing else."""
        data = _encode(text)
        kept, position = [], 0
        for start, digest in self._find(data):
            if start >= position:
                kept += [data[position:start], MASK.encode()]
            position = max(position, start + digest.length)
        return b"".join([*kept, data[position:]]).decode(errors="surrogatepass") if kept else text

    def _find(self, data: bytes) -> list[tuple[int, Digest]]:
        bits = data.translate(_LOW_BITS) if self else b""
        found = []
        for wanted in self._filters_in(bits):
            for digest in self._by_filter[wanted]:
                rejected = b""  # A run of one character must not be hashed at every place.
                for start in _positions(bits, wanted):
                    if (candidate := data[start : start + digest.length]) == rejected:
                        continue
                    if digest.matches(candidate):
                        found.append((start, digest))
                    else:
                        rejected = candidate
        return sorted(found, key=lambda hit: hit[0])

    def _filters_in(self, bits: bytes) -> list[bytes]:
        if len(self._by_filter) <= _FEW_FILTERS:
            return list(self._by_filter)
        present: set[int] = set()
        for shift in range(min(_FILTER_LENGTH, len(bits))):
            end = len(bits) - (len(bits) - shift) % _FILTER_LENGTH
            present.update(memoryview(bits)[shift:end].cast("Q"))
        return [
            each
            for each in self._by_filter
            if len(each) < _FILTER_LENGTH or memoryview(each).cast("Q")[0] in present
        ]


_everywhere: tuple[object, Secrets] = (None, Secrets(()))


def mask_known(text: str) -> str:
    """Replace the values that are known from any project, and nothing else."""
    global _everywhere
    digests = load()
    if _everywhere[0] is not digests:
        _everywhere = digests, Secrets(digest for digest in digests if digest.source)
    return _everywhere[1].mask(text)


def load() -> list[Digest]:
    """Other processes add to the file at any time, so it is read again whenever it has changed."""
    global _loaded
    path = _path()
    try:
        status = os.stat(path)
        version: object = (path, status.st_ino, status.st_size, len(_unsaved))
    except OSError:
        version = (path, len(_unsaved))
    if version != _loaded[0]:
        _loaded = version, [*_read(path), *_unsaved]
    return _loaded[1]


def save(digests: list[Digest]) -> bool:
    """Return False if only this process knows them, as in the sandbox or on a full disk."""
    lines = [
        json.dumps({"format": 1, **{key: getattr(digest, key) for key in Digest.__slots__}})
        for digest in digests
    ]
    try:
        # The first line break ends a line that a crash may have left unfinished.
        files.append_line(_path(), "\n".join(["", *lines]), _FILE_CAP)
    except OSError:
        _unsaved.extend(digests)
        return False
    return True


def _read(path: str) -> Iterator[Digest]:
    try:
        entries = files.read_json_lines(path)
    except OSError:
        return
    for stored in entries:
        try:
            digest = Digest(stored)
        except (KeyError, TypeError, ValueError):
            continue
        if digest.filter and digest.time > time.time() - KEEP_SECONDS:
            yield digest


def _path() -> str:
    return os.path.join(dirs.data_dir(FOLDER), "digests.jsonl")


def _positions(data: bytes, wanted: bytes) -> Iterator[int]:
    position = data.find(wanted)
    while position >= 0:
        yield position
        position = data.find(wanted, position + 1)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _filter(data: bytes) -> bytes:
    return data[:_FILTER_LENGTH].translate(_LOW_BITS)


def _hash(salt: str, data: bytes) -> str:
    import hashlib  # Slow to load, and most texts have no candidate.

    return hashlib.sha256(salt.encode() + data).hexdigest()
