"""A change to a repository as a reviewer sees it: new files and submodules, but no secrets."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch

from ._hookline.core import git
from ._hookline.core.known_secrets import is_env_file
from ._hookline.core.project import find_project
from ._hookline.core.secret_names import HOME_SECRETS, KEY_NAMES, KEY_SUFFIXES, SECRET_NAMES
from .failures import Code, Failure

_GIT_SECONDS = 20
_CONFIG = {"core.bigFileThreshold": "8m", "diff.relative": "false"}
_DIFF = ("diff", "--no-color", "--find-renames", "--ignore-submodules=none")
_SUBMODULE_MODE = "160000"
# A hunk from the middle of such a file has nothing by which redaction could know it.
_SECRET_FILES = """*.pem *.tfvars *.tfvars.json *.tfstate *.tfstate.* .npmrc .dockercfg auth.json
    credentials credentials.json credentials.toml client_secret*.json service?account*.json
    secrets.json secrets.toml secrets.y*ml ssh_host_*_key"""
# As in a repository of dotfiles. A bare name such as `.azure` often means something else there.
_LOGIN_PATHS = [f"/{path.lower()}/" for path in HOME_SECRETS if "/" in path]
_NEW_FILE_BYTES = 1_000_000
_ALL_NEW_FILES_BYTES = 20_000_000
_SMALLEST_PART = 400
_NOTE_CHARS = 100
_MESSAGE_CHARS = 4000


@dataclass(frozen=True)
class Excerpt:
    """What fits of a change, and how many of its files were cut or left out."""

    text: str
    shortened: int
    omitted: int


@dataclass(frozen=True)
class Change:
    title: str
    patches: list[str]  # one for each file
    unseen: list[str]  # files that cannot be shown, each with the reason

    def excerpt(self, limit: int, redact: Callable[[str], str]) -> Excerpt:
        """Files get equal room, and a short one leaves the rest of its share to others."""
        notes = _listed([f"[not shown: {entry}]\n" for entry in self.unseen], limit // 10)
        head = redact(self.title)[: limit // 10] + "\n" + redact(notes)
        room = limit - len(head)
        by_size = sorted(range(len(self.patches)), key=lambda n: len(self.patches[n]))
        if sum(min(len(patch), _SMALLEST_PART) for patch in self.patches) > room:
            names_room = room // 5
            room -= names_room
            by_size = by_size[: max(room // _SMALLEST_PART, 1)]
            left_out = sorted(set(range(len(self.patches))) - set(by_size))
            names = [f"[omitted for length: {_path(self.patches[n])}]\n" for n in left_out]
            head += redact(_listed(names, names_room))
        parts, shortened = {}, 0
        for done, n in enumerate(by_size):
            parts[n], was_cut = _cut(self.patches[n], room // (len(by_size) - done), redact)
            room -= len(parts[n])
            shortened += was_cut
        text = head + "".join(parts[n] for n in sorted(parts))
        return Excerpt(text, shortened, len(self.patches) - len(parts))


def uncommitted(folder: str) -> Change:
    repository = _Repository.around(folder)
    status = repository.output("status", "--short").splitlines(keepends=True)
    title = f"$ git status --short\n{_listed(status, _MESSAGE_CHARS)}"
    return repository.change(title, repository.find("HEAD"), None)


def since(folder: str, base: str) -> Change:
    """The commits that HEAD has made since it left `base`."""
    repository = _Repository.around(folder)
    head = repository.require("HEAD")
    fork = git.ask(repository.root, "merge-base", repository.require(base), head)
    if not fork:
        message = f"{base} shares no history with HEAD. In a shallow clone, fetch more of it."
        raise Failure(Code.BAD_REVISION, message)
    return repository.change(repository.messages(f"{fork.strip()}..{head}"), fork.strip(), head)


def commit(folder: str, revision: str) -> Change:
    """One commit. A merge is compared with its first parent."""
    repository = _Repository.around(folder)
    new = repository.require(revision)
    parent = repository.find(f"{new}^")
    if not parent and "\nparent " in repository.output("cat-file", "commit", new).split("\n\n")[0]:
        message = f"This shallow clone lacks the parent of {revision}. Run `git fetch --deepen=1`."
        raise Failure(Code.BAD_REVISION, message)
    return repository.change(repository.messages("-1", new), parent, new)


def is_secret_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    return (
        is_env_file(name)
        or name in SECRET_NAMES
        or name.startswith(KEY_NAMES)
        or name.endswith(KEY_SUFFIXES)
        or any(fnmatch(name, pattern) for pattern in _SECRET_FILES.split())
        or any(login in f"/{path.lower()}/" for login in _LOGIN_PATHS)
    )


class _Repository:
    """`prefix` is a submodule's path from the top repository, with a slash."""

    def __init__(self, root: str, prefix: str = "") -> None:
        self.root = root
        self.prefix = prefix

    @classmethod
    def around(cls, folder: str) -> _Repository:
        project = find_project(folder)
        if not project.git_dir:
            raise Failure(Code.BAD_REVISION, f"{folder} is not in a git repository.")
        return cls(project.root)

    def output(self, *arguments: str, errors: str = "replace") -> str:
        try:
            return git.output(
                self.root, *arguments, timeout=_GIT_SECONDS, config=_CONFIG, errors=errors
            )
        except git.GitError as error:
            raise Failure(Code.BAD_REVISION, str(error)) from error

    def find(self, revision: str) -> str | None:
        arguments = ["--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
        found = git.ask(self.root, "rev-parse", *arguments, timeout=_GIT_SECONDS)
        return found.strip() if found else None

    def require(self, revision: str) -> str:
        if found := self.find(revision):
            return found
        raise Failure(Code.BAD_REVISION, f"git knows no commit {revision!r} in {self.root}.")

    def messages(self, *revisions: str) -> str:
        log = self.output("log", "--no-color", "--format=commit %h%n%w(0,4,4)%B", *revisions, "--")
        return _listed(log.splitlines(keepends=True), _MESSAGE_CHARS)

    def change(self, title: str, old: str | None, new: str | None) -> Change:
        """From a commit, or from nothing, to another commit, or to the files on disk."""
        change = Change(title, [], [])
        self._add_to(change, old, new)
        if not (change.patches or change.unseen):
            raise Failure(Code.NO_CHANGES, "There are no changes to review.")
        return change

    def _add_to(self, change: Change, old: str | None, new: str | None) -> None:
        start = old or self.output("hash-object", "-t", "tree", "--stdin").strip()
        revisions, excluded, submodules = [start, *filter(None, [new])], [], []
        for (old_mode, new_mode, old_id, new_id, _), paths in self._entries(revisions):
            if any(map(is_secret_file, paths)):
                excluded += paths
                change.unseen.append(f"{self._shown(paths[-1])}, a secret file")
            elif new_mode == _SUBMODULE_MODE:
                before = old_id if old_mode == _SUBMODULE_MODE else None
                submodules.append((paths[-1], before, new_id if new else None))
        prefixes = [f"--src-prefix=a/{self.prefix}", f"--dst-prefix=b/{self.prefix}"]
        pathspec = [".", *(f":(exclude,literal){path}" for path in excluded)]
        patch = self.output(*_DIFF, *prefixes, *revisions, "--", *pathspec)
        change.patches.extend(filter(None, re.split(r"(?m)^(?=diff --git )", patch)))
        for path, before, after in submodules:
            self._add_submodule(change, path, before, after)
        if new is None:
            self._add_untracked(change)

    def _entries(self, revisions: list[str]) -> Iterator[tuple[list[str], list[str]]]:
        """Each changed file's modes, ids and status, and its path: two paths for a rename."""
        arguments = [*_DIFF, "--raw", "-z", "--no-abbrev", *revisions, "--"]
        fields = iter(self.output(*arguments, errors="surrogateescape").split("\0")[:-1])
        for field in fields:
            details = field.lstrip(":").split()
            yield details, [next(fields) for _ in range(2 if details[4][0] in "RC" else 1)]

    def _add_submodule(self, change: Change, path: str, old: str | None, new: str | None) -> None:
        submodule = _Repository(os.path.join(self.root, path), f"{self._shown(path)}/")
        if git.find_git_dir(submodule.root) and all(map(submodule.find, filter(None, [old, new]))):
            submodule._add_to(change, old, new)
        else:
            change.unseen.append(f"{self._shown(path)}, a submodule whose commits are not fetched")

    def _add_untracked(self, change: Change) -> None:
        arguments = ["ls-files", "-z", "--others", "--exclude-standard"]
        room = _ALL_NEW_FILES_BYTES
        for path in self.output(*arguments, errors="surrogateescape").split("\0")[:-1]:
            full, name = os.path.join(self.root, path), self._shown(path)
            if is_secret_file(path):
                change.unseen.append(f"{name}, a secret file")
            elif os.path.islink(full) or not os.path.isfile(full):
                change.unseen.append(f"{name}, a new link or repository")
            elif room <= 0 or (content := _read(full)) is None:
                change.unseen.append(f"{name}, a new file that is binary, huge or unreadable")
            else:
                room -= len(content)
                change.patches.append(_new_file(name, content))

    def _shown(self, path: str) -> str:
        return self.prefix + path.encode(errors="replace").decode().replace("\n", r"\n")


def _read(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            content = file.read(_NEW_FILE_BYTES + 1)
    except OSError:
        return None
    is_text = b"\0" not in content and len(content) <= _NEW_FILE_BYTES
    return content.decode(errors="replace") if is_text else None


def _new_file(name: str, content: str) -> str:
    lines = content.removesuffix("\n").split("\n") if content else []
    header = f"diff --git a/{name} b/{name}\nnew file\n--- /dev/null\n+++ b/{name}\n"
    return header + f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def _cut(patch: str, limit: int, redact: Callable[[str], str]) -> tuple[str, bool]:
    """The start of a patch in whole lines, which are redacted before any is cut off."""
    end = patch.find("\n", limit) + 1 or len(patch)
    text = redact(patch[:end])
    if end == len(patch) and len(text) <= limit:
        return text, False
    path = _path(patch)
    kept = text[: max(limit - _NOTE_CHARS - len(path), 0)].rpartition("\n")[0]
    count = patch.count("\n") - kept.count("\n") - bool(kept)
    note = f"[cut for length: {count} more lines of {path} are omitted]\n"
    return f"{kept}\n{note}" if kept else note, True


def _path(patch: str) -> str:
    return patch.partition("\n")[0].rpartition(" b/")[2]


def _listed(lines: list[str], limit: int) -> str:
    """As many whole lines as fit, and the number of the others."""
    size = 0
    for count, line in enumerate(lines):
        if (size := size + len(line)) > limit - 30:
            return "".join(lines[:count]) + f"[{len(lines) - count} more omitted]\n"
    return "".join(lines)
