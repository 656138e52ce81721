"""The session's last test run, which a completion review would look at if it had tools."""

from __future__ import annotations

import itertools
import re

from ._hookline.core import shell
from ._hookline.core.shell.argv import program_name, unwrap
from .transcript.session import Session

_COMMANDS_SEARCHED = 500
_TEST_COMMAND = re.compile(
    r"""(?x) (?: (?:pnpm|yarn) \s+ )?
    (?: pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|(?:run[-_]?)?tests?\.sh
      | (?:npm|pnpm|yarn|bun|deno|go|cargo|make|just|hatch|mvnw?|gradlew?|dotnet|swift|mix|rake
          |rails|bazel|zig|flutter|playwright|node|(?:python\s+)?manage\.py)
        \s+ (?:-\S+\s+)* (?:run\s+)? (?:--)? (?:tests?|nextest)
    ) (?![\w./-])"""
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


def last_test_run(session: Session) -> str:
    for call in itertools.islice(session.commands_newest_first(), _COMMANDS_SEARCHED):
        if is_test_command(call.command):
            return f"$ {call.command}\nexit code {call.exit_code}, at {call.time}\n{call.output}"
    return "No test command was found in this session."
