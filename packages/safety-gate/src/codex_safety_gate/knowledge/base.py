"""The knowledge base: one Markdown file per entry under `.safety-gate/`.

Files are named for their titles. There is no counter and no index, so branches merge cleanly.
"""

from __future__ import annotations

import itertools
import os
import re
import time

from .._hookline.core import dirs, files
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import is_within
from .entry import FORMAT, Entry, has_conflict, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager

KINDS = ("decisions", "lessons", "backlog")
MAX_BYTES = 100_000

_NAME_LENGTH = 60


class KnowledgeBase:
    """`problems` names the files that reading had to leave out."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        self.folder = os.path.join(self._root, ".safety-gate")
        self.problems: list[str] = []

    def locked(self) -> AbstractContextManager[object]:
        """Hold it from reading an entry to saving it, or two sessions may overwrite each other."""
        from filelock import FileLock

        folder = dirs.make_private(dirs.cache_dir("safety-gate"))
        return FileLock(os.path.join(folder, "knowledge.lock"), timeout=10)

    def entries(self, kinds: tuple[str, ...] = KINDS) -> list[Entry]:
        found = []
        for kind in kinds:
            for name in self._names(kind):
                try:
                    found.append(self._read(kind, name))
                except HooklineError as error:
                    self.problems.append(str(error))
        return found

    def find(self, id: str, kinds: tuple[str, ...] = KINDS) -> Entry | None:
        """By `kind/name`, or by the name alone."""
        kind, _, name = id.strip().removesuffix(".md").rpartition("/")
        for candidate in kinds:
            if kind.rpartition("/")[2] in ("", candidate) and name in self._names(candidate):
                return self._read(candidate, name)
        return None

    def new(self, kind: str, title: str) -> Entry:
        """A blank entry under a free name, or the entry that has this title already."""
        # On macOS and Windows, names that differ only in case are one file.
        taken = {name.casefold(): name for name in self._names(kind)}
        plain = "-".join(re.findall(r"[^\W_]+", title.lower()))[:_NAME_LENGTH].strip("-")
        for folded, name in taken.items():
            if re.fullmatch(rf"{plain.casefold() or 'entry'}(-[0-9a-f]{{6}}(-\d+)?)?", folded):
                holder = self._read(kind, name)
                if holder.title.casefold() == title.casefold():
                    return holder
        candidate = next(name for name in _names_for(title, plain) if name.casefold() not in taken)
        entry = Entry(kind, candidate, title, "")
        entry.set("format", FORMAT)
        entry.set("date", time.strftime("%Y-%m-%d"))
        entry.set("status", "open" if kind == "backlog" else "active")
        return entry

    def save(self, entry: Entry) -> None:
        """The caller masks the text that it adds. What the user wrote is kept as it is."""
        markdown = entry.markdown()
        if has_conflict(markdown):
            raise HooklineError("The text reads as a merge conflict; indent its <<<<<<< line.")
        if len(markdown.encode(errors="replace")) > MAX_BYTES:
            raise HooklineError("An entry may hold 100 kB; save the gist and name the source.")
        path = self._path(entry.kind, entry.name)
        # Unlike our private state, these files belong to the repository and follow the umask.
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.write(path, markdown, mode=0o666)

    def _names(self, kind: str) -> list[str]:
        folder = os.path.join(self.folder, kind)
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return sorted(name[:-3] for name in names if name.endswith(".md") and name[0] != ".")

    def _path(self, kind: str, name: str) -> str:
        path = os.path.join(self.folder, kind, f"{name}.md")
        real = os.path.realpath(path)
        # A link in a cloned repository must not make us read a secret, or write elsewhere.
        if not is_within(real, self._root) or not real.endswith(".md"):
            raise HooklineError(f"{path} is a link that leads out of the project's Markdown.")
        return path

    def _read(self, kind: str, name: str) -> Entry:
        return read_file(self._path(kind, name), kind, name)


def _names_for(title: str, plain: str) -> Iterator[str]:
    """Plainest first. The second is the same on every branch, so that they merge."""
    if plain:
        yield plain
    marked = f"{plain or 'entry'}-{files.fingerprint(title)[-6:]}"
    yield marked
    yield from (f"{marked}-{number}" for number in itertools.count(2))


def read_file(path: str, kind: str, name: str) -> Entry:
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise ValueError("it is over the limit of 100 kB")
        with open(path, encoding="utf-8-sig") as file:
            return parse(kind, name, file.read())
    except UnicodeDecodeError:
        raise HooklineError(f"Cannot use {path}: it is not UTF-8; save it so.") from None
    except (OSError, ValueError) as error:
        raise HooklineError(f"Cannot use {path}: {error}.") from error
