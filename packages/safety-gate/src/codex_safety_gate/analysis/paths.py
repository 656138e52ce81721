"""From a word to the paths that it names."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from .effects import Selection, Target
from .markers import CHECKED, LISTING, UNKNOWN, is_known, starts_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .state import Shell

MAX_MATCHES = 200
_MAX_PATH = 4096
_CONTAINER_DATA = ("/var/lib/postgresql", "/var/lib/mysql", "/data/db", "/bitnami")


def has_glob(word: str) -> bool:
    return "*" in word or "?" in word or "[" in word or "!(" in word


def matches(name: str, pattern: str) -> bool:
    """Match a glob in which `*` crosses slashes."""
    return bool(matcher(pattern)(name))


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], object]:
    if not has_glob(pattern):
        return pattern.__eq__
    # Most patterns have a star at one end, and need no regular expression compiled.
    if pattern[0] == "*" and not has_glob(suffix := pattern[1:]):
        return lambda name: name.endswith(suffix)
    if pattern[-1] == "*" and not has_glob(prefix := pattern[:-1]):
        return lambda name: name.startswith(prefix)
    from fnmatch import translate

    return re.compile(translate(pattern.replace("[^", "[!"))).match


def relpath(path: str, folder: str) -> str:
    """`os.path.relpath` at a tenth of the cost, for a path at or below the folder."""
    return path[len(folder) :].lstrip(os.sep) or "."


def expand_tilde(shell: Shell, word: str) -> str:
    if not word.startswith("~"):
        return word
    user, slash, rest = word.replace(os.sep, "/").partition("/")
    folder = {"~": shell.home, "~+": shell.cwd}.get(user) or os.path.expanduser(user)
    if folder == user and user[1:].isidentifier() and slash:
        folder = os.path.join(os.path.dirname(shell.home), user[1:])  # A user that we cannot see.
    return folder + slash + rest


def resolve(shell: Shell, word: str, expand: bool = True, removing: bool = False) -> list[Target]:
    """The paths that a word names. An unknown start leaves a path that is not absolute."""
    word = word.replace("\0", "")
    if word in ("", "-") or len(word) > _MAX_PATH:
        return []
    if LISTING in word:
        return _listed(shell, word)
    # A quoted tilde is no home folder to the shell, but its author meant one.
    if word[0] == "~" and not os.path.lexists(os.path.join(shell.cwd, word)):
        widened, word = shell.trace.widened.get(word, ""), expand_tilde(shell, word)
    else:
        widened = shell.trace.widened.get(word, "")
    folders = [shell.cwd]
    if removing and shell.cwd_if_cd_failed:
        folders.append(shell.cwd_if_cd_failed)
    targets = []
    for folder in folders:
        path = _on_host(shell, _absolute(folder, word))
        found = _glob(path) if expand and has_glob(path) else [Target(path)]
        targets += found
        if widened and found[0].path != path:
            targets.append(Target(path))
    for target in targets:
        target.widened = widened
    return targets


def narrowed(shell: Shell, listing: str, keeps: Callable[[str], bool]) -> str:
    """The listing of those paths in another that may pass a test."""

    def narrow(selection: Selection) -> Selection:
        return Selection(
            lambda path, state: selection.accepts(path, state) and keeps(path), selection.names
        )

    targets = [
        Target(one.path, one.selection and narrow(one.selection), one.widened)
        for one in resolve(shell, listing)
        if one.selection or not is_known(one.path) or keeps(one.path)
    ]
    return shell.trace.listing(targets)


def _absolute(folder: str, word: str) -> str:
    joined = word if starts_unknown(word) else os.path.join(folder, word)
    if starts_unknown(joined):
        return CHECKED + joined if joined != word else joined
    if os.name == "nt":
        from .windows_paths import absolute

        path = absolute(folder, word)
    elif (path := os.path.normpath(joined)).startswith("//"):
        path = path[1:]
    # `link/` names what the link points to.
    return os.path.realpath(path) if word[-1] in ("/", os.sep) and os.path.islink(path) else path


def _on_host(shell: Shell, path: str) -> str:
    """In a container only mounted folders and a database's files are worth keeping."""
    if shell.mounts is None or path.startswith(_CONTAINER_DATA):
        return path
    for inside in sorted(shell.mounts, key=len, reverse=True):
        if path == inside or path.startswith(inside + "/"):
            return shell.mounts[inside] + path[len(inside) :]
    return CHECKED + path


def _listed(shell: Shell, word: str) -> list[Target]:
    before, _, rest = word.partition(LISTING)
    index, _, after = rest.partition(LISTING)
    listings = shell.trace.listings
    if not index.isdecimal() or int(index[:9]) >= len(listings) or LISTING in after:
        return [Target(UNKNOWN)]
    if before not in ("", "./"):
        return resolve(shell, before + UNKNOWN + after)
    if after in ("", "/"):
        return listings[int(index)]
    return [
        Target(os.path.join(target.path, UNKNOWN) + after if target.selection else path)
        for target in listings[int(index)]
        for path in [os.path.normpath(target.path + after)]
    ]


def _glob(pattern: str) -> list[Target]:
    """A pattern that matches nothing stays as it is, and is judged by where it points."""
    if not is_known(pattern) or os.path.lexists(pattern):
        return [Target(pattern)]
    folder = pattern
    while has_glob(folder) and not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    rest = pattern[len(folder) :].lstrip(os.sep)
    if "**" not in rest and "!(" not in rest:
        from glob import iglob

        names = iglob(rest.replace("[^", "[!"), root_dir=folder)
        found = [name for name, _ in zip(names, range(MAX_MATCHES + 1), strict=False)]
        if len(found) <= MAX_MATCHES:
            return [Target(os.path.join(folder, name)) for name in sorted(found) or [rest]]
    return [Target(folder, _glob_selection(folder, rest))]


def _glob_selection(folder: str, pattern: str) -> Selection:
    def accepts(path: str, state: str) -> bool:
        name = relpath(path, folder)
        if name[0] == "." and pattern[0] != ".":
            return False
        if pattern.startswith("!("):
            kept = pattern[2:].partition(")")[0].split("|")
            return os.sep not in name and not any(matches(name, one) for one in kept)
        if "**" not in pattern and name.count(os.sep) != pattern.count(os.sep):
            return False
        return matches(name, pattern) or matches(name, pattern.replace("**/", ""))

    return Selection(accepts, [os.path.basename(pattern)])
