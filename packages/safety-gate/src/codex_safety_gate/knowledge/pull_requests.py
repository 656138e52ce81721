"""Asking `gh` whether a branch's pull request is merged."""

from __future__ import annotations

import json
import os
import time

from .._hookline.core import git, processes
from .._hookline.core.processes import ProgramError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._hookline.core.project import Project

# For all questions of one call. Past the hook's own timeout, Codex would let the call run.
SECONDS = 3.0

# These take commits for ever, and forks have merged pull requests from branches of their names.
_LONG_LIVED = ("main", "master", "trunk", "develop")


def objection(project: Project, number: str, repo: str, branches: list[str]) -> str | None:
    github = _GitHub(project, repo)
    try:
        for branch in branches:
            if merged := github.merged_request(number, branch):
                return (
                    f"Pull request #{merged} of {repo} is merged, so new commits on {branch} would "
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
    def __init__(self, project: Project, repo: str) -> None:
        self._folder = project.root
        self._repo = repo
        self._deadline = time.monotonic() + SECONDS

    def merged_request(self, number: str, branch: str) -> str | None:
        """Neither `none` nor the number of another branch's request is taken on trust."""
        if number != "none":
            named = self._ask(dict, "view", number, "--json", "state,headRefName")
            if named.get("state") == "MERGED":
                return number
            if named.get("headRefName", branch) == branch:
                return None
        if branch in _LONG_LIVED or branch.startswith("-"):
            return None
        found = self._ask(
            list, "list", "--head", branch, "--state", "all", "--json", "number,state"
        )
        numbers = {request["state"]: str(request["number"]) for request in reversed(found)}
        return None if "OPEN" in numbers else numbers.get("MERGED")

    def _ask(self, kind: type, *arguments: str) -> Any:
        command = ["gh", "pr", *arguments, "--repo", self._repo]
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
    pattern = f"refs/remotes/*/{branch}"
    return git.ask(project.root, "for-each-ref", "--count=1", pattern, timeout=0.5) != ""
