"""Recognises the model's use of the memory commands, whose results must not be stored again."""

from __future__ import annotations

import os

from ...core.receipt import sharing
from ..store import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ...core.rollout.records import ShellCall
    from ...core.shell import Command, Script

    # From the subcommand on. An argument that the shell has to expand is None.
    Arguments = list[str | None]
    Names = tuple[str, ...]

_COMMANDS = ("save", "search", "pins", "sessions", "why", "forget", "export", "import", "view")
_PYTHONS = ("python", "pypy", "py")
# These only lead up to a command, or filter its output.
_GLUE = ("cd", "cat", "echo", "printf", "true", "false", "head", "tail", "grep", "jq", "wc")
# Parsing a longer script would hold a hook up.
_LONGEST = 200_000


def program_names(package: str) -> Names:
    """The commands and modules of a package and of the others that share the store."""
    commands = [package, *sharing(FOLDER)]
    return (*commands, *(command.replace("-", "_") for command in commands))


def memory_commands(names: Names, call: ShellCall) -> list[str | None]:
    """The subcommand of each memory command that the call ran."""
    if not _may_run_ours(names, call.command):
        return []
    from ...core import shell

    try:
        found = [_arguments(names, each.command) for each in shell.calls(call.command, call.cwd)]
    except shell.ShellError:
        found = [_guessed_arguments(names, call.command)]
    return [arguments[0] for arguments in found if arguments]


def other_commands(names: Names, call: ShellCall) -> str:
    """The work that a call did besides its memory commands."""
    from ...core import shell

    try:
        calls = shell.calls(call.command, call.cwd)
    except shell.ShellError:
        return ""
    work = (c.command for c in calls if c.program not in _GLUE and not _arguments(names, c.command))
    return "\n".join(" ".join(word.text for word in command.words) for command in work).strip()


def runs_openly(names: Names, source: str, given: Sequence[str]) -> bool:
    """Whether the script itself runs a memory command with these arguments, and shows its output.

    Only then can a capture tell from the rollout what the command printed.
    """
    if not _may_run_ours(names, source):
        return False
    from ...core import shell

    try:
        every = [_arguments(names, each.command) for each in shell.calls(source, ".")]
        shown = [_arguments(names, each) for each in _shown_commands(shell.parse(source))]
    except shell.ShellError:
        every = [_guessed_arguments(names, source)]
        shown = [] if "|" in source or ">" in source else every
    return 0 < sum(_fit(each, given) for each in shown) == sum(_fit(each, given) for each in every)


def _shown_commands(script: Script) -> Iterator[Command]:
    from ...core.shell import Command

    for pipeline in script:
        last = pipeline.stages[-1]
        if pipeline.background:
            continue
        if isinstance(last, Command):
            yield last
        elif last.kind != "function":
            for body in last.bodies:
                yield from _shown_commands(body)


def _fit(written: Arguments, given: Sequence[str]) -> bool:
    pairs = zip(written, given, strict=False)
    return bool(written) and all(word in (None, argument) for word, argument in pairs)


def _may_run_ours(names: Names, source: str) -> bool:
    return len(source) <= _LONGEST and any(name in source for name in names)


def _arguments(names: Names, command: Command) -> Arguments:
    """Empty for any other program."""
    from ...core.shell.argv import WRAPPERS, program_name

    first = command.words[0].text if command.words else ""
    if not (_is_ours(names, first) or program_name(first) in (*WRAPPERS, *_PYTHONS)):
        return []
    return _after_ours(
        names, [w.text if _is_ours(names, w.text) else w.literal for w in command.words]
    )


def _guessed_arguments(names: Names, source: str) -> Arguments:
    """For PowerShell, and whatever else our parser cannot read."""
    words = source.lstrip("& ").split()
    return _after_ours(
        names, [word if word in _COMMANDS or _is_ours(names, word) else None for word in words]
    )


def _after_ours(names: Names, words: Arguments) -> Arguments:
    for position, word in enumerate(words[:-1], 1):
        if word and _is_ours(names, word) and words[position] in _COMMANDS:
            return words[position:]
    return []


def _is_ours(names: Names, word: str) -> bool:
    name = word.strip("\"'").removesuffix(".exe")
    return " " not in os.path.basename(word) and name.endswith(names)
