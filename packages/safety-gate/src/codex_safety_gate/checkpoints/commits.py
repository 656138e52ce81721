"""What a worktree's repositories have committed. Git is only ever asked, never told."""

from __future__ import annotations

import itertools
import json
import os

from .._hookline.core import git
from .versions import ancestors, content_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from .store import Budget

STATUS = ("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules")
_BATCH = 500
# Reflog messages of the moves that keep to the same line of work.
_SAME_LINE = ("commit", "cherry-pick", "revert", "reset")


def names_in(status: str) -> list[str]:
    """From what `git STATUS` prints: the changed files, and then the untracked ones."""
    return [entry[3:].rstrip("/") for entry in status.split("\0")[:-1]]


class Repository:
    """The worktree's own repository, a nested one or a submodule, at `prefix`."""

    def __init__(
        self,
        root: str,
        budget: Budget,
        prefix: str,
        git_dir: str = "",
        head: str = "",
        stamp: str = "",
    ) -> None:
        self._budget = budget
        self.folder = os.path.join(root, prefix)
        self.prefix = prefix
        self.git_dir = git_dir
        self.head = self.last_head = head
        self.stamp = stamp

    def refresh(self) -> None:
        """Find the commit that is checked out. Git is asked only if its files have changed."""
        if self.git_dir and self.stamp == self._stamp():
            return
        asked = ("--absolute-git-dir", "--quiet", "--verify", "HEAD")
        lines = os.fsdecode(self._run("rev-parse", *asked)).splitlines()
        self.git_dir, self.head = [*lines, "", ""][:2]
        self.stamp = self._stamp()

    def _stamp(self) -> str:
        paths = [os.path.join(self.git_dir, name) for name in ("HEAD", "index", "logs/HEAD")]
        found = [os.stat(path) for path in paths if os.path.exists(path)]
        return repr([self.folder, *[(one.st_mtime_ns, one.st_size, one.st_ino) for one in found]])

    def tree(self) -> dict[str, tuple[str, int]]:
        """The id and size of each committed file, by its path in the worktree."""
        tree = {}
        for entry in self._names("ls-tree", "-r", "-l", "-z", self.head) if self.head else ():
            fields, _, name = entry.partition("\t")
            _, kind, content, size = fields.split()
            if kind == "blob" and size.isdecimal():
                tree[self._outer(name)] = content, int(size)
        return tree

    def clean_files(self) -> set[str]:
        """The files that git has checked and found as committed, going by their time stamps."""
        # A file marked assume-unchanged or skip-worktree has another letter, and is never checked.
        listed = {entry[2:] for entry in self._names("ls-files", "-v", "-z") if entry[:2] == "H "}
        options = ("--name-only", "-z", "--ignore-submodules", self.head)
        changed = git.ask(self.folder, "diff-index", *options, timeout=self._budget.seconds_left)
        return set() if changed is None else {*map(self._outer, listed - {*changed.split("\0")})}

    def unsaved_files(self) -> list[str]:
        return [*map(self._outer, names_in(os.fsdecode(self._run(*STATUS))))]

    def committed(self, commit: str, paths: Sequence[str]) -> dict[str, str]:
        """The id that each of these files has in a commit."""
        wanted = [path for path in paths if "\n" not in path] if commit else []
        lines = b"".join(os.fsencode(f"{commit}:{self._inner(path)}\n") for path in wanted)
        answer = self._run("cat-file", "--batch-check", input=lines) if wanted else b""
        fields = [line.split(b" ") for line in answer.split(b"\n")]
        pairs = zip(wanted, fields, strict=False)
        return {path: one[0].decode() for path, one in pairs if one[1:-1] == [b"blob"]}

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Those that git ignores. A folder with a tracked file in it is not among them."""
        names = b"".join(os.fsencode(f"./{self._inner(path)}\0") for path in paths)
        found = self._names("check-ignore", "-z", "--stdin", input=names)
        return {self._outer(name.removeprefix("./")) for name in found}

    def with_tracked_files(self, folders: Sequence[str]) -> set[str]:
        holders: set[str] = set()
        for start in range(0, len(folders), _BATCH):
            specs = [f":(literal){self._inner(one)}" for one in folders[start : start + _BATCH]]
            for name in self._names("ls-files", "-z", "--", *specs):
                holders.update(ancestors(self._outer(name)))
        return holders.intersection(folders)

    def contents(self, ids: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes as committed, with no filter or change of line endings."""
        for start in range(0, len(ids), _BATCH):
            asked = "".join(f"{one}\n" for one in ids[start : start + _BATCH]).encode()
            # A submodule's own folder may be gone, while its git folder is still there.
            env = {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.git_dir}
            timeout = self._budget.seconds_left
            answer = git.run(
                self.git_dir, "cat-file", "--batch", input=asked, env=env, timeout=timeout
            ).stdout
            position = 0
            while (end := answer.find(b"\n", position)) > 0:
                fields, position = answer[position:end].split(), end + 1
                if len(fields) == 3:
                    data = answer[position : position + int(fields[2])]
                    position += len(data) + 1
                    yield content_id(data), data

    def commits_left(self, since: str) -> list[str]:
        """The commits that a switch, pull, merge or rebase has led away from, since `since`."""
        if since in ("", self.head) or not self.head:
            return []
        lines = self._names("log", "--walk-reflogs", "-z", "-n1000", "--format=%H %gs", "HEAD")
        entries = [line.partition(" ")[::2] for line in lines]
        left = []
        for (new, message), (old, _) in itertools.pairwise(entries):
            if new != old and not message.startswith(_SAME_LINE):
                left.append(old)
            if old == since:
                return [since, *left] if left else []
        return [since, *left]  # The reflog is off or does not reach back, so anything may be.

    def _inner(self, path: str) -> str:
        return path[len(self.prefix) + 1 :] if self.prefix else path

    def _outer(self, name: str) -> str:
        return f"{self.prefix}/{name}" if self.prefix else name

    def _names(self, *arguments: str, input: bytes = b"") -> list[str]:
        return os.fsdecode(self._run(*arguments, input=input)).split("\0")[:-1]

    def _run(self, *arguments: str, input: bytes = b"") -> bytes:
        """Without an answer nothing counts as committed or ignored, so more is copied."""
        # The ceiling keeps git from taking a broken `.git` for part of the repository around it.
        env = {"GIT_CEILING_DIRECTORIES": os.path.dirname(os.path.normpath(self.folder))}
        timeout = self._budget.seconds_left
        try:
            return git.run(self.folder, *arguments, input=input, env=env, timeout=timeout).stdout
        except git.GitError:
            return b""


