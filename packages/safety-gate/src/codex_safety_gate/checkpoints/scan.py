"""Compares the files on disk with their last seen versions, and saves the new ones.

A file whose size, mode, inode and times are as they were is not read again, and a folder whose
times are as they were is not listed again. So a scan of an unchanged tree is one `lstat` a path.
"""

from __future__ import annotations

import os
import stat
import struct
import time

from .._hookline.core import dirs
from .._hookline.core.spelling import Spelling, ignores_case, real_path
from ..policy import names
from .commits import Repositories
from .versions import ABSENT, Change, Version, ancestors, content_id, parent_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from .commits import Repository
    from .store import Store

MAX_PATHS = 300_000
DRAFT = ".safety-gate-restore.tmp"

# A repository with less than this to copy is copied whole, and so survives the loss of `.git`.
COPY_ALL_FILES = 500
COPY_ALL_BYTES = 4 * 1024 * 1024

# How much of a folder's content is known. Only in a listed one is an unknown path a new one.
LISTED, UNLISTED, SKIPPED = "listed", "unlisted", "skipped"

_MAX_UNSAVED = 2000
_OFTEN_DATA = ("tmp", "temp")
_JUNCTION = 0xA0000003  # Windows' link to a folder, which `lstat` takes for a folder.
# Windows' `st_ctime` is the time of creation, so a write that puts the mtime back leaves no trace.
HAS_CHANGE_TIME = os.name != "nt"
_pack = struct.Struct("<qqqIQ").pack
_INODE_MASK = 2**64 - 1  # Windows has longer ones.


class Row:
    """What the store knows of one path. `owner` is the session that made all its unsaved part."""

    __slots__ = ("is_settled", "listing", "owner", "signature", "version")

    def __init__(
        self,
        version: str = "",
        signature: bytes | None = None,
        is_settled: bool = False,
        listing: str = "",
        owner: str = "",
    ) -> None:
        self.version = Version(version)
        self.signature = signature
        self.is_settled = is_settled
        self.listing = listing
        self.owner = owner


