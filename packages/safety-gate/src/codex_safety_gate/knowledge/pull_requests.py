"""Asking `gh` whether a branch's pull request is merged."""

from __future__ import annotations

import json
import os
import time

from .._hookline.core import processes
from .._hookline.core.processes import ProgramError
from .._hookline.core.project import normalise_remote
from ..git import ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._hookline.core.project import Project

# For all questions of one call, which has 10 s.
SECONDS = 6.0

# These take commits for ever, and forks have merged pull requests from branches of their names.
_LONG_LIVED = ("main", "master", "trunk", "develop")


def objection(project: Project, number: str, repo: str, branches: list[str]) -> str | None:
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
