"""The `#!axme` gate: no commit or push lands on a branch whose pull request is merged."""

from __future__ import annotations

import json
import os
import re
import time
from itertools import pairwise

from .._hookline.core import processes, shell
from .._hookline.core.processes import ProgramError
from .._hookline.core.project import find_project, normalise_remote
from .._hookline.core.shell.argv import GIT_VALUED, Options, program_name, unwrap
from ..git import ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._hookline.core.events import PreToolUse
    from .._hookline.core.project import Project

FLAG = "--commit-gate"
FORMAT = "#!axme pr=<number|none> repo=<owner/name>"

_PUSH_VALUED = "-o --push-option --receive-pack --exec"
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_NO_NEW_COMMITS = {"--delete", "-d", "--tags", "--dry-run"}
# For all questions of one call, which has 10 s.
SECONDS = 6.0

# These take commits for ever, and forks have merged pull requests from branches of their names.
_LONG_LIVED = ("main", "master", "trunk", "develop")


def denial_reason(event: PreToolUse) -> str | None:
    """Why the call must not run, with a way that is allowed; None if it may."""
    command = event.command or ""
    if "commit" not in command and "push" not in command:
        return None
    try:
        branches = _target_branches(shell.calls(command, event.cwd), event.project)
        comments = shell.comments(command)
    except shell.ShellError:
        return None  # The shell will refuse it too, or the guard has had its say.
    if not branches:
        return None
    if not processes.which("gh"):
        event.warn("the commit gate checks nothing, because GitHub's `gh` is not installed.")
        return None
    marker = _marker(comments)
    if marker is None:
        return (
            f"In this project a command with git commit or git push ends with the shell comment "
            f"{FORMAT}, outside any quotes and only once. Name the branch's pull request, or none."
        )
    if any(re.search(r"!axme.*(&&|\|\||; *\w)", text) for text in comments):
        return "The shell drops all that follows the #!axme marker. Put one marker at the very end."

    branches = list(dict.fromkeys(filter(None, branches)))
    return _merged_reason(event.project, *marker, branches)


def _marker(comments: list[str]) -> tuple[str, str] | None:
    """The pull request and repository of the last marker, if both are well formed."""
    markers = [text for text in comments if re.search(r"(^|#)!axme\b", text)]
    words = markers[-1].rpartition("!axme")[2].split() if markers else []
    values = {key: value.strip("\"')],;.") for key, _, value in (w.partition("=") for w in words)}
    number, repo = values.get("pr", "").removeprefix("#"), values.get("repo", "")
    well_formed = re.fullmatch(r"(none|[0-9]{1,9}) \w[\w.-]*/[\w.-]+", f"{number} {repo}", re.ASCII)
    return (number, repo) if well_formed else None


def _target_branches(calls: list[shell.Call], project: Project) -> list[str]:
    """For each commit or push in this project, the branch that gets commits, or "" if none does."""
    branches: list[str] = []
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
                branches.append("" if "--dry-run" in options else branch)
            case ["push", *options]:
                branches += _pushed(options, branch)
            case ["switch", *options]:
                branch_in[place.root] = _switched_to(options) or branch
            case ["checkout", *options] if not _restores_files(options, call):
                branch_in[place.root] = _switched_to(options) or branch
    return branches


def _git_call(call: shell.Call) -> tuple[str | None, list[str]]:
    """The folder in which git runs, and its words from the subcommand on."""
    wrappers, argv = unwrap(call.argv)
    if not argv or program_name(argv[0]) != "git":
        return None, []
    options = Options(argv[1:], GIT_VALUED, stop=True)
    moves = [*filter(None, (wrapper.folder for wrapper in wrappers)), *options.values("-C")]
    return call.resolve(os.path.join(*moves)) if moves else call.cwd, options.operands


def _pushed(options: list[str], branch: str) -> list[str]:
    refspecs = Options(options, _PUSH_VALUED).operands[1:]
    if _NO_NEW_COMMITS.intersection(options):
        return [""]
    targets = ["" if spec[:1] == ":" else spec.rpartition(":")[2].lstrip("+") for spec in refspecs]
    names = [target.removeprefix("refs/heads/") for target in targets or ["HEAD"]]
    return [branch if name in ("HEAD", "@") or "$" in name else name for name in names]


