"""The part of a file that other files can see, and the names under which they look at it.

A file's edges depend only on its own text and on the answers to its lookups. So when a file
changes, the files to redo are those that made a lookup whose answer is now different.
"""

from __future__ import annotations

import marshal
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..expressions import UNKNOWN, Expr, Parameters, Signature
from ..facts import OPENS, Facts
from ..languages import suffix_of

# A lookup that finds nothing leaves out the file's path. That redoes a file too many now and
# then, but keeps the record small where a module re-exports hundreds of others.
Lookup = tuple[str, ...]

DEFINITION = ":definition"
FILE = ":file"
FOLDER = ":folder"
BASE_NAME = ":base name"
CONFIG = ":config"
LINKS = ":links"
SPACE = ":space "
WHOLE_SPACE = ":files"


class Definition(NamedTuple):
    kind: str
    signatures: tuple[Signature, ...]
    bases: tuple[Expr, ...]
    type_parameters: tuple[Expr, ...]
    space: str | None
    value: Expr
    parameters: Parameters | tuple[()] | None


class Interface(NamedTuple):
    definitions: dict[str, tuple[Any, ...]]
    members: dict[str, dict[str, Expr]]
    shared: dict[tuple[str, str], list[Expr]]
    suffix: str = ""  # which tells the language of a script without one


EMPTY = Interface({}, {}, {})
_FIELD = ("field", (), (), (), None, UNKNOWN, None)  # its value is among its class's members


def interface_of(facts: Facts) -> Interface:
    definitions = {
        s.key: _FIELD
        if s.kind == "field"
        else (
            s.kind,
            tuple(s.signatures),
            tuple(s.bases),
            tuple(s.type_parameters),
            s.space,
            s.value,
            s.parameters,
        )
        for s in (*facts.symbols[1:], *facts.hidden.values())
    }
    return Interface(definitions, facts.members, facts.shared, suffix_of(facts.path, facts.source))


def pack(data: tuple[Any, ...]) -> bytes:
    # Marshal keeps shared parts shared, and its version 4 is the same in every Python we run on.
    return zlib.compress(marshal.dumps(tuple(data), 4), 1)


def unpack(data: bytes) -> Any:
    return marshal.loads(zlib.decompress(data))


def hashes(lookups: Iterable[Lookup]) -> set[int]:
    return {zlib.crc32("\0".join(lookup).encode(errors="replace")) for lookup in lookups}


def changed_lookups(path: str, old: Interface, new: Interface) -> Iterator[Lookup]:
    for key in _differing(old.definitions, new.definitions):
        yield (DEFINITION, key, path)
    for owner in _differing(old.members, new.members):
        had = old.members.get(owner, {})
        for name in _differing(had, new.members.get(owner, {})):
            yield (owner, name, path) if name in had or name == OPENS else (owner, name)
    for space, name in _differing(old.shared, new.shared):
        yield (SPACE + space, name)
    for space in {space for space, _ in old.shared} ^ {space for space, _ in new.shared}:
        yield (SPACE + space, WHOLE_SPACE)


def folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _differing(old: dict[Any, Any], new: dict[Any, Any]) -> list[Any]:
    return [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]
