"""Find rollout files by id.

A thread starts in `rollout-<time>-<thread id>.jsonl`. Each revert moves it to a new file,
`rollout-<time>-<thread id>_<new id>.jsonl`, and leaves the old one behind.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_FOLDERS = ("sessions", "archived_sessions")
_SUFFIX = ".jsonl"
_ID_LENGTH = 36


def find_live(root: str, thread_id: str) -> str | None:
    """The file that a thread is written to now. `root` is a Codex home or a folder of rollouts."""
    reverts = {}
    for path in _named(root, thread_id):
        _, found, rest = _stem(path).partition(f"-{thread_id}")
        if found and rest[:1] in ("", "_"):
            reverts[path] = rest
    # The ids are UUIDv7, which sort by age. The time in the name is local, and may jump back.
    return max(reverts, key=reverts.__getitem__, default=None)


def find_base(path: str, base_id: str) -> str | None:
    """The file that `path` continues: the one with `base_id` last in its name."""
    for candidate in _named(_home_of(path), base_id):
        if _stem(candidate).endswith((f"-{base_id}", f"_{base_id}")):
            return candidate
    return None


def all_rollouts(root: str) -> Iterator[str]:
    return _named(root, "rollout-")


def file_id(path: str) -> str:
    """The last id in a rollout's name, which no other file has."""
    return _stem(path)[-_ID_LENGTH:]


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(_SUFFIX)


def _named(root: str, wanted: str) -> Iterator[str]:
    folders = [os.path.join(root, name) for name in _FOLDERS]
    for top in [folder for folder in folders if os.path.isdir(folder)] or [root]:
        for folder, _, names in os.walk(top):
            for name in names:
                if wanted and wanted in name and name.endswith(_SUFFIX):
                    yield os.path.join(folder, name)


def _home_of(path: str) -> str:
    """The Codex home above `sessions/YYYY/MM/DD/`, or else the file's own folder."""
    folder = own = os.path.dirname(os.path.abspath(path))
    for _ in range(4):
        folder, name = os.path.split(folder)
        if name in _FOLDERS:
            return folder
    return own