def _switched_to(options: list[str]) -> str | None:
    created = [name for option, name in pairwise(options) if option in _NEW_BRANCH]
    return next(iter(created or Options(options, _PUSH_VALUED).operands), None)


def _restores_files(options: list[str], call: shell.Call) -> bool:
    """`git checkout` takes paths as well as a branch."""
    if any(option in _NEW_BRANCH for option in options):
        return False
    names = Options(options, _PUSH_VALUED).operands
    return "--" in options or len(names) != 1 or os.path.exists(call.resolve(names[0]) or "")


def _merged_reason(project: Project, number: str, repo: str, branches: list[str]) -> str | None:
    github = _GitHub(project)
    try:
        for branch in branches:
            if merged := github.merged_request(repo, number, branch):
                return (
                    f"Pull request {merged} is merged, so new commits on {branch} would "
                    "go nowhere. Start a new branch with `git switch -c NAME`, and use pr=none."
                )
    except ProgramError as error:
        # A branch that was never pushed can have no pull request.
        if number == "none" and not any(_was_pushed(project, branch) for branch in branches):
            return None
        return (
            f"The state of the pull request is unknown: {error} Check the marker's values and "
            "`gh auth status`, or start a new branch with `git switch -c NAME` and use pr=none."
        )
    return None


class _GitHub:
    def __init__(self, project: Project) -> None:
        self._folder = project.root
        self._deadline = time.monotonic() + SECONDS

    def merged_request(self, repo: str, number: str, branch: str) -> str | None:
        """The marker is not taken on trust: neither `none`, its number nor its repository."""
        remotes = self._remotes()
        if number != "none":
            named = self._ask(dict, repo, "view", number, "--json", "state,headRefName")
            if named.get("state") == "MERGED":
                return f"#{number} of {repo}"
            is_open = named.get("state") == "OPEN" and named.get("headRefName", branch) == branch
            if is_open and (not remotes or repo.lower() in remotes):
                return None
        if branch in _LONG_LIVED or branch.startswith("-"):
            return None
        merged = None
        # A fork's pull requests are in its parent, which need not be a remote.
        for place in dict.fromkeys([*remotes, repo.lower()]):
            if merged and place not in remotes:
                break
            options = ["--head", branch, "--state", "all", "--json", "number,state"]
            found = self._ask(list, place, "list", *options)
            numbers = {request["state"]: request["number"] for request in reversed(found)}
            if "OPEN" in numbers:
                return None
            if "MERGED" in numbers:
                merged = f"#{numbers['MERGED']} of {place}"
        return merged

    def _remotes(self) -> list[str]:
        """The project's repositories on GitHub, as `owner/name`."""
        lines = ask(self._folder, "config", "--get-regexp", r"^remote\..*\.url$") or ""
        ids = [normalise_remote(line.partition(" ")[2]).split("/") for line in lines.splitlines()]
        own_host = os.environ.get("GH_HOST")
        on_github = [id for id in ids if len(id) == 3 and ("github" in id[0] or id[0] == own_host)]
        return [f"{owner}/{name}" for _, owner, name in on_github]

    def _ask(self, kind: type, repo: str, *arguments: str) -> Any:
        command = ["gh", "pr", *arguments, "--repo", repo]
        left = round(self._deadline - time.monotonic(), 1)
        env = {**os.environ, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
        done = processes.run(command, timeout=left, cwd=self._folder, env=env)
        try:
            answer = json.loads(done.stdout)
        except ValueError:
            answer = None
        if done.returncode != 0 or not isinstance(answer, kind):
            raise ProgramError(
                f"`gh pr {arguments[0]}` failed. {done.stderr.strip()[:200]}".strip()
            )
        return answer


def _was_pushed(project: Project, branch: str) -> bool:
    return ask(project.root, "for-each-ref", "--count=1", f"refs/remotes/*/{branch}") != ""
