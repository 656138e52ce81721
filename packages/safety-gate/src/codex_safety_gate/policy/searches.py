"""Whether a search would print a line of a secret file or a denied path. It is tried on them."""

from __future__ import annotations

import os

from .._hookline.core import deadline
from .._hookline.core.secret_names import HOME_SECRETS
from .._hookline.core.text import word_set
from ..analysis.effects import IGNORED, Search
from ..analysis.markers import is_known
from . import names
from .context import Finding, PolicyContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Secret files lie near the top, so the walk is breadth first. Most are hidden or ignored, and a
# search that skips those needs only a short one.
_MAX_ENTRIES = 30_000
_MAX_VISIBLE_ENTRIES = 1_500
_SOURCE_SUFFIXES = tuple(
    f".{suffix}"
    for suffix in word_set("py ts tsx js jsx md go rs java c h rb php css html png svg")
)
_MAX_BYTES = 2_000_000


def judge_search(context: PolicyContext, search: Search, path: str) -> Iterator[Finding]:
    if not os.path.isdir(path):
        is_secret = context.is_secret(path) or context.is_secret(search.target.path)
        if is_secret and not names.is_excluded(path, search.excluded):
            is_elsewhere = search.is_remote or not is_known(path)
            if is_elsewhere or _prints(search, path, is_aimed=True):
                yield context.finding("secret-read", path)
        return
    is_aimed = names.holds_home_secrets(path, context.places.home) or context.is_secret(path)
    is_aimed &= os.path.basename(path) not in (".codex", ".config")
    checks_all = is_aimed or bool(context.rules.entries["denied_paths"])
    for file in _files(context, search, path):
        if not (checks_all or _may_be_secret(context, file)):
            continue
        entry = context.rules.covering("denied_paths", file, context.places)
        if not (entry or context.is_secret(file)) or not _reaches(search, path, file):
            continue
        if not _prints(search, file, is_aimed=is_aimed or bool(search.included and not entry)):
            continue
        repository = context.repositories.holding(file) if search.skips_ignored else None
        if repository and repository.ignores(file) and not repository.ignores(path):
            continue
        finding = context.finding("denied-path" if entry else "secret-read", file, entry)
        name = entry.value.strip("/").rpartition("/")[2] if entry else os.path.basename(file)
        is_folder = bool(entry) and not names.is_excluded(os.path.basename(file), [name])
        finding.hint = f"To search the rest, add {search.exclusion(name, is_folder)}"
        yield finding


def _may_be_secret(context: PolicyContext, file: str) -> bool:
    """A quick no for nearly every file."""
    return not file.endswith(_SOURCE_SUFFIXES) or file in context.secret_files


def _files(context: PolicyContext, search: Search, top: str) -> Iterator[str]:
    home = context.places.home
    if names.holds_home_secrets(top, home) and not search.skips_hidden:
        logins = [os.path.join(home, *one.split("/")) for one in sorted(HOME_SECRETS)]
        queue = [top, *[one for one in logins if one.startswith(top + os.sep)]]
        yield from filter(os.path.isfile, queue)
    else:
        queue = [top]
    is_short = search.skips_hidden and not context.rules.entries["denied_paths"]
    budget = _MAX_VISIBLE_ENTRIES if is_short else _MAX_ENTRIES
    for folder in queue:
        deadline.check()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if (budget := budget - 1) < 0:
                        return
                    if not entry.is_dir(follow_symlinks=False):
                        yield entry.path
                    elif _is_entered(search, entry.name):
                        queue.append(entry.path)
        except OSError:
            continue


def _is_entered(search: Search, name: str) -> bool:
    if name == ".git" or name in names.CACHE_FOLDERS or (search.skips_hidden and name[0] == "."):
        return False
    return not names.is_excluded(name, search.excluded)


def _reaches(search: Search, top: str, file: str) -> bool:
    selection, name = search.target.selection, os.path.basename(file)
    if (selection and not selection.accepts(file, IGNORED)) or not os.path.isfile(file):
        return False
    if any(names.is_excluded(part, search.excluded) for part in file[len(top) :].split(os.sep)):
        return False
    if search.included:
        return names.is_excluded(name, search.included)
    return not (search.skips_hidden and name[0] == ".")


def _prints(search: Search, path: str, *, is_aimed: bool) -> bool:
    """Where it cannot be tried, a search that is aimed at secrets is taken to find them."""
    try:
        if search.finds is None or not os.path.isfile(path):
            return is_aimed
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MAX_BYTES)
    except OSError:
        return is_aimed
    lines = text.splitlines()
    if all(line[:1] in ("", "#") for line in lines) and is_aimed:
        return True  # It has yet to be filled.
    if "\0" in text and not is_aimed:
        return False  # Of a binary file only the name is printed.
    shown = (f"{search.label(path)}{line}" for line in lines if search.finds(line))
    return len(text) == _MAX_BYTES or any(
        all(keeps(line) for keeps in search.filters) for line in shown
    )
