"""Real secrets on their way into git or onto a public page.

A secret is real if its value is known, or if it has an issuer's format and is no stand-in. Tests
and fixtures are full of made-up keys, so only known values count there.
"""

from __future__ import annotations

import os
import re

from .._hookline.core import deadline, git
from .._hookline.core.project import is_within
from ..analysis.effects import IGNORED, MODIFIED, STAGED, Commit, FileEffect, Push, Run
from ..analysis.markers import DOWNLOAD, UNKNOWN, is_known
from ..git import ask
from .context import Finding, PolicyContext
from .repositories import Repository, selected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_BYTES = 1_000_000
_MAX_FILES = 500
_MAX_COMMITS = 50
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
    for typed, text in list(written.items())[:_MAX_FILES]:
        deadline.check()
        if len(text) < 8 or DOWNLOAD in text or not (os.path.isabs(typed) and is_known(typed)):
            continue
        path = context.places.real(typed, follow=True)
        if context.places.is_disposable(path) or not (root := context.places.worktree_of(path)):
            continue
        if not (what := _secret_in(context, text, path, root)):
            continue
        repository = context.repositories.holding(path)
        if repository and not repository.ignores(path) and not context.is_secret(path):
            yield _finding(context.shown(path), what)
    for text in trace.published:
        if what := _secret_in(context, text, "", context.places.project.root):
            yield _finding("text that others will read", what)


def judge_commit(context: PolicyContext, commit: Commit) -> Iterator[Finding]:
    path = context.places.real(commit.path, follow=True)
    repository = context.repositories.holding(path) if os.path.isabs(commit.path) else None
    if repository is None:
        return
    files = repository.unsaved(path)
    taken = [file for file, state in files.items() if state in commit.states]
    taken += _staged_before(context, commit, repository, path)
    for file in list(dict.fromkeys(taken))[:_MAX_FILES]:
        deadline.check()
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
        unpushed = ["-p", f"-{_MAX_COMMITS}", "--format=", sent, "--not", "--remotes"]
        yield from _in_diff(context, repository.root, "log", *unpushed, is_history=True)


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
    for part in diff[: 5 * _MAX_BYTES].split("\n+++ ")[1 : _MAX_FILES + 1]:
        deadline.check()
        name, _, body = part.partition("\n")
        added = "\n".join(line[1:] for line in body.split("\n") if line[:1] == "+")
        path = os.path.join(root, name.rstrip("\t"))
        if what := _secret_in(context, added, path, root, "--remotes" if is_history else "HEAD"):
            yield _finding(context.shown(path), what)


def _secret_in(context: PolicyContext, text: str, path: str, root: str, base: str = "HEAD") -> str:
    """What to call the first real secret in a text, unless git has it in `base` already."""
    from .._hookline.core import known_secrets  # Most writes go to no file that git would commit.
    from .._hookline.core.redaction import issued_keys

    text = text[:_MAX_BYTES]
    if context.secrets is None:
        context.secrets = known_secrets.learn(context.places.project, context.rollout)
    for source in context.secrets.sources_in(text):
        return f"the value of {source}" if source.isidentifier() else "a known secret"
    if re.search(_MADE_UP_HERE, path[len(root) :].replace(os.sep, "/")):
        return ""
    is_new = (key for key in issued_keys(text)[:5] if not _is_committed(root, key, base))
    return "a key or token" if any(is_new) else ""


def _is_committed(root: str, key: str, base: str) -> bool:
    revisions = [base]
    if base == "--remotes":
        revisions = (ask(root, "rev-parse", "--remotes") or "").split()[:3]
    search = ["grep", "-qF", "-f", "-", *revisions, "--"]
    try:
        return bool(revisions) and not git.run(root, *search, input=key.encode()).returncode
    except git.GitError:
        return False


def _read(path: str) -> str:
    if os.path.islink(path) or not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(_MAX_BYTES)
    except OSError:
        return ""


def _finding(place: str, what: str) -> Finding:
    finding = Finding("secret-commit", place)
    finding.hint = f"It holds {what}. {_ADVICE}"
    return finding
