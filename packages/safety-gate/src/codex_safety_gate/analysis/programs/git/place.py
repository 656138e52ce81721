"""Where a git command runs, and what its pathspecs name."""

from __future__ import annotations

import os

from ...._hookline.core import deadline
from ...._hookline.core.project import find_project
from ...effects import Selection, Target
from ...markers import UNKNOWN, is_known
from ...paths import has_glob, matcher, resolve
from ...state import Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def top(shell: Shell) -> str:
    """The root of the worktree. A folder that is not there yet is taken to be a new one."""
    return find_project(shell.cwd).root if os.path.isdir(shell.cwd) else shell.cwd


def current_branch(shell: Shell) -> str:
    if branch := shell.trace.branches.get(top(shell)):
        return branch
    return (find_project(shell.cwd).branch if os.path.isdir(shell.cwd) else None) or UNKNOWN


def pathspecs(shell: Shell, words: list[str]) -> list[Target]:
    """Unlike the shell's, git's `*` crosses folders."""
    excluded = [_without_magic(word) for word in words if _is_exclusion(word)]
    included = [word for word in words if not _is_exclusion(word)] or ["."]
    targets = []
    for word in included:
        deadline.check()
        base = top(shell) if word.startswith((":/", ":(top")) else shell.cwd
        word = _without_magic(word) or "."
        if is_known(word) and (excluded or has_glob(word)):
            targets.append(Target(base, _selection(base, word, excluded)))
        else:
            targets += resolve(shell, word if base == shell.cwd else os.path.join(base, word))
    return targets


def _is_exclusion(word: str) -> bool:
    return word.startswith((":!", ":^", ":(exclude"))


def _without_magic(word: str) -> str:
    if word.startswith(":("):
        return word.partition(")")[2]
    return word[2:] if word[:2] in (":/", ":!", ":^") else word


def _selection(base: str, included: str, excluded: list[str]) -> Selection:
    def covering(word: str) -> Callable[[str], object]:
        pattern = os.path.normpath(os.path.join(base, word))
        itself, below = matcher(pattern), matcher(os.path.join(pattern, "*"))
        return lambda path: itself(path) or below(path)

    is_included, exclusions = covering(included), [covering(word) for word in excluded]

    def accepts(path: str, state: str) -> bool:
        if not is_included(path) or any(is_excluded(path) for is_excluded in exclusions):
            return False
        return not os.path.isdir(path)

    return Selection(accepts, [os.path.basename(included)])