class Repositories:
    """Those of one worktree. `stored` is what `dump` gave when it was last scanned."""

    def __init__(self, root: str, stored: str, budget: Budget) -> None:
        self._root = root
        self._budget = budget
        self._known = {
            prefix: Repository(root, budget, prefix, *fields)
            for prefix, fields in json.loads(stored).items()
        }
        self._by_folder: dict[str, Repository | None] = {}

    def dump(self) -> str:
        return json.dumps({r.prefix: [r.git_dir, r.head, r.stamp] for r in self._known.values()})

    def heads(self) -> dict[str, str]:
        """The commit of each, which is empty for one that has none or is gone."""
        for prefix in ["", *self._known]:
            self._at(prefix)
        return {one.prefix: one.head for one in self._known.values()}

    def moved(self) -> list[Repository]:
        """Those that are at another commit than at the last scan."""
        heads = self.heads()
        return [one for one in self._known.values() if heads[one.prefix] != one.last_head]

    def holding(self, path: str) -> Repository | None:
        return self._at(path.rpartition("/")[0])

    def grouped(self, paths: Iterable[str]) -> dict[Repository | None, list[str]]:
        groups: dict[Repository | None, list[str]] = {}
        for path in paths:
            groups.setdefault(self.holding(path), []).append(path)
        return groups

    def contents(self, ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Those that some repository still has, even one whose files are gone."""
        missing = set(ids)
        for repository in self._known.values():
            if missing and os.path.isdir(repository.git_dir):
                for content, data in repository.contents(sorted(missing)):
                    missing.discard(content)
                    yield content, data

    def _at(self, folder: str) -> Repository | None:
        if folder not in self._by_folder:
            found = None
            if os.path.lexists(os.path.join(self._root, folder, ".git")):
                found = self._known.setdefault(folder, Repository(self._root, self._budget, folder))
                found.refresh()
            elif gone := self._known.get(folder):
                gone.head = gone.stamp = ""
            if (found is None or not found.git_dir) and folder:
                found = self._at(folder.rpartition("/")[0])
            self._by_folder[folder] = found if found and found.git_dir else None
        return self._by_folder[folder]