class Worktree:
    """One folder's files in the store. `others` are worktrees that may lie inside it."""

    def __init__(self, store: Store, key: str, root: str, others: Sequence[str] = ()) -> None:
        store.run(
            "INSERT INTO worktrees (key, root, used) VALUES (?1, ?2, ?3)"
            " ON CONFLICT (key) DO UPDATE SET root = ?2, used = ?3",
            key,
            os.fsencode(root),
            time.time(),
        )
        self.id, stored = store.run(
            "SELECT id, repositories FROM worktrees WHERE key = ?", key
        ).fetchone()
        self.store = store
        self.root = root
        self.others = others
        self.repositories = Repositories(root, stored, store.budget)

    def scan(self, paths: Sequence[str]) -> list[Change]:
        """Bring what is known at and below these paths up to date, and say what had changed."""
        self._follow_commits()
        changes = _Scan(self).run(paths)
        stored = self.repositories.dump()
        self.store.run("UPDATE worktrees SET repositories = ? WHERE id = ?", stored, self.id)
        return changes

    def full(self, path: str) -> str:
        return os.path.join(self.root, *path.split("/")) if path else self.root

    def row(self, path: str) -> Row | None:
        found = self.store.run(
            "SELECT version, signature, is_settled, listing, owner FROM files"
            " WHERE worktree = ? AND path = ?",
            self.id,
            os.fsencode(path),
        ).fetchone()
        return found and Row(*found)

    def version(self, path: str) -> Version:
        return row.version if (row := self.row(path)) else ABSENT

    def below(self, path: str, columns: str, condition: str = "1") -> list[Any]:
        """Columns of the rows at and below a path."""
        query = f"SELECT {columns} FROM files WHERE worktree = ?1 AND ({condition})"
        if not path:
            return self.store.tuples(query, self.id)
        name = os.fsencode(path)
        query = f"{query} AND path = ?2 UNION ALL {query} AND path > ?3 AND path < ?4"
        return self.store.tuples(query, self.id, name, name + b"/", name + b"0")

    def gaps(self, paths: Iterable[str]) -> dict[str, str]:
        """What is not held at or below these paths, and why."""
        condition = f"listing = '{UNLISTED}' OR listing = '' AND instr(version, '!')"
        rows = [row for path in paths for row in self.below(path, "path, version", condition)]
        return {os.fsdecode(name): Version(text).gap or "late" for name, text in rows}

    def set_owners(self, owners: dict[str, str]) -> None:
        rows = [(owner, self.id, os.fsencode(path)) for path, owner in owners.items()]
        self.store.run_many("UPDATE files SET owner = ? WHERE worktree = ? AND path = ?", rows)

    def contents(self, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes of those that the store or git still has."""
        borrowed = []
        for content in dict.fromkeys(ids):
            if (data := self.store.read(content)) is None:
                borrowed.append(content)
            else:
                yield content, data
        yield from self.repositories.contents(borrowed)

    def ids_of(self, version: Version) -> set[str | None]:
        """The ids that git may know a file by: `core.autocrlf` changes its line endings."""
        data = self.store.read(version.content) if version.size < 1024 * 1024 else None
        return {version.content, content_id(data.replace(b"\r\n", b"\n")) if data else ""}

    def reconsider_skipped(self) -> None:
        """What counts as output depends on what git tracks and ignores."""
        self.store.run(
            "UPDATE files SET listing = ?, is_settled = 0"
            " WHERE worktree = ? AND listing = ? AND NOT instr(version, '!')",
            UNLISTED,
            self.id,
            SKIPPED,
        )

    def _follow_commits(self) -> None:
        """A file that was left to git must be copied once the checked-out commit lacks it."""
        moved = self.repositories.moved()
        if not moved:
            return
        self.reconsider_skipped()
        uncopied = "listing = '' AND substr(version, -40) NOT IN (SELECT id FROM contents)"
        for repository in moved:
            rows = self.below(repository.prefix, "path, substr(version, -40)", uncopied)
            held = {content for content, _ in repository.tree().values()} if rows else set()
            self.store.run_many(
                "UPDATE files SET is_settled = 0 WHERE worktree = ? AND path = ?",
                [(self.id, name) for name, content in rows if content not in held],
            )


class _Scan:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self.store = worktree.store
        self.budget = worktree.store.budget
        self.start = time.time_ns()
        self.changes: list[Change] = []
        self.rows: dict[str, Row | None] = {}  # Those met in this scan. None is a dropped one.
        self.known: set[bytes] = set()
        self.to_list: list[str] = []
        self.to_read: dict[str, tuple[os.stat_result, bool]] = {}
        self.filled: dict[tuple[str, str], Version] = {}
        self.is_cut_short = False
        self.copied = 0
        self.spelling = Spelling()
        self.room: int | None = None
        own = (dirs.root("data"), dirs.root("cache"), dirs.codex_home())
        self.own_folders = {real_path(one) for one in own} - {worktree.root}

    def run(self, paths: Sequence[str]) -> list[Change]:
        stale = sorted({name for path in paths for name in self._stale(path)})
        if any(name.endswith(".gitignore") for name in stale):
            self.worktree.reconsider_skipped()
            stale = sorted({name for path in paths for name in self._stale(path)})
        # Sorting puts each folder before its content, which goes with it if it is gone.
        around = {folder for path in paths for folder in ancestors(path)}
        inner, named = {*stale, *paths}, around.union(paths)
        for path in sorted(inner | around):
            if path not in self.rows and self._can_exist(path):
                self._visit_known(path, is_named=path in named, deep=path in inner)
        self.budget.renew()
        while self.to_list:
            folders, self.to_list = self.to_list, []
            for folder in self._without_output(folders):
                self._list(folder)
        if self.is_cut_short:
            self._visit_unsaved(paths)
        self._read_files()
        if self.filled:
            self._fill_gaps()
        self._save()
        return self.changes

    def _stale(self, path: str) -> list[str]:
        """The known paths that may have changed. A quiet scan spends nearly all its time here."""
        rows = self.worktree.below(path, "path, CASE WHEN is_settled THEN signature END")
        prefix, lstat, stale = os.fsencode(os.path.join(self.worktree.root, "")), os.lstat, []
        for name, known in rows:
            try:
                if signature(lstat(prefix + name)) != known:
                    stale.append(name)
            except OSError:
                stale.append(name)
        if stale:
            stale += self._respelled(rows, set(stale))
        if stale or not rows:
            self.known.update(row[0] for row in rows)
        return [*map(os.fsdecode, stale)]

    def _respelled(self, rows: list[Any], stale: set[bytes]) -> list[bytes]:
        """After a change of case the old name still leads to the file, and may look unchanged."""
        if not ignores_case(self.worktree.root):
            return []
        inside = (name for name, _ in rows if name and name.rpartition(b"/")[0] in stale)
        return [name for name in inside if self._on_disk(path := os.fsdecode(name)) != path]

    def _on_disk(self, path: str) -> str:
        """A file is known under the name that its folder lists, and is absent under any other."""
        folder, names = self.worktree.root, []
        for name in path.split("/") if path else ():
            names.append(self.spelling.name(folder, name))
            folder = os.path.join(folder, names[-1])
        return "/".join(names)

    def _row(self, path: str) -> Row | None:
        return self.rows[path] if path in self.rows else self.worktree.row(path)

    def _can_exist(self, path: str) -> bool:
        """Never look through a link: what lies behind it is not at this path."""
        met = [(one, self.rows.get(one)) for one in ancestors(path)]
        return not any(one in self.to_read or (row and row.version.is_file) for one, row in met)

    def _visit_known(self, path: str, *, is_named: bool, deep: bool) -> None:
        """For a path that comes from the store or a call, and not from a folder's listing."""
        actual = self._on_disk(path)
        was_there = actual != path and bool(self.worktree.version(path))
        self._visit(path, is_named=is_named, deep=deep, is_gone=actual != path)
        if was_there and actual not in self.rows:
            self._visit(actual, is_named=is_named, is_new=True)

    def _visit(
        self,
        path: str,
        *,
        is_named: bool = False,
        deep: bool = True,
        is_gone: bool = False,
        is_new: bool = False,
    ) -> None:
        try:
            found = None if is_gone else os.lstat(self.worktree.full(path))
        except (FileNotFoundError, NotADirectoryError):
            found = None
        except OSError:
            return  # Behind a folder that cannot be entered, a file is taken to be as it was.
        row = self.worktree.row(path)
        parent = None if row or not path else self._row(parent_of(path))
        # The first sight of a path is no change, unless its absence had been seen.
        is_news = is_new or row is not None or (parent is not None and parent.listing == LISTED)
        mode = found.st_mode if found else 0
        if (
            row
            and not stat.S_ISDIR(mode)
            and (row.version.is_folder or (found and not row.version))
        ):
            self._drop_content(path)
        row = self.rows[path] = row or Row()
        if found and stat.S_ISDIR(mode):
            self._folder(path, row, found, is_news, deep)
        elif found and (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
            is_trusted = row.is_settled and (HAS_CHANGE_TIME or not is_named)
            if not is_trusted or row.signature != signature(found) or row.version.gap:
                self.to_read[path] = found, is_news
            row.listing = ""
        else:
            self._change(path, row, ABSENT, is_news)
            # A named path keeps an empty row, which shows later that a file there is new.
            self.rows[path] = Row() if is_named or row.signature is None else None

    def _drop_content(self, folder: str) -> None:
        rows = self.worktree.below(folder, "path, version, listing, owner")
        for name, version, listing, owner in rows:
            if (path := os.fsdecode(name)) != folder:
                self._change(path, Row(version, listing=listing, owner=owner), ABSENT, True)
                self.rows[path] = None

    def _change(self, path: str, row: Row, version: Version, is_news: bool) -> None:
        is_output = row.listing == SKIPPED and not row.version.gap
        if is_news and version != row.version and not is_output:
            self.changes.append(Change(path, row.version, version, row.owner))
        row.version = version

    def _folder(
        self, path: str, row: Row, found: os.stat_result, is_news: bool, deep: bool
    ) -> None:
        full = self.worktree.full(path)
        is_git = os.path.basename(path) == ".git"
        # Codex's sandbox leaves empty `.git` folders behind.
        gap = "repository" if is_git and os.path.exists(os.path.join(full, "HEAD")) else ""
        gap = gap or ("worktree" if path and full in self.worktree.others else "")
        if path and getattr(found, "st_reparse_tag", 0) == _JUNCTION:
            gap = "junction"
        if gap or is_git or full in self.own_folders:
            row.listing = SKIPPED
        elif not row.version.is_folder:
            row.listing = LISTED if is_news else UNLISTED
            row.signature = None
        is_unchanged = row.is_settled and row.signature == signature(found)
        version = Version.of(stat.S_IFDIR, 0, f"!{gap}") if gap else Version.of(found.st_mode)
        self._change(path, row, version, is_news)
        if deep and not is_unchanged and row.listing != SKIPPED:
            self.to_list.append(path)
        elif row.listing == SKIPPED:
            row.signature, row.is_settled = signature(found), True

    def _without_output(self, folders: list[str]) -> list[str]:
        """Mark the build output and caches among the folders that have never been listed."""
        fresh = [one for one in folders if one and self._is_fresh(one) and _may_be_output(one)]
        for repository, group in self.worktree.repositories.grouped(fresh).items():
            for folder in _output_among(group, repository):
                self._skip(folder)
        return [folder for folder in folders if self._met(folder).listing != SKIPPED]

    def _met(self, path: str) -> Row:
        row = self.rows[path]
        assert row is not None
        return row

    def _is_fresh(self, folder: str) -> bool:
        row = self._met(folder)
        return row.signature is None or row.listing == UNLISTED

    def _skip(self, folder: str) -> None:
        row = self._met(folder)
        row.listing, row.is_settled = SKIPPED, True
        row.signature = signature(os.lstat(self.worktree.full(folder)))

    def _list(self, folder: str) -> None:
        row, full = self._met(folder), self.worktree.full(folder)
        if (listed := self._entries(full)) is None:
            row.listing, row.is_settled = UNLISTED, False
            return
        found, entries = listed
        if folder and self._is_fresh(folder) and not names.OUTPUT_MARKERS.isdisjoint(entries):
            self._skip(folder)
            return
        for entry in set(entries) - {DRAFT}:
            path = f"{folder}/{entry}" if folder else entry
            if (name := os.fsencode(path)) not in self.known and path not in self.rows:
                self.known.add(name)
                self._visit(path)
        row.listing, row.signature = LISTED, signature(found)
        row.is_settled = _is_at_rest(found, self.start)

    def _entries(self, full: str) -> tuple[os.stat_result, list[str]] | None:
        """None for a folder that cannot be read, or is more than this scan has room for."""
        if self.budget.is_spent or len(self.known) > MAX_PATHS:
            self.is_cut_short = True
            return None
        try:
            found, entries = os.lstat(full), os.listdir(full)
        except OSError:
            return None
        return (found, entries) if len(entries) <= MAX_PATHS // 3 else None

    def _visit_unsaved(self, paths: Sequence[str]) -> None:
        """In a tree too large to list in time, git still knows where the work is."""
        repository, wanted = self.worktree.repositories.holding(""), set(paths)
        for file in repository.unsaved_files()[:_MAX_UNSAVED] if repository else ():
            if not wanted.isdisjoint(["", *ancestors(file)]):
                for path in (*ancestors(file), file):
                    if path not in self.rows and self._can_exist(path):
                        self._visit(path, deep=False)

    def _read_files(self) -> None:
        """What only this disk has comes first, and of that the smallest, which people wrote."""
        committed, clean = self._committed()
        self.budget.renew()
        order = sorted(self.to_read, key=lambda p: (p in committed, self.to_read[p][0].st_size))
        for path in order:
            (found, is_news), row = self.to_read[path], self._met(path)
            content, size = committed.get(path, ("", -1))
            # The size differs where git converts a file, as it does for line endings or LFS.
            if path in clean and size == found.st_size:
                version = Version.of(found.st_mode, size, content)
            else:
                version = self._read(path, found, content)
            is_untouched = row.signature == signature(found) and bool(row.version)
            if is_untouched and row.version.gap:
                if version != row.version:
                    self.filled[path, row.version] = version
                row.version = version
            elif not (is_untouched and version.gap):
                self._change(path, row, version, is_news)
            row.signature = signature(found)
            row.is_settled = _is_at_rest(found, self.start) and version.gap != "late"

    def _committed(self) -> tuple[dict[str, tuple[str, int]], set[str]]:
        """The files that may be left to git, and those of them that need not even be read."""
        committed: dict[str, tuple[str, int]] = {}
        clean: set[str] = set()
        if self._is_little(self.to_read):
            return committed, clean
        for repository, paths in self.worktree.repositories.grouped(self.to_read).items():
            if repository and repository.head and not self._is_little(paths):
                committed |= repository.tree()
                clean |= repository.clean_files()
        return committed, clean

    def _is_little(self, paths: Iterable[str]) -> bool:
        sizes = [self.to_read[path][0].st_size for path in paths]
        return len(sizes) <= COPY_ALL_FILES and sum(sizes) <= COPY_ALL_BYTES

    def _read(self, path: str, found: os.stat_result, committed: str) -> Version:
        if found.st_size > self.store.limits.file_bytes:
            return _with_gap(found, "large")
        if self.budget.is_spent:
            return _with_gap(found, "late")
        if not self._has_room(found.st_size):
            return _with_gap(found, "room")
        try:
            data = read_bytes(self.worktree.full(path), found.st_mode)
        except OSError:
            return _with_gap(found, "unreadable")
        content = content_id(data)
        if content != committed and not self.store.has(content):
            self.store.add(content, data)
            self.copied += len(data)
        return Version.of(found.st_mode, len(data), content)

    def _has_room(self, size: int) -> bool:
        """One worktree's files may fill half the store. Everyday edits fit even then."""
        total = self.store.limits.total_bytes
        if self.copied + size <= total // 64:
            return True
        if self.room is None:
            used = self.store.value(
                "SELECT total(length(data)) FROM contents"
                " WHERE id IN (SELECT substr(version, -40) FROM files WHERE worktree = ?)",
                self.worktree.id,
            )
            self.room = total // 2 - int(used)
        return self.copied + size <= self.room

    def _fill_gaps(self) -> None:
        """A file that is as it was, and is held now, is held for the change that led to it too."""
        rows = self.store.tuples(
            "SELECT changes.id, path, after FROM changes JOIN calls ON calls.id = changes.call"
            " JOIN turns ON turns.id = calls.turn WHERE worktree = ? AND instr(after, '!')",
            self.worktree.id,
        )
        for change, name, after in rows:
            if version := self.filled.get((os.fsdecode(name), after)):
                self.store.run("UPDATE changes SET after = ? WHERE id = ?", version, change)
                self.store.run("DELETE FROM changes WHERE id = ? AND before = after", change)

    def _save(self) -> None:
        tree = self.worktree.id
        kept = [
            (tree, os.fsencode(path), r.version, r.signature, r.is_settled, r.listing, r.owner)
            for path, r in self.rows.items()
            if r
        ]
        dropped = [(tree, os.fsencode(path)) for path, row in self.rows.items() if not row]
        self.store.run_many("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", kept)
        self.store.run_many("DELETE FROM files WHERE worktree = ? AND path = ?", dropped)
        # A folder that turned out to be output was never there, as far as undo goes.
        output = {path for path, row in self.rows.items() if row and row.listing == SKIPPED}
        self.changes = [one for one in self.changes if one.path not in output or one.after.gap]


def read_bytes(path: str, mode: int) -> bytes:
    if stat.S_ISLNK(mode):
        return os.fsencode(os.readlink(path))
    # A pipe that has just taken the file's place would block the reader for ever.
    extra = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | extra)) as file:
        return file.read() or b""


