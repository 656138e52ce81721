"""What git says has changed. Nothing here writes, so it works in a read-only sandbox."""

from __future__ import annotations

import codecs
import re

from .._hookline.core import git
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import find_project

# The user's configuration must not change the format.
_DIFF = ("diff", "--relative", "--no-renames", "--no-color")
_HUNKS = ("--unified=0", "--inter-hunk-context=0", "--src-prefix=a/", "--dst-prefix=b/")
_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_SECONDS = 20


class Hunk:
    """`added` stands from line `start` on. If it is empty, `removed` stood after that line."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.added: list[str] = []
        self.removed: list[str] = []


def is_repository(root: str) -> bool:
    return find_project(root).git_dir is not None


def listed_files(root: str) -> list[str]:
    """The files that git tracks, and the others that it does not ignore."""
    return _names(root, "ls-files", "--cached", "--others", "--exclude-standard")


def untracked_files(root: str, timeout: float = _SECONDS) -> list[str]:
    return _names(root, "ls-files", "--others", "--exclude-standard", timeout=timeout)


def changed_files(root: str, base: str, timeout: float = _SECONDS) -> list[str]:
    return _names(root, *_DIFF, "--name-only", base, timeout=timeout)


def fork_point(root: str, revision: str) -> str:
    """The commit at which HEAD left `revision`, so that later work there is no part of a diff."""
    if not is_repository(root):
        raise HooklineError(f"{root} is not in a git repository, so it has no diff.")
    if ".." in revision:
        raise HooklineError("A diff takes one revision, which it compares with the files on disk.")
    if found := _ask(root, "merge-base", "--end-of-options", revision, "HEAD"):
        return found
    if revision == "HEAD":  # there is no commit yet, so compare with the empty tree
        return _run(root, "hash-object", "-t", "tree", "--stdin").strip()
    raise HooklineError(f"git knows no revision {revision!r} that shares history with HEAD.")


def trunk(root: str) -> str | None:
    """The branch that work is merged into."""
    refs = [f"refs/{'remotes' if '/' in name else 'heads'}/{name}" for name in _TRUNKS]
    present = _ask(root, "for-each-ref", "--format=%(refname)", *refs).split()
    return next((name for name, ref in zip(_TRUNKS, refs, strict=True) if ref in present), None)


def hunks(root: str, base: str) -> dict[str, list[Hunk] | None]:
    """The differences between a commit and the files on disk, by path.

    None for a file that git takes for binary, as it does UTF-16 and what has the attribute `-diff`.
    """
    found: dict[str, list[Hunk] | None] = {}
    diff = _run(root, *_DIFF, *_HUNKS, base, "--")
    if "\nBinary files " in diff:
        counts = _names(root, *_DIFF, "--numstat", base)
        found = {entry[4:]: None for entry in counts if entry.startswith("-\t-\t")}
    for section in re.split(r"(?m)^diff --git .*\n", diff):
        header, *parts = re.split(r"(?m)^@@ -\S+ \+(\d+)\S* @@.*\n", section)
        if names := re.findall(r'(?m)^(?:---|\+\+\+) ("?[ab]/.*?)\t?$', header):
            found[_unquoted(names[-1])[2:]] = list(map(_hunk, parts[::2], parts[1::2]))
    return found


def _hunk(start: str, body: str) -> Hunk:
    hunk = Hunk(int(start))
    for line in body.split("\n"):
        if line.startswith(("+", "-")):
            (hunk.added if line[0] == "+" else hunk.removed).append(line[1:])
    return hunk


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode()
    return codecs.decode(escaped, "unicode_escape").encode("latin-1").decode(errors="replace")


def _names(root: str, command: str, *arguments: str, timeout: float = _SECONDS) -> list[str]:
    listed = _run(root, command, "-z", *arguments, "--", timeout=timeout)
    return sorted(set(listed.split("\0")) - {""})


def _run(root: str, *arguments: str, timeout: float = _SECONDS) -> str:
    text = git.output(root, *arguments, timeout=timeout, errors="replace")
    return text.replace("\r\n", "\n")


def _ask(root: str, *arguments: str) -> str:
    """The output of a command for which failure means no."""
    done = git.run(root, *arguments, timeout=_SECONDS)
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
