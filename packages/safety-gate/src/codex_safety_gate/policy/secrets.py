"""The policy for secrets: who may see them, and where they may be put."""

from __future__ import annotations

import os

from ..analysis.effects import IGNORED, UNTRACKED, FileEffect, Reveal, Search
from . import names
from .context import Finding, PolicyContext
from .repositories import children, selected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def judge_reveal(context: PolicyContext, effect: Reveal) -> Iterator[Finding]:
    lines = [line for line in effect.lines if all(keeps(line) for keeps in effect.filters)]
    if not effect.is_shown or (effect.lines and not lines):
        return
    if not effect.sink:
        held = ", ".join(line.partition("=")[0] for line in lines[:3])
        yield Finding(effect.rule, f"{effect.subject} ({held})" if held else effect.subject)
    elif effect.is_certain and not _takes_secret(context, effect.sink, outside=True):
        finding = context.finding("secret-commit", effect.sink)
        finding.hint = f"It would get {effect.subject}. Use a variable, or a file that git ignores."
        yield finding


def _takes_secret(context: PolicyContext, typed: str, *, outside: bool) -> bool:
    """Whether a secret may go into a file, which is a secret file from then on."""
    if not os.path.isabs(typed):
        return outside
    path = context.places.real(typed, follow=True)
    if (root := context.places.worktree_of(path)) is None:
        is_safe = outside
    elif repository := context.repositories.holding(path):
        is_safe = repository.ignores(path) and not names.is_output(path[len(root) :])
    else:
        is_safe = context.is_secret(path)
    if is_safe and not context.is_secret(path):
        context.secret_files.add(path)
    return is_safe


def judge_read(context: PolicyContext, effect: FileEffect, path: str) -> Iterator[Finding]:
    if effect.action == "use" or (context.is_new(path) and path not in context.secret_files):
        return
    if isinstance(effect, Search):
        from .searches import judge_search

        findings = judge_search(context, effect, path)
    else:
        findings = _secrets_read(context, effect, path)
    for finding in findings:
        is_moved = effect.sink and finding.rule == "secret-read"
        if not (is_moved and _takes_secret(context, effect.sink, outside=False)):
            yield finding


def _secrets_read(context: PolicyContext, effect: FileEffect, path: str) -> Iterator[Finding]:
    action, selection = effect.action, effect.target.selection
    rule = "secret-commit" if action.endswith("stage") else "secret-read"
    candidates = (
        [path, *[os.path.join(path, name) for name in selection.names]] if selection else [path]
    )
    if selection and os.path.isdir(path):
        candidates = candidates[1:]
        if action == "read" or not context.places.worktree_of(path):
            candidates += [one for one in children(path) if selection.accepts(one, IGNORED)]
    elif effect.target.path != path:
        candidates.append(effect.target.path)
    if action != "read" and os.path.isdir(path):
        candidates += _inside(context, effect, path)
        if not selection and names.holds_home_secrets(path, context.places.home):
            yield context.finding(rule, path)
        if entry := context.rules.below("denied_paths", path, context.places, lenient=False):
            yield context.finding("denied-path", path, entry)
    for one in candidates:
        if context.is_secret(one) and not names.is_excluded(one, effect.excluded):
            yield context.finding(rule, one)


def _inside(context: PolicyContext, effect: FileEffect, folder: str) -> list[str]:
    """The files in a folder that an action on the whole folder is held to."""
    action, selection = effect.action, effect.target.selection
    if action.endswith("stage"):
        states = (UNTRACKED, IGNORED) if action == "force-stage" else (UNTRACKED,)
        repository = context.repositories.holding(folder)
        files = repository.unsaved(folder) if repository else {}
        files = {file: state for file, state in files.items() if state in states}
        return list(selected(selection, folder, files, deep=False))
    # Copying a whole project is everyday work, though it holds a `.env`.
    if selection or (action != "upload" and folder == context.places.worktree_of(folder)):
        return []
    return children(folder)


def judge_write(context: PolicyContext, action: str, path: str, exists: bool) -> Iterator[Finding]:
    in_project = context.places.worktree_of(path)
    is_key_list = os.path.basename(path) == "authorized_keys" and not in_project
    # A file that only got a copy of a secret may be written again.
    if not (context.is_secret(path, by_name=True) or is_key_list):
        return
    if context.places.is_disposable(path) or (exists and action == "append" and in_project):
        return
    if exists or action in ("edit", "repatch") or not in_project:
        yield context.finding("secret-write", path)
    elif action != "patch" and (repository := context.repositories.holding(path)):
        edits_ignore_list = any(one.endswith(".gitignore") for one in context.trace.contents)
        if not edits_ignore_list and not repository.ignores(path):
            yield context.finding("secret-unignored", path)
