"""Walking a project as git would: ignored files, nested repositories and links are left out."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from .._hookline.core import git
from . import TooLarge, stamps


@dataclass(frozen=True)
class _Rules:
    spec: GitIgnoreSpec
    folder: str  # the part of a path that lies above the ignore file
    prefix: str = ""  # for an ignore file above the root: the way down from it to the root


@dataclass
class Tree:
    files: set[str] = field(default_factory=set)
    # Each folder's stamp and the checksum of its listing.
    folders: dict[str, tuple[str, int]] = field(default_factory=dict)


def walk(root: str, max_files: int | None) -> Tree:
    tree = Tree()
    top = _repository_top(Path(root))
    outer: list[_Rules] = []
    for path, prefix in _outer_ignore_files(Path(root), top):
        tree.files.add(Path(os.path.relpath(path, root)).as_posix())
        outer.append(_Rules(_read_rules(path), "", prefix))
    if _ignored(outer, ""):  # the user asked for this folder, so it is a project of its own
        top, outer = None, []
    waiting = [("", outer)]
    while waiting:
        folder, rules = waiting.pop()
        full = os.path.join(root, folder)
        taken = stamps.stamp_to_store(full)
        listing = files, folders, marks = stamps.list_folder(full)
        tree.folders[_storable(folder)] = (taken, stamps.checksum(listing))
        if folder and (stamps.VIRTUALENV_MARK in marks or (top and ".git" in marks)):
            continue
        start = folder and folder + "/"
        if stamps.IGNORE_FILE in files:
            tree.files.add(_storable(start + stamps.IGNORE_FILE))
            rules = [*rules, _Rules(_read_rules(Path(full, stamps.IGNORE_FILE)), start)]
        tree.files.update(_storable(start + n) for n in files if not _ignored(rules, start + n))
        waiting += [(start + n, rules) for n in folders if not _ignored(rules, f"{start}{n}/")]
        if max_files is not None and len(tree.files) > max_files:
            raise TooLarge(
                f"{root} has more than {max_files:,} source files: "
                "run `graph-memory index` there to index it all the same."
            )
    tree.folders = {p: v for p, v in tree.folders.items() if "\ufffd" not in p}
    return tree


def _storable(path: str) -> str:
    """SQLite cannot hold a name that is not Unicode. No file has the stand-in, so it is skipped."""
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


def _ignored(rules: list[_Rules], path: str) -> bool:
    for rule in reversed(rules):
        if not rule.spec.patterns:
            continue
        verdict = rule.spec.check_file(rule.prefix + path[len(rule.folder) :]).include
        if verdict is not None:
            return verdict
    return False


def _read_rules(path: Path) -> GitIgnoreSpec:
    try:
        lines = path.read_text("utf-8-sig", errors="replace").splitlines() if path.is_file() else []
    except OSError:
        lines = []
    return GitIgnoreSpec.from_lines(filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    """Git skips a malformed line like a comment, where pathspec refuses the file."""
    try:
        return any(p.include is not None for p in GitIgnoreSpec.from_lines([line]).patterns)
    except ValueError:
        return False


def _repository_top(root: Path) -> Path | None:
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for folder in (root, *root.parents):
        if folder == home:  # a repository of dotfiles, which commonly ignores everything
            return None
        if stamps.is_worktree(str(folder)):
            return folder
    return None


def _outer_ignore_files(root: Path, top: Path | None) -> list[tuple[Path, str]]:
    """The ignore files that govern `root` from outside it, weakest first."""
    if top is None:
        return []
    found = [(_git_folder(top) / "info" / "exclude", top)]
    found += [
        (folder / stamps.IGNORE_FILE, folder)
        for folder in reversed(root.parents)
        if folder.is_relative_to(top)
    ]
    ways = [(path, root.relative_to(folder).as_posix()) for path, folder in found]
    return [(path, "" if way == "." else way + "/") for path, way in ways]


def _git_folder(top: Path) -> Path:
    """The folder that all of a repository's worktrees share."""
    is_linked = (top / ".git").is_file()
    common = git.ask(str(top), "rev-parse", "--git-common-dir") if is_linked else None
    return top / (common or ".git").strip()
