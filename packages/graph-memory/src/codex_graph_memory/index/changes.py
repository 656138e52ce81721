"""Works out which files an update must read, and which are gone."""

from __future__ import annotations

import os
import sqlite3
from dataclasses import dataclass

from . import stamps


@dataclass
class Changes:
    to_read: list[tuple[str, bytes]]  # each with the digest that it had
    removed: list[str]


def find_changes(db: sqlite3.Connection, root: str, max_files: int | None) -> Changes:
    """Compare the disk with the index, and record the state of the folders."""
    prefix = os.path.join(root, "")
    known = {row[0]: row[1:] for row in db.execute("SELECT path, stamp, digest FROM sources")}
    touched = {path for path, row in known.items() if stamps.stamp(prefix + path) != row[0]}
    paths = set(known)
    if any(map(stamps.holds_rules, touched)) or not _restamp_folders(db, prefix):
        paths = _walk(db, root, max_files)
    to_read = [(path, known[path][1]) for path in touched & paths]
    to_read += [(path, b"") for path in paths - known.keys()]
    return Changes(sorted(to_read), sorted(known.keys() - paths))


def _restamp_folders(db: sqlite3.Connection, prefix: str) -> bool:
    """False if the folders are not known, or if one has gained or lost an entry that matters."""
    folders = db.execute("SELECT path, stamp, listing FROM folders").fetchall()
    for path, stored, listing in folders:
        stamped = stamps.stamped_path(prefix + path)
        if stamps.stamp(stamped) == stored:
            continue
        taken = stamps.stamp_to_store(stamped)
        if stamps.checksum_of(prefix + path) != listing:
            return False
        db.execute("UPDATE folders SET stamp = ? WHERE path = ?", (taken, path))
    return bool(folders)


def _walk(db: sqlite3.Connection, root: str, max_files: int | None) -> set[str]:
    from .discovery import walk  # most updates need neither it nor pathspec

    tree = walk(root, max_files)
    db.execute("DELETE FROM folders")
    rows = ((path, *state) for path, state in sorted(tree.folders.items()))
    db.executemany("INSERT INTO folders VALUES (?, ?, ?)", rows)
    return tree.files
