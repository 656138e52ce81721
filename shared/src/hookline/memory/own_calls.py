"""Recognises the model's use of the memory commands, whose results must not be stored again."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ..core.rollout.records import ShellCall
    from ..core.shell import Command, Script

    # From the subcommand on. An argument that the shell has to expand is None.
    Arguments = list[str | None]

_PROGRAMS = (
    *("agentmemory-bridge", "codex_agentmemory_bridge"),
    *("crosmos-recall", "codex_crosmos_recall"),
)
_RUNNERS = ("py", "uv", "pipx", "env", "command", "exec", "timeout", "nice", "nohup")
_COMMANDS = ("save", "search", "sessions", "why", "forget", "export", "import", "view")
# Parsing a longer script would hold a hook up.
_LONGEST = 200_000


def memory_commands(call: ShellCall) -> list[str | None]:
    """The subcommand of each memory command that the call ran."""
    if not _may_run_ours(call.command):
        return []
    from ..core import shell

    try:
        found = [_arguments(each.command) for each in shell.calls(call.command, call.cwd)]
    except shell.ShellError:
        found = [_guessed_arguments(call.command)]
    return [arguments[0] for arguments in found if arguments]


def runs_openly(source: str, given: Sequence[str]) -> bool:
    """Whether the script itself runs a memory command with these arguments, and shows its output.

    Only then can a capture tell from the rollout what the command printed.
    """
    if not _may_run_ours(source):
        return False
    from ..core import shell

    try:
        every = [_arguments(each.command) for each in shell.calls(source, ".")]
        shown = [_arguments(each) for each in _shown_commands(shell.parse(source))]
    except shell.ShellError:
        every = [_guessed_arguments(source)]
        shown = [] if "|" in source or ">" in source else every
    return 0 < sum(_fit(each, given) for each in shown) == sum(_fit(each, given) for each in every)


def _shown_commands(script: Script) -> Iterator[Command]:
    from ..core.shell import Command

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


def _may_run_ours(source: str) -> bool:
    return len(source) <= _LONGEST and any(program in source for program in _PROGRAMS)


def _arguments(command: Command) -> Arguments:
    """Empty for any other program."""
    first = command.words[0].text if command.words else ""
    if not (_is_ours(first) or os.path.basename(first).startswith(_RUNNERS)):
        return []
    return _after_ours([w.text if _is_ours(w.text) else w.literal for w in command.words])


def _guessed_arguments(source: str) -> Arguments:
    """For PowerShell, and whatever else our parser cannot read."""
    words = source.lstrip("& ").split()
    return _after_ours([word if word in _COMMANDS or _is_ours(word) else None for word in words])


def _after_ours(words: Arguments) -> Arguments:
    for position, word in enumerate(words[:-1], 1):
        if word and _is_ours(word) and words[position] in _COMMANDS:
            return words[position:]
    return []


def _is_ours(word: str) -> bool:
    name = word.strip("\"'").removesuffix(".exe")
    return " " not in os.path.basename(word) and name.endswith(_PROGRAMS)
