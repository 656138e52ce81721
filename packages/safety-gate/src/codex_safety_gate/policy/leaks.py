"""Real secrets on their way into git or onto a public page.

A secret is real if its value is known, or if it has an issuer's format and is no stand-in. Tests
and fixtures are full of made-up keys, so only known values count there.
"""

from __future__ import annotations

import os
import re
import time

from .._hookline.core import deadline, git
from .._hookline.core.project import is_within
from ..analysis.effects import IGNORED, MODIFIED, STAGED, Commit, FileEffect, Push, Run
from ..analysis.markers import DOWNLOAD, UNKNOWN, is_known
from ..git import ask
from .context import Finding, PolicyContext
from .repositories import Repository, selected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypeVar

    T = TypeVar("T")

# So much is always searched, and the rest until the call has had its seconds.
_PIECE = 1_000_000  # characters of a file
_FILES = 500
_COMMITS = 50
_SECONDS = 4
_OVERLAP = 10_000  # of two pieces, so that no secret is cut in two
_MADE_UP_HERE = r"(?i)(?:^|[/._-])(?:tests?|specs?|fixtures?|mocks?|testdata|__tests__)(?:[/._-]|$)"
_INTERPRETERS = ("python", "node", "ruby", "perl", "php")
_ADVICE = "Read it from the environment or from an ignored file."


def judge_contents(context: PolicyContext, command: str) -> Iterator[Finding]:
    """What the call writes and publishes. Text that is not known is somewhere in the command."""
    trace = context.trace
    written = {**trace.contents, **trace.added}
    # What inline code writes is most likely among its own strings.
    if any(isinstance(e, Run) and e.argv[0] in _INTERPRETERS for e in trace.effects):
        written = {path: text for path, text in written.items() if text != UNKNOWN}
    for effect in trace.effects:
        if isinstance(effect, FileEffect) and effect.action in ("edit", "write", "append"):
            written.setdefault(effect.target.path, command)
    for typed, text in _in_time(context, written.items(), _FILES):
        if len(text) < 8 or DOWNLOAD in text or not (os.path.isabs(typed) and is_known(typed)):
            continue
        path = context.places.real(typed, follow=True)
        if context.places.is_disposable(path) or not (root := context.places.worktree_of(path)):
            continue
        if not (what := _secret_in(context, _pieces(text), path, root)):
            continue
        repository = context.repositories.holding(path)
        if repository and not repository.ignores(path) and not context.is_secret(path):
            yield _finding(context.shown(path), what)
    for text in trace.published:
        if what := _secret_in(context, _pieces(text), "", context.places.project.root):
            yield _finding("text that others will read", what)


def judge_commit(context: PolicyContext, commit: Commit) -> Iterator[Finding]:
    path = context.places.real(commit.path, follow=True)
    repository = context.repositories.holding(path) if os.path.isabs(commit.path) else None
    if repository is None:
        return
    files = repository.unsaved(path)
    taken = [file for file, state in files.items() if state in commit.states]
    taken += _staged_before(context, commit, repository, path)
    for file in _in_time(context, dict.fromkeys(taken), _FILES):
        if files.get(file) == STAGED and context.is_secret(file, by_name=True):
            yield context.finding("secret-commit", file)
        elif what := _secret_in(context, _read(file), file, repository.root):
            yield _finding(context.shown(file), what)
    # A file that has changed since it was staged is committed as it was then.
    if MODIFIED not in commit.states and MODIFIED in files.values():
        yield from _in_diff(context, repository.root, "diff", "--cached")


def _staged_before(
    context: PolicyContext, commit: Commit, repository: Repository, folder: str
) -> Iterator[str]:
    """What `git add` takes by a pattern or by force, which no `Save` stands for."""
    effects = context.trace.effects
    for effect in effects[: effects.index(commit)]:
        if not isinstance(effect, FileEffect) or not effect.action.endswith("stage"):
            continue
        top = context.places.real(effect.target.path, follow=False)
        files = selected(effect.target.selection, top, repository.unsaved(top), deep=False)
        for file, state in files.items():
            if is_within(file, folder) and (state != IGNORED or effect.action == "force-stage"):
                yield file


