"""What ignored folders may hide: files that a command did not name, and whole repositories."""

from __future__ import annotations

import os

from .._hookline.core import deadline
from .._hookline.core.project import is_within
from ..analysis.effects import IGNORED, Overreach
from . import names
from .context import Finding, PolicyContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_FOLDERS = 5000


def judge_overreach(context: PolicyContext, effect: Overreach) -> Iterator[Finding]:
    folder = context.places.real(effect.folder, follow=False)
    root = context.places.worktree_of(folder) or os.path.dirname(folder)
    if names.is_output(folder[len(root) :]):
        return
    for parent, _, files in _walk(effect.folder):
        for path in (os.path.join(parent, name) for name in files):
            is_named = any(is_within(path, named) for named in effect.named)
            if not is_named and not names.is_scratch(os.path.relpath(path, root)):
                shown = context.shown(folder)
                yield Finding("git-clean", f"git would remove all of {shown}/, which is ignored")
                return


def repositories_with_work(
    context: PolicyContext, rule: str, files: dict[str, str], root: str
) -> Iterator[Finding]:
    """Those in the ignored folders among `files` that hold work which exists nowhere else."""
    ignored = {path for path, state in files.items() if state == IGNORED}
    for top in sorted(path for path in ignored if os.path.dirname(path) not in ignored):
        if names.is_output(top[len(root) :]) or os.path.islink(top):
            continue
        for folder, inner, others in _walk(top):
            if ".git" in inner + others and _has_work(context, folder):
                yield Finding(rule, f"{context.shown(folder)}, a repository with unpushed work")


def _has_work(context: PolicyContext, folder: str) -> bool:
    repository = context.repositories.holding(folder)
    if repository is None or repository.root != folder:
        return False
    changes = repository.unsaved(folder).items()
    if any(
        state != IGNORED and not names.is_scratch(path[len(folder) :]) for path, state in changes
    ):
        return True
    # The commits of a linked worktree stay in its main repository.
    has_own_commits = os.path.isdir(os.path.join(folder, ".git"))
    return has_own_commits and repository.may_have_unpushed_commits()


def _walk(top: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`, nearest folders first, and without those of caches or of git itself."""
    pending = [top]
    for folder in pending:
        deadline.check()
        _, inner, files = next(os.walk(folder), ("", [], []))
        yield folder, inner, files
        paths = [os.path.join(folder, n) for n in inner if n != ".git" and not names.is_in_cache(n)]
        pending += [path for path in paths if not os.path.islink(path)]
        del pending[_MAX_FOLDERS:]
