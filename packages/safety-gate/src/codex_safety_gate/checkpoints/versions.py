"""What a path was at one moment."""

from __future__ import annotations

import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Why a version's bytes are not held, and how that is said.
GAPS = {
    "large": "too large to save",
    "room": "no room in the store",
    "late": "not reached in time",
    "unreadable": "not readable",
    "repository": "git's own folder",
    "junction": "a junction, whose files lie elsewhere",
    "worktree": "a worktree with checkpoints of its own",
}


class Version(str):
    """`MODE SIZE ID` for a file or link, `MODE 0 -` for a folder, and empty for nothing.

    Where the bytes are not held, `!GAP:MTIME` stands for the id. Equal versions are equal text,
    so the database compares them too.
    """

    __slots__ = ()

    @classmethod
    def of(cls, mode: int, size: int = 0, content: str = "-") -> Version:
        return cls(f"{mode:o} {size} {content}")

    @property
    def mode(self) -> int:
        return int(self.partition(" ")[0] or "0", 8)

    @property
    def size(self) -> int:
        return int(self.split(" ")[1]) if self else 0

    @property
    def content(self) -> str:
        """The id of its bytes, if they are held."""
        last = self.rpartition(" ")[2]
        return "" if last[:1] in "-!" else last

    @property
    def gap(self) -> str:
        return self.partition("!")[2].partition(":")[0]

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def is_file(self) -> bool:
        """Whether it has bytes of its own, as a link does."""
        return bool(self) and not self.is_folder


ABSENT = Version()


class Change:
    __slots__ = ("after", "before", "owner", "path")

    def __init__(self, path: str, before: str, after: str, owner: str = "") -> None:
        self.owner = owner  # The session whose own work `before` was.
        self.path = path  # Relative to the worktree, with `/` on every system.
        self.before = Version(before)
        self.after = Version(after)

    @property
    def kind(self) -> str:
        if not self.before:
            return "added"
        return "modified" if self.after else "deleted"

    @property
    def destroys(self) -> bool:
        """Whether a file that had content was deleted or emptied."""
        is_emptied = not self.after.is_file or not self.after.size
        return self.before.is_file and self.before.size > 0 and is_emptied


def content_id(data: bytes) -> str:
    """Git's own id for these bytes, so that a committed file is recognised without asking."""
    import hashlib  # It loads OpenSSL, and most calls hash no file.

    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(path: str) -> list[str]:
    """The folders around a path, outermost first, without the worktree itself."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def is_below(path: str, folder: str) -> bool:
    """Whether a path is `folder` or lies in it. The worktree itself is the empty path."""
    return not folder or path == folder or path.startswith(folder + "/")


def outermost(paths: Iterable[str]) -> list[str]:
    """The paths that lie in none of the others."""
    found = set(paths)
    return [""] if "" in found else sorted(one for one in found if found.isdisjoint(ancestors(one)))
