"""Recognises the model's use of the memory commands, whose results must not be stored again."""

from __future__ import annotations

import os

from .notes import notes_in_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.rollout.records import ShellCall

_PROGRAMS = (
    *("agentmemory-bridge", "codex_agentmemory_bridge"),
    *("crosmos-recall", "codex_crosmos_recall"),
)
_RUNNERS = ("py", "uv", "pipx", "env", "command", "exec", "timeout", "nice", "nohup")
_COMMANDS = ("save", "search", "sessions", "why", "forget", "export", "import", "view")


def memory_commands(call: ShellCall) -> list[list[str | None]]:
    """The arguments, from the subcommand on, of each memory command that the call ran.

    An argument that the shell had to expand is None.
    """
    if not any(program in call.command for program in _PROGRAMS):
        return []
    from ..core import shell

    lines: list[list[str | None]]
    try:
        calls = shell.calls(call.command, call.cwd)
    except shell.ShellError:  # PowerShell, for one
        words = call.command.lstrip("& ").split()
        lines = [[word if word in _COMMANDS or _is_ours(word) else None for word in words]]
    else:
        lines = [
            [word.text if _is_ours(word.text) else word.literal for word in each.command.words]
            for each in calls
            if _is_ours(each.program) or each.program.startswith(_RUNNERS)
        ]
    return [
        line[position + 1 :]
        for line in lines
        for position, word in enumerate(line[:-1])
        if word and _is_ours(word) and line[position + 1] in _COMMANDS
    ]


def notes_saved_by(call: ShellCall, commands: list[list[str | None]]) -> list[str]:
    """What `save` printed is the surer source: there the shell has expanded the text."""
    saves = [arguments for arguments in commands if arguments[0] == "save"]
    if not saves:
        return []
    if (printed := notes_in_output(call.output)) is not None:
        return printed
    return [text for arguments in saves if call.ok and (text := _text_argument(arguments))]


def _is_ours(word: str) -> bool:
    return " " not in os.path.basename(word) and word.strip("\"'").removesuffix(".exe").endswith(
        _PROGRAMS
    )


def _text_argument(arguments: list[str | None]) -> str | None:
    match arguments:
        case ["save", "--text", text] if text != "-":
            return text
        case ["save", str(option)] if option.startswith("--text="):
            return option.removeprefix("--text=")
    return None