def judge_push(context: PolicyContext, push: Push) -> Iterator[Finding]:
    repository = context.repositories.holding(push.folder) if os.path.isabs(push.folder) else None
    if repository and push.mode != "delete":
        sent = _revision_sent(repository.root, push)
        unpushed = (ask(repository.root, "rev-list", sent, "--not", "--remotes") or "").split()
        for start in _in_time(context, range(0, len(unpushed), _COMMITS), 1):
            commits = ["-p", "--format=", "--no-walk", *unpushed[start : start + _COMMITS], "--"]
            yield from _in_diff(context, repository.root, "log", *commits, is_history=True)


def _revision_sent(root: str, push: Push) -> str:
    """A branch that is not there yet is one that the call makes from HEAD."""
    if push.source == "*":
        return "--branches"
    name = push.source or push.current
    return (ask(root, "rev-parse", "-q", "--verify", f"{name}^{{commit}}") or "HEAD").strip()


def _in_diff(
    context: PolicyContext, root: str, command: str, *arguments: str, is_history: bool = False
) -> Iterator[Finding]:
    options = ["-U0", "--no-color", "--no-prefix", "--ignore-submodules"]
    diff = ask(root, command, *options, *arguments) or ""
    for part in _in_time(context, diff.split("\n+++ ")[1:], _FILES):
        name, _, body = part.partition("\n")
        added = "\n".join(line[1:] for line in body.split("\n") if line[:1] == "+")
        path = os.path.join(root, name.rstrip("\t"))
        base = "--remotes" if is_history else "HEAD"
        if what := _secret_in(context, _pieces(added), path, root, base):
            yield _finding(context.shown(path), what)


def _in_time(context: PolicyContext, items: Iterable[T], at_least: int) -> Iterator[T]:
    for count, item in enumerate(items):
        deadline.check()
        if count >= at_least and time.monotonic() - context.started > _SECONDS:
            context.has_unsearched = True
            return
        yield item


def _secret_in(
    context: PolicyContext, pieces: Iterable[str], path: str, root: str, base: str = "HEAD"
) -> str:
    """What to call the first real secret in a text, unless git has it in `base` already."""
    from .._hookline.core import known_secrets  # Most writes go to no file that git would commit.
    from .._hookline.core.redaction import issued_keys

    if context.secrets is None:
        context.secrets = known_secrets.learn(context.places.project, context.rollout)
    is_made_up = re.search(_MADE_UP_HERE, path[len(root) :].replace(os.sep, "/"))
    for text in _in_time(context, pieces, 1):
        for source in context.secrets.sources_in(text):
            return f"the value of {source}" if source.isidentifier() else "a known secret"
        keys = () if is_made_up else _in_time(context, issued_keys(text), 5)
        if not all(_is_committed(root, key, base) for key in keys):
            return "a key or token"
    return ""


def _is_committed(root: str, key: str, base: str) -> bool:
    revisions = [base]
    if base == "--remotes":
        revisions = (ask(root, "rev-parse", "--remotes") or "").split()[:3]
    search = ["grep", "-qF", "-f", "-", *revisions, "--"]
    try:
        return bool(revisions) and not git.run(root, *search, input=key.encode()).returncode
    except git.GitError:
        return False


def _pieces(text: str) -> Iterator[str]:
    return (text[start : start + _PIECE + _OVERLAP] for start in range(0, len(text), _PIECE))


def _read(path: str) -> Iterator[str]:
    """In pieces. A binary file has only its first."""
    if os.path.islink(path) or not os.path.isfile(path):
        return
    text = ""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            while "\0" not in text and (piece := file.read(_PIECE)):
                yield (text := text[-_OVERLAP:] + piece)
    except OSError:
        return


def _finding(place: str, what: str) -> Finding:
    finding = Finding("secret-commit", place)
    finding.hint = f"It holds {what}. {_ADVICE}"
    return finding
