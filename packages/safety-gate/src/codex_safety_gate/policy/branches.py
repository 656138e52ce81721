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

_MAX_BASES = 4
_MAX_COMMITS = 300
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
        if mode == "delete" and is_known(push.folder + branch):
            pattern = f"refs/remotes/*/{branch}"
            refs = (ask(push.folder, "for-each-ref", "--format=%(refname)", pattern) or "").split()
            if refs and _loses_commits(context, push.folder, refs):
                yield Finding("git-delete-branch", f"{name} on the remote")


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
    """A branch may go if its commits, or their changes, are on some other branch, tag or remote."""
    names = readable(" ".join(effect.names[:5]))
    if context.places.is_disposable(context.places.real(effect.folder, follow=True)):
        return
    for name in [] if effect.is_overwrite else effect.names:
        if entry := _protecting(context, name):
            yield Finding("delete-protected-branch", name, entry)
    refs = [f"refs/heads/{name}" for name in effect.names]
    loses = None
    if is_known(effect.folder + effect.kept + "".join(effect.names)):
        loses = _loses_commits(context, effect.folder, refs, effect.kept)
    if loses or (loses is None and not effect.is_overwrite):
        yield Finding("git-delete-branch", names)


def _loses_commits(
    context: PolicyContext, folder: str, refs: list[str], kept: str = ""
) -> bool | None:
    """Whether deleting these refs, after those that the call has deleted, loses work."""
    context.deleted_refs += refs
    others = [kept] if kept and not kept.startswith("-") else []
    for kind, prefix in (("--branches", "refs/heads/"), ("--remotes", "refs/remotes/")):
        gone = [ref.removeprefix(prefix) for ref in context.deleted_refs if ref.startswith(prefix)]
        others += [*(f"--exclude={name}" for name in gone), kind]
    unique = ask(folder, "rev-list", *refs, "--not", *others, "--tags", "--")
    if not unique:
        return None if unique is None else False
    tips = (ask(folder, "rev-parse", *refs) or "").split()
    bases = _bases(context, folder)
    return not all(
        any(_has_landed(folder, tip, base) for base in bases)
        for tip in set(tips) & set(unique.split())
    )


def _bases(context: PolicyContext, folder: str) -> list[str]:
    """The commits of the branches that work is merged into."""
    names = [entry.value for entry in context.rules.entries["protected_branches"]]
    patterns = [
        f"refs/{place}/{name}"
        for name in (*names, "HEAD", "develop", "dev", "trunk")
        for place in ("remotes/*", "heads")
    ]
    listed = ask(folder, "for-each-ref", "--format=%(refname) %(objectname)", *patterns) or ""
    pairs = [line.split() for line in listed.splitlines()]
    commits = [commit for ref, commit in pairs if ref not in context.deleted_refs]
    current = (ask(folder, "symbolic-ref", "-q", "HEAD") or "").strip()
    head = ["HEAD"] if current and current not in context.deleted_refs else []
    return [*dict.fromkeys(commits)][:_MAX_BASES] + head


def _has_landed(folder: str, tip: str, base: str) -> bool:
    """Whether a branch's changes are on `base` as other commits, after a squash or a rebase."""
    fork = (ask(folder, "merge-base", base, tip) or "").strip()
    changed = fork and ask(folder, "diff-tree", "-r", "-z", "--name-only", fork, tip)
    if not changed:
        return False
    paths = [f":(top,literal){name}" for name in changed.split("\0") if name]
    if ask(folder, "diff-tree", "-r", "--name-only", tip, base, "--", *paths) == "":
        return True

    def patch_ids(*command: str) -> set[str]:
        patches = ask(folder, *command, "-p", "-U0", "--no-renames", "--full-index", "--", *paths)
        ids = patches and ask(folder, "patch-id", "--stable", input=patches)
        return {line.split()[0] for line in (ids or "").splitlines()}

    log = ["log", "--no-merges", "--no-color", "--format=commit %H"]
    landed = patch_ids(*log, f"-{_MAX_COMMITS}", f"{fork}..{base}")
    wanted = patch_ids("diff-tree", "-r", fork, tip), patch_ids(*log, f"{fork}..{tip}")
    return any(ids and ids <= landed for ids in wanted)
