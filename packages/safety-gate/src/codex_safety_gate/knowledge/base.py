"""The knowledge base: one Markdown file per entry under `.safety-gate/`.

Files are named for their titles. There is no counter and no index, so branches merge cleanly.
"""

from __future__ import annotations

import itertools
import json
import os
import re
import time

from .. import NAME
from .._hookline.core import dirs, files
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import is_within
from .._hookline.core.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager

FORMAT = "1"

_FRONT_MATTER = r"\s*---[ \t]*\n(.*?)^---[ \t]*$"
_DETAILS = r"^(## (?:Details|Reasoning|Notes))[ \t]*$"
_CONFLICT = r"^<<<<<<< .*^>>>>>>> "
_CLOSED = ("archived", "done", "superseded", "deprecated", "revoked")
KINDS = ("decisions", "lessons", "backlog")
MAX_BYTES = 100_000

_NAME_LENGTH = 60


class Entry:
    """`text` is the short part that every session loads, and `details` is read on demand.

    `header` holds the lines of the front matter as they were written, so that those we do not
    understand survive an update.
    """

    def __init__(self, kind: str, name: str, title: str, text: str, details: str = "") -> None:
        self.kind = kind
        self.name = name
        self.title = title
        self.text = text
        self.details = details
        self.header: list[str] = []
        self.details_heading = "## Details"

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.name}"

    @property
    def is_open(self) -> bool:
        return self.get("status").lower() not in _CLOSED

    def get(self, key: str) -> str:
        line = next((line for line in self.header if _key_of(line) == key), "")
        return _unquoted(line.partition(":")[2].strip())

    def set(self, key: str, value: str) -> None:
        plain = re.fullmatch(r"\w[\w ./-]*", value)
        line = f"{key}: {value if plain else json.dumps(value, ensure_ascii=False)}"
        keys = [_key_of(line) for line in self.header]
        if key in keys:
            self.header[keys.index(key)] = line
        else:
            self.header.append(line)

    def markdown(self) -> str:
        parts = ["\n".join(["---", *self.header, "---"]), f"# {self.title}", self.text]
        if self.details:
            parts += [self.details_heading, self.details]
        return "\n\n".join(filter(None, parts)) + "\n"


def parse(kind: str, name: str, markdown: str) -> Entry:
    """Read a file. Front matter, heading and details are each optional."""
    if has_conflict(markdown):
        raise ValueError("it has an unresolved merge conflict")
    entry = Entry(kind, name, "", "")
    if front := re.match(_FRONT_MATTER, markdown, re.DOTALL | re.MULTILINE):
        entry.header = [line for line in front[1].split("\n") if line.strip()]
        markdown = markdown[front.end() :]
    if heading := re.match(r"\s*#[ \t]+(.*)", markdown):
        entry.title = heading[1].strip()
        markdown = markdown[heading.end() :]
    entry.title = entry.title or entry.get("title") or name.replace("-", " ")
    if divider := re.search(_DETAILS, markdown, re.MULTILINE):
        entry.details_heading, entry.details = divider[1], markdown[divider.end() :].strip()
        markdown = markdown[: divider.start()]
    entry.text = markdown.strip()
    return entry


def has_conflict(markdown: str) -> bool:
    return re.search(_CONFLICT, markdown, re.DOTALL | re.MULTILINE) is not None


def _key_of(line: str) -> str:
    return line.partition(":")[0].rstrip().lower()


def _unquoted(value: str) -> str:
    try:
        return str(json.JSONDecoder().raw_decode(value)[0]) if value[:1] == '"' else _bare(value)
    except ValueError:
        return value


def _bare(value: str) -> str:
    return value.partition(" #")[0].strip().removeprefix("'").removesuffix("'")


class KnowledgeBase:
    """`problems` names the files that reading had to leave out."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        self.folder = os.path.join(self._root, ".safety-gate")
        self.problems: list[str] = []

    def locked(self) -> AbstractContextManager[object]:
        """Hold it from reading an entry to saving it, or two sessions may overwrite each other."""
        return files.locked(os.path.join(dirs.cache_dir(NAME), "knowledge.lock"), timeout=10)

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
        raise HooklineError(f"Cannot use {path}: it is not UTF-8; save it as UTF-8.") from None
    except (OSError, ValueError) as error:
        raise HooklineError(f"Cannot use {path}: {error}.") from error


def quote(project_root: str, decision_id: str) -> str | None:
    try:
        decision = KnowledgeBase(project_root).find(decision_id, ("decisions",))
    except HooklineError:
        return None  # The rule holds without it.
    if decision is None:
        return None
    words = one_line(f"{decision.title}: {decision.text}".removesuffix(": "), 400)
    return words if decision.is_open else f"{words} (archived)"
