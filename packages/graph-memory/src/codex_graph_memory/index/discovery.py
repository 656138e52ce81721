"""Walking a project for the files that git would list, and those that the user adds or takes."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from .._hookline.core import git
from .._hookline.core.spelling import real_path
from ..resolver.interface import folders_above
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


class _Repository:
    """The project's own, a submodule or a nested clone. `start` is where the walk enters it."""

    def __init__(self, tree: Tree, root: str, start: str, git_dir: str) -> None:
        self._tree, self._root, self._start = tree, root, start
        self.common_dir = git.read_pointer(git_dir, "commondir") or git_dir
        self.exclude = Path(self.common_dir, "info", "exclude")

    @cached_property
    def tracked(self) -> set[str]:
        """The files that git tracks in spite of an ignore rule, and the folders above them."""
        entry = self._start + stamps.GIT
        full = os.path.join(self._root, entry)
        taken = stamps.stamp_to_store(stamps.stamped_path(full))
        names = stamps.tracked_but_ignored(os.path.dirname(full))
        self._tree.folders[_storable(entry)] = (taken, stamps.checksum([names]))
        paths = {self._start + name for name in names}
        return paths.union(*map(folders_above, paths))


class _Place(NamedTuple):
    """What is in force in a folder."""

    repository: _Repository | None
    git_rules: tuple[_Rules, ...]
    own_rules: tuple[_Rules, ...] = ()
    # The folders on the way to what the user has included.
    ways_in: frozenset[str] = frozenset()
    is_ignored: bool = False  # by git, so that only what is tracked or included counts

    def ignores(self, path: str) -> bool:
        return self.is_ignored or bool(_verdict(self.git_rules, path))

    def keeps(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        if path[:-1] in self.ways_in:
            return True
        if (is_excluded := _verdict(self.own_rules, path)) is not None:
            return not is_excluded
        if not self.ignores(path):
            return True
        return self.repository is not None and path.rstrip("/") in self.repository.tracked


def walk(root: str, max_files: int | None) -> Tree:
    tree = Tree()
    count = 0
    waiting = [("", _outermost(tree, root))]
    while waiting:
        folder, place = waiting.pop()
        full, start = os.path.join(root, folder), folder and folder + "/"
        taken = stamps.stamp_to_store(full)
        listing = files, folders, marks = stamps.list_folder(full)
        tree.folders[_storable(folder)] = (taken, stamps.checksum(listing))
        if folder and stamps.VIRTUALENV_MARK in marks:
            continue
        if folder and stamps.GIT in marks:
            nested = _Repository(tree, root, start, git.find_git_dir(full) or full)
            if place.repository and place.repository.common_dir == nested.common_dir:
                continue  # another worktree, which would define everything twice
            rules = _Rules(_watched_rules(tree, root, nested.exclude), start)
            place = place._replace(repository=nested, git_rules=(rules,), is_ignored=False)
        if stamps.IGNORE_FILE in files:
            rules = _Rules(_watched_rules(tree, root, Path(full, stamps.IGNORE_FILE)), start)
            place = place._replace(git_rules=(*place.git_rules, rules))
        if stamps.OWN_IGNORE_FILE in files:
            rules = _Rules(_watched_rules(tree, root, Path(full, stamps.OWN_IGNORE_FILE)), start)
            ways_in = place.ways_in | _ways_in(rules)
            place = place._replace(own_rules=(*place.own_rules, rules), ways_in=ways_in)
        kept = [name for name in files if place.keeps(start + name)]
        tree.files.update(_storable(start + name) for name in kept)
        for path in (start + name for name in folders):
            if place.keeps(path + "/"):
                waiting.append((path, place._replace(is_ignored=place.ignores(path + "/"))))
        count += sum("." in name for name in kept)
        if max_files is not None and count > max_files:
            raise TooLarge(
                f"{root} has more than {max_files:,} source files: "
                "run `graph-memory index` there to index it all the same."
            )
    tree.folders = {p: v for p, v in tree.folders.items() if "\ufffd" not in p}
    return tree


def _outermost(tree: Tree, root: str) -> _Place:
    """The repository that `root` is in, and the ignore files that govern it from outside."""
    top = _repository_top(Path(root))
    if top is None:
        return _Place(None, ())
    repository = _Repository(tree, root, "", git.find_git_dir(str(top)) or root)
    above = [folder for folder in reversed(Path(root).parents) if folder.is_relative_to(top)]
    found = [(repository.exclude, top), *((each / stamps.IGNORE_FILE, each) for each in above)]
    ways = [(path, Path(root).relative_to(folder).as_posix()) for path, folder in found]
    rules = tuple(
        _Rules(_watched_rules(tree, root, path), "", "" if way == "." else way + "/")
        for path, way in ways
    )
    # If git ignores the folder that the user asked for, it is a project of its own.
    return _Place(None, ()) if _verdict(rules, "") else _Place(repository, rules)


def _storable(path: str) -> str:
    """SQLite cannot hold a name that is not Unicode. No file has the stand-in, so it is skipped."""
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


def _verdict(rules: tuple[_Rules, ...], path: str) -> bool | None:
    """True if the rules ignore a path, False if they take it back, None if none matches."""
    for rule in reversed(rules):
        if not rule.spec.patterns:
            continue
        verdict = rule.spec.check_file(rule.prefix + path[len(rule.folder) :]).include
        if verdict is not None:
            return verdict
    return None


def _ways_in(rules: _Rules) -> set[str]:
    """Unlike git, `!build/generated/*.py` needs no rule that takes `build` back."""
    written = [str(getattr(each, "pattern", "")).strip() for each in rules.spec.patterns]
    plain = [re.split(r"[*?\[]", line[1:])[0].lstrip("/") for line in written if line[:1] == "!"]
    return {folder for start in plain for folder in folders_above(rules.folder + start)}


def _watched_rules(tree: Tree, root: str, path: Path) -> GitIgnoreSpec:
    tree.files.add(_storable(Path(os.path.relpath(path, root)).as_posix()))
    try:
        data = stamps.without_utf16(path.read_bytes()) if path.is_file() else b""
    except OSError:
        data = b""
    lines = data.decode("utf-8-sig", errors="replace").splitlines()
    if path.name == stamps.OWN_IGNORE_FILE:
        lines = [re.sub(r"^(!?)\./", r"\1/", re.sub(r"\\(?=\w|$)", "/", s.strip())) for s in lines]
    return GitIgnoreSpec.from_lines(filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    """Git skips a malformed line like a comment, where pathspec refuses the file."""
    try:
        return any(p.include is not None for p in GitIgnoreSpec.from_lines([line]).patterns)
    except (ValueError, re.error):
        return False


def _repository_top(root: Path) -> Path | None:
    home = Path(real_path(os.path.expanduser("~")))
    for folder in (root, *root.parents):
        if folder == home:  # a repository of dotfiles, which commonly ignores everything
            return None
        if stamps.is_worktree(str(folder)):
            return folder
    return None
