"""Recognises the model's use of the memory commands, whose results must not be stored again."""

from __future__ import annotations

from .notes import notes_in_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.rollout.records import ShellCall

_PROGRAMS = (
    *("agentmemory-bridge", "codex_agentmemory_bridge"),
    *("crosmos-recall", "codex_crosmos_recall"),
)
_COMMANDS = ("save", "search", "sessions", "why", "forget", "export", "import", "view")


def memory_commands(call: ShellCall) -> list[list[str]]:
    """The arguments, from the subcommand on, of each memory command that the call ran."""
    if not any(program in call.command for program in _PROGRAMS):
        return []
    from ..core import shell

    try:
        lines = [each.argv for each in shell.calls(call.command, call.cwd)]
    except shell.ShellError:
        lines = [call.command.split()]  # PowerShell, for one
    return [
        list(words[position + 1 :])
        for words in lines
        for position, word in enumerate(words[:-1])
        if word.strip("\"'").removesuffix(".exe").endswith(_PROGRAMS)
        and words[position + 1] in _COMMANDS
    ]


def notes_saved_by(call: ShellCall, commands: list[list[str]]) -> list[str]:
    """What `save` printed is the surer source: there the shell has expanded the text."""
    saves = [arguments for arguments in commands if arguments[0] == "save"]
    if not saves:
        return []
    if (printed := notes_in_output(call.output)) is not None:
        return printed
    return [text for arguments in saves if call.ok and (text := _text_argument(arguments))]


def _text_argument(arguments: list[str]) -> str:
    if any(word == "--help" or word.startswith("--project") for word in arguments):
        return ""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if word == "--text" and following != "-":
            return following
        if word.startswith("--text="):
            return word.removeprefix("--text=")
    return ""
