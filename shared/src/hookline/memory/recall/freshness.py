"""Whether an exchange still holds: a later turn may overturn it, and its files may change."""

from __future__ import annotations

import os

from ...core import files, git
from ...core.project import is_within
from ..model import TOOL, USER
from ..store.exchanges import (
    file_versions,
    last_exchange,
    next_exchange,
    save_file_versions,
    tool_calls_of,
)
from ..text.english import admits_error, rejects
from .prompts import is_short_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..model import Record, Session
    from ..store import Store
    from ..store.exchanges import Exchange

_LATER_TURNS = 6
_MAX_FILES = 12
_MAX_NAMES = 40
_READ_BYTES = 1024 * 1024
_TEXT_READ = 5000
_PUNCTUATION = str.maketrans(dict.fromkeys("`'\"()[]<>{}*,;=?!@#", " "))


def outcome(store: Store, exchange: Exchange) -> Exchange:
    """The last of the following turns that overturned this one. Empty if it stood."""
    found: Exchange = {}
    for _ in range(_LATER_TURNS):
        if not (exchange := next_exchange(store, exchange)):
            break
        prompt, *answers = exchange.values()
        if rejects(prompt.text) or any(admits_error(answer.text) for answer in answers):
            found = exchange
        elif not is_short_order(prompt.text, follow_up=True):
            break  # The thread has gone on to another subject.
    return found


def note_file_versions(store: Store, session: Session) -> None:
    """At the end of a turn, note the state of the files that it named, read or changed."""
    if not (exchange := last_exchange(store, session.project, session.id)):
        return
    rowid, last = max(exchange.items())
    if last.role == USER or file_versions(store, rowid):
        return
    named = _names(exchange.values())
    paths = _existing(session.root, [*named, *_names(tool_calls_of(store, last))])
    lost = [n for n in named if "/" not in n and not any(path.endswith(n) for path in paths)]
    paths = [*_existing(session.root, _tracked(session.root, lost)), *paths][:_MAX_FILES]
    if paths:
        save_file_versions(store, rowid, {path: _version(session.root, path) for path in paths})


def changed_files(store: Store, exchange: Exchange, root: str) -> list[str]:
    """By content where that was noted, and else by the time of the files that the text names."""
    rowid, last = max(exchange.items())
    if versions := file_versions(store, rowid):
        return [path for path, version in versions.items() if _version(root, path) != version]
    paths = _existing(root, _names(exchange.values()))
    return [path for path in paths if _modified(root, path) > last.moment]


def _names(records: Iterable[Record]) -> list[str]:
    names: list[str] = []
    for record in records:
        listed = record.details.get("files")
        names += map(str, listed) if isinstance(listed, list) else ()
        if record.role != TOOL or not listed:
            text = str(record.details.get("input", "")) if record.role == TOOL else record.text
            names += filter(
                None, map(_file_name, text[:_TEXT_READ].translate(_PUNCTUATION).split())
            )
    return [*dict.fromkeys(names)][:_MAX_NAMES]


def _file_name(word: str) -> str:
    """Without a line number or a full stop. Empty for a word that cannot be one."""
    name = word.rstrip(".:-0123456789") if ":" in word[2:] else word.rstrip(".")
    has_suffix = "." in name and name.rpartition(".")[2][:1].isalpha()
    return name if has_suffix or (name.endswith("file") and not name.islower()) else ""


def _existing(root: str, names: Iterable[str]) -> list[str]:
    """Those that are files of the project, relative to it."""
    paths = (os.path.normpath(os.path.join(root, name)) for name in names)
    inside = (path for path in dict.fromkeys(paths) if is_within(path, root))
    return [os.path.relpath(path, root) for path in inside if os.path.isfile(path)]


def _tracked(root: str, names: list[str]) -> list[str]:
    """The files in subfolders that alone have one of these names."""
    patterns = [f":(glob)**/{name}" for name in names]
    listed = git.ask(root, "ls-files", "-z", "--", *patterns, timeout=0.5) if names else ""
    paths = (listed or "").split("\0")
    bases = [*map(os.path.basename, paths)]
    return [paths[bases.index(name)] for name in names if bases.count(name) == 1]


def _version(root: str, path: str) -> str:
    """Short, since a file may hold little more than a secret. Empty for a file that is gone."""
    try:
        if not os.path.isfile(full := os.path.join(root, path)):
            return ""
        with open(full, "rb") as file:
            content = file.read(_READ_BYTES).replace(b"\r\n", b"\n")
            unread = os.fstat(file.fileno()).st_size - file.tell()
    except OSError:
        return ""
    return files.fingerprint(f"{unread} {content.decode('latin-1')}")[:6]


def _modified(root: str, path: str) -> float:
    try:
        return os.path.getmtime(os.path.join(root, path))
    except OSError:
        return 0
