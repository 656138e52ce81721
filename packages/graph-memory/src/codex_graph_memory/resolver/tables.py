"""The resolver's only view of the project. It notes every lookup."""

from __future__ import annotations

import marshal
import sqlite3
from collections.abc import Callable, Hashable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from .. import languages
from ..expressions import Expr
from ..extraction import extract
from ..facts import OPENS, is_prelude
from ..languages.base import Language
from . import interface
from .interface import Definition, Interface, Lookup

T = TypeVar("T")

_CACHED_FILES = 1000
_CACHED_MODULES = 20_000
_MAX_LINKS = 8


class Tables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.file_ids: dict[str, int] = dict(
            db.execute("SELECT path, id FROM sources WHERE state IN ('indexed', 'config')")
        )
        self.lookups: set[Lookup] = set()
        self._hashes: set[int] = set()  # of the lookups behind cached answers
        self._current = ""
        self._recent = lru_cache(_CACHED_FILES)(self._load)
        self._in_use: dict[str, Interface] = {}
        self._answer = lru_cache(_CACHED_MODULES)(self._work_out)
        self._published = lru_cache(_CACHED_MODULES)(self._read_published)
        self.language = lru_cache(_CACHED_MODULES)(self._language)
        self._links: dict[str, str] = dict(
            db.execute(
                "SELECT path, text FROM configs CROSS JOIN sources ON id = file_id"
                " WHERE state = 'linked'"
            )
        )

    def start(self, path: str) -> None:
        """Begin the lookups of one file. Those in the file itself need no note."""
        self._current = path
        self._in_use = {}
        self.lookups, self._hashes = {(interface.LINKS,)}, set()

    def lookup_hashes(self) -> set[int]:
        return self._hashes | interface.hashes(self.lookups)

    def suffix(self, path: str) -> str:
        return languages.suffix_of(path) or self.interface(path).suffix

    def real(self, path: str) -> str:
        """Where a path leads through the project's symbolic links."""
        for _ in range(_MAX_LINKS if self._links else 0):
            ways = reversed([path, *interface.folders_above(path)])
            if (link := next(filter(self._links.__contains__, ways), None)) is None:
                break
            path = (self._links[link] + path[len(link) :]).lstrip("/")
        return path

    def interface(self, path: str) -> Interface:
        found = self._in_use.get(path)
        if found is None:
            found = self._in_use[path] = self._recent(path)
        return found

    def definition(self, path: str, key: str) -> Definition:
        if path != self._current:
            self.lookups.add((interface.DEFINITION, key, path))
        definitions = self.interface(path).definitions
        found = definitions[key]
        if not isinstance(found, Definition):  # marshal stores only plain tuples
            found = definitions[key] = Definition(*found)
        return found

    def is_field(self, path: str, key: str) -> bool:
        if path != self._current:
            self.lookups.add((interface.DEFINITION, key, path))
        found = self.interface(path).definitions.get(key)
        return found is not None and found[0] == "field"

    def note(self, path: str, owner: str, name: str, is_found: bool) -> None:
        if path != self._current:
            self.lookups.add((owner, name, path) if is_found else (owner, name))

    def entry(self, path: str, owner: str, name: str) -> Expr | None:
        names = self.interface(path).members.get(owner)
        found = names.get(name) if names else None
        self.note(path, owner, name, found is not None)
        return found

    def opens(self, path: str, owner: str) -> tuple[Expr, ...]:
        self.lookups.add((owner, OPENS, path))
        return self.interface(path).members.get(owner, {}).get(OPENS, ())

    def published(self, family: str, space: str, name: str) -> list[tuple[str, Expr]]:
        self.lookups.add((interface.SPACE + space, name))
        return self._published(family, space, name)

    def _read_published(self, family: str, space: str, name: str) -> list[tuple[str, Expr]]:
        rows = self._db.execute(
            "SELECT path, value FROM shared JOIN sources ON id = file_id"
            " WHERE space = ? AND name = ? ORDER BY path",
            (f"{family} {space}", name),
        )
        return [(path, expr) for path, value in rows for expr in marshal.loads(value)]

    def publishers(self, family: str, space: str) -> list[str]:
        self.lookups.add((interface.SPACE + space, interface.WHOLE_SPACE))
        rows = self._db.execute(
            "SELECT DISTINCT path FROM shared JOIN sources ON id = file_id WHERE space = ?",
            (f"{family} {space}",),
        )
        return sorted(path for (path,) in rows)

    def module(self, importer: str, spec: str) -> str | Expr:
        return self.cached(self.language(importer).find_module, importer, spec)

    def cached(self, work: Callable[..., T], *arguments: Hashable) -> T:
        answer: T
        answer, hashes = self._answer(work, *arguments)
        self._hashes |= hashes
        return answer

    def has_file(self, path: str) -> bool:
        path = self.real(path)
        self.lookups.add((interface.FILE, path))
        return path in self.file_ids

    def has_folder(self, path: str) -> bool:
        path = self.real(path)
        self.lookups.add((interface.FOLDER, path))
        return path in self._folders

    def files_named(self, name: str) -> list[str]:
        self.lookups.add((interface.BASE_NAME, name))
        return self._by_base_name.get(name, [])

    def config(self, path: str) -> str | None:
        path = self.real(path)
        self.lookups.add((interface.CONFIG, path))
        query = "SELECT text FROM configs WHERE file_id = ?"
        row = self._db.execute(query, (self.file_ids.get(path),)).fetchone()
        return row[0] if row else None

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self.file_ids for folder in interface.folders_above(path)}

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in sorted(self.file_ids):
            paths.setdefault(path.rpartition("/")[2], []).append(path)
        return paths

    def _language(self, path: str) -> Language:
        return languages.language_for(self.suffix(path))

    def _work_out(self, work: Callable[..., Any], *arguments: Hashable) -> tuple[Any, set[int]]:
        outer = self.lookups, self._hashes, self._current
        self.lookups, self._hashes, self._current = set(), set(), ""
        try:
            return work(self, *arguments), self.lookup_hashes()
        finally:
            self.lookups, self._hashes, self._current = outer

    def _load(self, path: str) -> Interface:
        if is_prelude(path):
            return _prelude(path)
        query = "SELECT data FROM interfaces WHERE file_id = ?"
        row = self._db.execute(query, (self.file_ids.get(path),)).fetchone()
        return Interface(*interface.unpack(row[0])) if row else interface.EMPTY


@cache
def _prelude(path: str) -> Interface:
    source = Path(languages.__file__).with_name("preludes").joinpath(f"{path[1:]}.txt")
    return interface.interface_of(extract(path, source.read_bytes()))
