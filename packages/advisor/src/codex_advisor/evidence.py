"""What a completion review would look at if it had tools: the diff and the last test run."""

from __future__ import annotations

import itertools
import re

from ._hookline.core import git, shell
from ._hookline.core.redaction import redact
from ._hookline.core.shell.argv import program_name, unwrap
from .config import Config
from .transcript.fitting import block, shorten
from .transcript.session import Session

MAX_DIFF_CHARS = 80_000
MAX_TEST_CHARS = 12_000
_MAX_GIT_BYTES = 1_000_000
_GIT_SECONDS = 10
_COMMANDS_SEARCHED = 500
# A hunk from the middle of such a file has nothing by which redaction could know it.
_SECRET_FILES = (".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "id_rsa*", "id_ed25519*")
_TEST_COMMAND = re.compile(
    r"""(?x) (?: (?:pnpm|yarn) \s+ )?
    (?: pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|(?:run[-_]?)?tests?\.sh
      | (?:npm|pnpm|yarn|bun|deno|go|cargo|make|just|hatch|mvnw?|gradlew?|dotnet|swift|mix|rake
          |rails|bazel|zig|flutter|playwright|node|(?:python\s+)?manage\.py)
        \s+ (?:-\S+\s+)* (?:run\s+)? (?:--)? (?:tests?|nextest)
    ) (?![\w./-])"""
)


def gather(config: Config, session: Session) -> str:
    found = []
    if config.include_diff:
        found.append(("uncommitted changes", _changes(session.thread.cwd), MAX_DIFF_CHARS))
    if config.include_test_result:
        found.append(("last test run", _last_test_run(session), MAX_TEST_CHARS))
    return "".join(
        block(f"evidence: {name}", shorten(redact(session.mask(text)), limit))
        for name, text, limit in found
    )


def is_test_command(command: str) -> bool:
    try:
        lines = [call.argv for call in shell.calls(command, ".")]
    except shell.ShellError:  # PowerShell, for one
        lines = [command.split()]
    # Both forms count: `hatch run test` is a test run, and so is what `uv run pytest` wraps.
    commands = [*lines, *(wrapped.command for line in lines for wrapped in unwrap(line)[0])]
    texts = (" ".join([program_name(argv[0]), *argv[1:]]) for argv in commands if argv)
    return any(map(_TEST_COMMAND.match, texts))


def _last_test_run(session: Session) -> str:
    for call in itertools.islice(session.commands_newest_first(), _COMMANDS_SEARCHED):
        if is_test_command(call.command):
            return f"$ {call.command}\nexit code {call.exit_code}, at {call.time}\n{call.output}"
    return "No test command was found in this session."


def _changes(folder: str) -> str:
    status = _git(folder, "status", "--short") if folder else None
    if status is None:
        return "No diff is available: git cannot read the session's folder as a repository."
    diff = ["diff", "--no-color", "--no-ext-diff", "--no-textconv"]
    paths = ["--", ":/", *(f":(top,exclude,glob)**/{name}" for name in _SECRET_FILES)]
    patch = _git(folder, *diff, "HEAD", *paths)
    if patch is None:  # no commit yet
        patch = _git(folder, *diff, "--cached", *paths)
    return f"$ git status --short\n{status}$ git diff HEAD\n{patch or ''}"


def _git(folder: str, *arguments: str) -> str | None:
    """The start of git's output, in whole lines; None when git fails."""
    try:
        text = git.output(folder, *arguments, timeout=_GIT_SECONDS, errors="replace")
    except git.GitError:
        return None
    if len(text) > _MAX_GIT_BYTES:
        return text[:_MAX_GIT_BYTES].rpartition("\n")[0] + "\n[the rest is omitted]\n"
    return text
