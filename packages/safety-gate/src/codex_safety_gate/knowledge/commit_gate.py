"""The `#!axme` gate: no commit or push lands on a branch whose pull request is merged."""

from __future__ import annotations

import os
import re
from itertools import pairwise

from .._hookline.core import shell
from .._hookline.core.project import find_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.events import PreToolUse
    from .._hookline.core.project import Project

FLAG = "--commit-gate"
FORMAT = "#!axme pr=<number|none> repo=<owner/name>"

_WRAPPERS = ("command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout")
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_PUSH_OPTIONS_WITH_VALUE = ("-o", "--push-option", "--receive-pack", "--exec")
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_NO_NEW_COMMITS = {"--delete", "-d", "--tags", "--dry-run"}


def objection(event: PreToolUse) -> str | None:
    """Why the call must not run, with a way that is allowed; None if it may."""
    command = event.command or ""
    if "commit" not in command and "push" not in command:
        return None
    try:
        landings = _landings(shell.calls(command, event.cwd), event.project)
        comments = shell.comments(command)
    except shell.ShellError:
        return None  # The shell will refuse it too, or the guard has had its say.
    if not landings:
        return None
    marker = _marker(comments)
    if marker is None:
        return (
            f"In this project a command with git commit or git push ends with the shell comment "
            f"{FORMAT}, outside any quotes and only once. Name the branch's pull request, or none."
        )
    if any(re.search(r"!axme.*(&&|\|\||; *\w)", text) for text in comments):
        return "The shell drops all that follows the #!axme marker. Put one marker at the very end."
    from . import pull_requests

    branches = list(dict.fromkeys(filter(None, landings)))
    return pull_requests.objection(event.project, *marker, branches)


def _marker(comments: list[str]) -> tuple[str, str] | None:
    """The pull request and repository of the last marker, if both are well formed."""
    markers = [text for text in comments if re.search(r"(^|#)!axme\b", text)]
    words = markers[-1].rpartition("!axme")[2].split() if markers else []
    values = {key: value.strip("\"')],;.") for key, _, value in (w.partition("=") for w in words)}
    number, repo = values.get("pr", "").removeprefix("#"), values.get("repo", "")
    well_formed = re.fullmatch(r"(none|[0-9]{1,9}) \w[\w.-]*/[\w.-]+", f"{number} {repo}", re.ASCII)
    return (number, repo) if well_formed else None


def _landings(calls: list[shell.Call], project: Project) -> list[str]:
    """For each commit or push in this project, the branch that gets commits, or "" if none does."""
    landings: list[str] = []
    branch_in: dict[str, str] = {}
    for call in calls:
        folder, words = _git_call(call)
        place = find_project(folder) if folder else project
        if not words or place.common_dir != project.common_dir or "--help" in words:
            continue
        if place.root not in branch_in:
            branch_in[place.root] = place.branch or ""
        branch = branch_in[place.root]
        match words:
            case ["commit", *options]:
                landings.append("" if "--dry-run" in options else branch)
            case ["push", *options]:
                landings += _pushed(options, branch)
            case ["switch", *options]:
                branch_in[place.root] = _switched_to(options) or branch
            case ["checkout", *options] if not _restores_files(options, call):
                branch_in[place.root] = _switched_to(options) or branch
    return landings


def _git_call(call: shell.Call) -> tuple[str | None, list[str]]:
    """The folder in which git runs, and its words from the subcommand on."""
    names = [word.rpartition("/")[2] for word in call.argv]
    if "git" not in names or call.program not in ("git", *_WRAPPERS):
        return None, []
    folder, words = call.cwd, call.argv[names.index("git") + 1 :]
    while words and words[0].startswith("-"):
        if words[0] == "-C" and words[1:]:
            folder = call.resolve(words[1])
        words = words[2:] if words[0] in _GIT_OPTIONS_WITH_VALUE else words[1:]
    return folder, words


def _pushed(options: list[str], branch: str) -> list[str]:
    refspecs = _operands(options)[1:]
    if _NO_NEW_COMMITS.intersection(options):
        return [""]
    targets = ["" if spec[:1] == ":" else spec.rpartition(":")[2].lstrip("+") for spec in refspecs]
    names = [target.removeprefix("refs/heads/") for target in targets or ["HEAD"]]
    return [branch if name in ("HEAD", "@") or "$" in name else name for name in names]


def _switched_to(options: list[str]) -> str | None:
    created = [name for option, name in pairwise(options) if option in _NEW_BRANCH]
    return next(iter(created or _operands(options)), None)


def _restores_files(options: list[str], call: shell.Call) -> bool:
    """`git checkout` takes paths as well as a branch."""
    if any(option in _NEW_BRANCH for option in options):
        return False
    names = _operands(options)
    return "--" in options or len(names) != 1 or os.path.exists(call.resolve(names[0]) or "")


def _operands(options: list[str]) -> list[str]:
    return [
        word
        for before, word in pairwise(["", *options])
        if not word.startswith("-") and before not in _PUSH_OPTIONS_WITH_VALUE
    ]