def signature(found: os.stat_result) -> bytes:
    return _pack(
        found.st_ctime_ns,
        found.st_mtime_ns,
        found.st_size,
        found.st_mode,
        found.st_ino & _INODE_MASK,
    )


def _is_at_rest(found: os.stat_result, scan_start: int) -> bool:
    """A second write within one tick of the file system's clock would leave the times alone."""
    changed = max(found.st_ctime_ns, 0 if HAS_CHANGE_TIME else found.st_mtime_ns)
    tick = 2_000_000_000 if changed % 1_000_000_000 == 0 else 20_000_000
    return scan_start - changed > tick


def _with_gap(found: os.stat_result, gap: str) -> Version:
    return Version.of(found.st_mode, found.st_size, f"!{gap}:{found.st_mtime_ns}")


def _may_be_output(folder: str) -> bool:
    name = folder.rpartition("/")[2]
    return names.is_output(name) and name not in _OFTEN_DATA


def _output_among(folders: list[str], repository: Repository | None) -> set[str]:
    """A cache is one unless git tracks files in it. `build` is output only where git says so."""
    caches = [one for one in folders if names.is_in_cache(one.rpartition("/")[2])]
    if repository is None:
        return set(caches)
    others = [one for one in folders if one not in caches]
    parents = [one for one in map(parent_of, others) if one != repository.prefix]
    ignored = repository.ignored([*others, *parents]) if others else set()
    # Inside an ignored folder such as `data`, the name `out` says nothing.
    output = {one for one in others if one in ignored and parent_of(one) not in ignored}
    return output | (set(caches) - repository.with_tracked_files(caches))
