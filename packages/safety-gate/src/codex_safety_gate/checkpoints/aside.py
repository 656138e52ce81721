"""Work that the model has set aside: plain copies, kept until the user restores or drops them."""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections.abc import Sequence
from typing import Any

from .._hookline.core import dirs, files, git
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, find_project
from . import store
from .commits import STATUS, names_in
from .scan import read_bytes
from .scope import relative_to
from .versions import ancestors, content_id
from .writer import put

FORMAT = 1

_TIMEOUT = 60
_GIT_MODES = {"100644": 0o100644, "100755": 0o100755, "120000": stat.S_IFLNK}


def folder() -> str:
    return os.path.join(store.folder(), "aside")


def unsaved_files(path: str) -> list[str]:
    """The files at or below a real path that differ from their commit.

    Ignored files count only where the path itself is ignored, or there is no git.
    """
    is_folder = os.path.isdir(path) and not os.path.islink(path)
    repository = find_project(path if is_folder else os.path.dirname(path))
    root = repository.root
    spec = f":(literal){relative_to(root, path) or '.'}"
    if not repository.git_dir or git.ask(root, "check-ignore", "--", path):
        return _all_files(path)
    status = git.output(root, *STATUS, "--", spec, timeout=_TIMEOUT)
    paths = dict.fromkeys(os.path.normpath(os.path.join(root, name)) for name in names_in(status))
    # A folder in the list is a repository of its own, whose history no copy of files would keep.
    return [one for one in paths if os.path.islink(one) or not os.path.isdir(one)]


def set_aside(project: Project, paths: Sequence[str], reason: str) -> str:
    """Copy the files, then put back their committed versions or remove them. Returns the id."""
    entry_id = os.urandom(3).hex()
    home = os.path.join(folder(), entry_id)
    for path in paths:
        _refuse_displaced(path, project.root)
    committed = _committed(paths)
    left = {
        relative_to(project.root, p): one and content_id(one[0]) for p, one in committed.items()
    }
    try:
        copied = {path: _stamp(path) for path in paths}
        for path in filter(os.path.lexists, paths):
            _copy(path, os.path.join(home, "files", relative_to(project.root, path)))
        if changed := [path for path in paths if _stamp(path) != copied[path]]:
            raise HooklineError(f"{changed[0]} is being written, so nothing was set aside.")
        entry = {"format": FORMAT, "time": time.time(), "key": project.key, "root": project.root}
        files.write_json(os.path.join(home, "aside.json"), entry | {"reason": reason, "left": left})
    except BaseException:
        shutil.rmtree(home, ignore_errors=True)
        raise
    for path, version in committed.items():
        if version is None:
            files.remove(path)
            _remove_empty_folders(os.path.dirname(path), project.root)
        else:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            put(path, *version)
    return entry_id


def entries() -> list[dict[str, Any]]:
    """Oldest first. `left` has the id of what was left in the place of each file."""
    names = os.listdir(folder()) if os.path.isdir(folder()) else []
    found = [
        files.read_json(os.path.join(folder(), name, "aside.json")) | {"id": name} for name in names
    ]
    return sorted((one for one in found if "left" in one), key=lambda one: one["time"])


def find(entry_id: str) -> dict[str, Any]:
    if found := [one for one in entries() if one["id"] == entry_id]:
        return found[0]
    raise HooklineError(f"Nothing was set aside as {entry_id}. `safety-gate aside` lists the ids.")


def copy_of(entry: dict[str, Any], name: str) -> str:
    return os.path.join(folder(), entry["id"], "files", name)


def restore(entry: dict[str, Any], root: str) -> list[str]:
    """Put the files back, and return those that have changed since. The entry stays for them."""
    kept = []
    for name, left in entry["left"].items():
        path, copy = os.path.normpath(os.path.join(root, name)), copy_of(entry, name)
        present = _id_of(path)
        if present == _id_of(copy) != left:  # With the same bytes as `left`, its mode differed.
            continue
        if present != left or os.path.realpath(os.path.dirname(path)) != os.path.dirname(path):
            kept.append(name)
        elif os.path.lexists(copy):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            mode = os.lstat(copy).st_mode
            put(path, read_bytes(copy, mode), mode)
        else:
            files.remove(path)
    if not kept:
        drop(entry)
    return kept


def drop(entry: dict[str, Any]) -> None:
    shutil.rmtree(os.path.join(folder(), entry["id"]))


def _all_files(path: str) -> list[str]:
    if os.path.islink(path) or not os.path.isdir(path):
        return [path] if os.path.lexists(path) else []
    found = []
    for parent, folders, names in os.walk(path):
        if ".git" in folders or ".git" in names:
            raise HooklineError(f"{parent} is a repository of its own. Leave it to the user.")
        paths = [os.path.join(parent, name) for name in (*folders, *names)]
        found += [one for one in paths if os.path.islink(one) or os.path.isfile(one)]
    return found


def _refuse_displaced(path: str, root: str) -> None:
    """Git lists the files of a folder that something has replaced. Never write through that."""
    for name in ancestors(relative_to(root, path)):
        parent = os.path.join(root, name)
        if os.path.islink(parent) or os.path.isfile(parent):
            raise HooklineError(f"{name} was a folder and is none now. Leave it to the user.")


def _committed(paths: Sequence[str]) -> dict[str, tuple[bytes, int] | None]:
    """Each file's bytes and mode as a checkout would write them, or None if it is not committed."""
    found: dict[str, tuple[bytes, int] | None] = dict.fromkeys(paths)
    modes: dict[str, dict[str, int]] = {}
    for path in paths:
        repository = find_project(os.path.dirname(path))
        root, name = repository.root, relative_to(repository.root, path)
        if root not in modes:
            modes[root] = _committed_modes(root) if repository.git_dir else {}
        if name in modes[root]:
            done = git.run(root, "cat-file", "--filters", f"HEAD:{name}", timeout=_TIMEOUT)
            if done.returncode:
                raise HooklineError(f"Git cannot give the committed version of {name}.")
            found[path] = done.stdout, modes[root][name]
    return found


def _committed_modes(root: str) -> dict[str, int]:
    if git.run(root, "rev-parse", "-q", "--verify", "HEAD", timeout=_TIMEOUT).returncode:
        return {}  # It has no commit yet.
    listed = git.output(root, "ls-tree", "-r", "-z", "HEAD", timeout=_TIMEOUT).split("\0")
    modes = {entry.partition("\t")[2]: entry.partition(" ")[0] for entry in listed}
    return {name: _GIT_MODES[mode] for name, mode in modes.items() if mode in _GIT_MODES}


def _copy(source: str, destination: str) -> None:
    dirs.make_private(os.path.dirname(destination))
    shutil.copy2(source, destination, follow_symlinks=False)


def _stamp(path: str) -> tuple[int, int] | None:
    return ((found := os.lstat(path)).st_mtime_ns, found.st_size) if os.path.lexists(path) else None


def _id_of(path: str) -> str | None:
    if not os.path.lexists(path):
        return None
    mode = os.lstat(path).st_mode
    return "folder" if stat.S_ISDIR(mode) else content_id(read_bytes(path, mode))


def _remove_empty_folders(path: str, root: str) -> None:
    while path != root and os.path.isdir(path) and not os.listdir(path) and path != os.getcwd():
        os.rmdir(path)
        path = os.path.dirname(path)
