"""The policy for pushing and for deleting branches."""

from __future__ import annotations

from ..analysis.effects import DeleteBranches, Push
from ..analysis.markers import is_known, readable
from ..analysis.paths import matches
from ..git import ask
from .context import Finding, PolicyContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..rules.layers import Entry

_ON_A_PROTECTED_BRANCH = {
    "plain": "push-protected",
    "lease": "force-push-protected",
    "force": "force-push-protected",
    "delete": "delete-protected-branch",
}


def _protecting(context: PolicyContext, branch: str) -> Entry | None:
    entries = context.rules.entries["protected_branches"]
    return next((e for e in entries if matches(branch, e.value) or matches(e.value, branch)), None)


def judge_push(context: PolicyContext, push: Push) -> Iterator[Finding]:
    for branch, mode in _destinations(push):
        name = "every branch" if branch == "*" else readable(branch)
        if entry := _protecting(context, branch):
            yield Finding(_ON_A_PROTECTED_BRANCH[mode], name, entry)
        if mode == "force":
            yield Finding("force-push", name)


def _destinations(push: Push) -> list[tuple[str, str]]:
    """Where a push goes and how. For a bare `git push`, git's settings say."""
    if push.branch is not None:
        return [(push.branch, push.mode)]
    pattern = r"^(push\.default|remote\..*\.(push|mirror)|branch\..*\.merge)$"
    answer = ask(push.folder, "config", "--get-regexp", pattern) or ""
    lines = [line.partition(" ")[::2] for line in answer.splitlines()]
    settings = dict(lines)
    if any(key.endswith(".mirror") and value != "false" for key, value in lines):
        return [("*", "force")]
    if refspecs := [value for key, value in lines if key.endswith(".push")]:
        return [_destination(push, refspec) for refspec in refspecs]
    if settings.get("push.default") == "matching":
        return [("*", push.mode)]
    if settings.get("push.default") in ("upstream", "tracking"):
        return [_destination(push, settings.get(f"branch.{push.current}.merge", "HEAD"))]
    return [(push.current, push.mode)]


def _destination(push: Push, refspec: str) -> tuple[str, str]:
    branch = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
    mode = "force" if refspec.startswith("+") else push.mode
    return push.current if branch == "HEAD" else branch, mode


def judge_branch_deletion(context: PolicyContext, effect: DeleteBranches) -> Iterator[Finding]:
    """A branch may go if every commit of it is on some other branch, tag or remote."""
    names = readable(" ".join(effect.names[:5]))
    if context.places.is_disposable(context.places.real(effect.folder, follow=True)):
        return
    for name in [] if effect.is_overwrite else effect.names:
        if entry := _protecting(context, name):
            yield Finding("delete-protected-branch", name, entry)
    refs = [f"refs/heads/{name}" for name in effect.names]
    others = [*[f"--exclude={name}" for name in effect.names], "--branches", "--remotes", "--tags"]
    if effect.kept and not effect.kept.startswith("-"):
        others.append(effect.kept)
    unique = None
    if is_known(effect.folder + effect.kept + "".join(effect.names)):
        unique = ask(effect.folder, "rev-list", "-1", *refs, "--not", *others, "--")
    if unique or (unique is None and not effect.is_overwrite):
        yield Finding("git-delete-branch", names)
