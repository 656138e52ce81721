"""Signs that a command which parses as Bash was written for another shell.

This runs on every call, so it compiles no pattern and imports no reader.
"""

from __future__ import annotations

import os

from .._hookline.core.shell import Array, Command, Parameter, Text
from . import word_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.shell import Script, Word

POWERSHELL, CMD, ZSH = "PowerShell", "cmd", "zsh"

_VERBS = word_set("""
    get set new remove clear copy move rename add select where foreach sort out write invoke start
    stop restart format test push pop compress expand export import publish initialize measure tee
    join split resolve convertto convertfrom compare
""")
_ALIASES = word_set("""
    del erase rd ri gci gc gi ni cpi mi rni ren clc ac sl sls iex iwr irm icm saps md copy move dir
    chdir % ? @echo call
""")
_SHARED = word_set("rm rmdir cp mv cat ls cd pushd type echo mkdir curl wget set sc more")
_PARAMETERS = ("-rec", "-fo", "-path", "-lit", "-dest", "-raw", "-what", "-inc", "-exc", "-uri")
_IN_ZSH = ("repeat", "foreach", "print", "nocorrect", "-", "!")


def signs_in(script: Script) -> set[str]:
    """The other shells that a script, or this machine, points to."""
    is_native = os.name == "nt" or os.environ.get("SHELL", "").endswith("pwsh")
    signs, pending = {POWERSHELL} if is_native else set(), [script]
    while pending:
        for stage in (stage for pipeline in pending.pop() for stage in pipeline.stages):
            words = stage.words + [one.target for one in stage.redirects]
            if isinstance(stage, Command):
                signs.add(_sign_of_command(stage))
                words += [one.value for one in stage.assignments]
            else:
                pending += stage.bodies
            signs.update(
                _sign_of_word(one) for one in words if one.pieces or one.source[:1] in "%!^"
            )
    return signs - {""}


def is_windows_command(command: Command) -> bool:
    """Whether Bash has no such command, or its program no such option."""
    name, *args = (word.source.lower() for word in command.words[:12])
    verb, dash, noun = name.partition("-")
    if name in _ALIASES or (dash and verb in _VERBS and noun.isalnum()):
        return True
    if name[:1] == "$":
        return args[:1] in (["="], ["+="]) or "=" in name.partition("{")[0] or name[:5] == "$env:"
    if name == "set":
        return "=" in "".join(args[:1])
    return name in _SHARED and any(
        arg.startswith(_PARAMETERS) or (arg in ("/s", "/q", "/d") and name in ("rmdir", "cd"))
        for arg in args
        if name != "echo"
    )


def _sign_of_command(command: Command) -> str:
    if not command.words:
        return ZSH if command.redirects else ""
    name = command.words[0].source
    if name in _IN_ZSH or name[0] == "=":
        return ZSH
    if is_windows_command(command) or name[0] == "@" or name.endswith(".ps1"):
        return POWERSHELL
    if name in _SHARED and name != "echo":
        args = " ".join(word.source for word in command.words[1:])
        has_list = "," in args and "{" not in args and name != "curl" and name != "wget"
        is_file = name == "type" and ("." in args or "/" in args)
        if has_list or is_file or "env:" in args.lower() or ("\\" in args and name != "curl"):
            return "" if "\\ " in args or name == "wget" else POWERSHELL
    if name.lower().removesuffix(".exe") in ("cmd", "powershell", "pwsh"):
        line = " ".join(word.source for word in command.words)
        return CMD if ('\\"' in line and name[0] in "cC") or "$" in line.replace("\\$", "") else ""
    return ""


def _sign_of_word(word: Word) -> str:
    source = word.source
    if source[:1] in ("!", "^"):
        return ZSH
    if (
        source.lstrip('"')[:1] == "%"
        and source.count("%") == 2
        and source.lstrip('"')[1:3].isupper()
    ):
        return CMD
    if "$env:" in source.lower() or source in ("$null", "$true", "$false"):
        return POWERSHELL
    previous = None
    for part in word.pieces or ():
        if isinstance(part, Array) or (isinstance(part, Parameter) and _is_zsh_parameter(part)):
            return ZSH
        if isinstance(part, Text):
            is_suffix = isinstance(previous, Parameter) and part.value[:2] in (
                ":h",
                ":t",
                ":r",
                ":a",
            )
            if is_suffix or (part.value == "(" and not part.quoted):
                return ZSH
            # Bash has no reason to escape a letter. In a path the backslash is a separator.
            is_name = len(part.value) == 1 and (part.value.isalnum() or part.value in "._*")
            if previous and part.quoted and is_name and f"\\{part.value}" in source:
                return POWERSHELL
        previous = part
    return ""


def _is_zsh_parameter(part: Parameter) -> bool:
    return not part.name or (part.operator == ":" and part.source.rpartition(":")[2][:1].isalpha())
