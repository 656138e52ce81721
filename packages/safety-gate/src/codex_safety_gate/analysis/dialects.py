"""Signs that a command which parses as Bash was written for another shell.

This runs on every call, so it compiles no pattern and imports no reader.
"""

from __future__ import annotations

import os

from .._hookline.core.shell import Array, Command, Parameter, Text
from .._hookline.core.text import word_set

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
    chdir % ? @echo call start try try{
""")
_TAKE_PATHS = word_set("rm rmdir cp mv cat ls cd pushd type mkdir sc more")
_MAX_WORDS = 30
_PARAMETERS = ("-rec", "-fo", "-path", "-lit", "-dest", "-raw", "-what", "-inc", "-exc")
_ZSH_MODIFIERS = (":h", ":t", ":r", ":a")
_IN_ZSH = ("repeat", "foreach", "print", "nocorrect", "-")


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
            if any(one.target.source[0] == "!" for one in stage.redirects):
                signs.add(ZSH)
            signs.update(_sign_of_word(one) for one in words if one.pieces or "%" in one.source)
    return signs - {""}


def is_windows_command(command: Command) -> bool:
    """Whether Bash has no such command, or its program no such option."""
    name, *args = (word.source.lower() for word in command.words[:_MAX_WORDS])
    verb, dash, noun = name.partition("-")
    if name == "sls" and args[:1] in (["remove"], ["deploy"]):
        return False  # The Serverless Framework.
    if name in _ALIASES or (dash and verb in _VERBS and noun.isalnum()):
        return True
    if name[:1] == "$":
        return args[:1] in (["="], ["+="]) or "=" in name.partition("{")[0] or name[:5] == "$env:"
    if name == "set":
        return "=" in "".join(args[:1])
    if name in ("curl", "wget"):
        return "-uri" in args or "-outfile" in args or "-infile" in args
    has_switch = name in ("rmdir", "cd") and any(one in ("/s", "/q", "/d") for one in args)
    return has_switch or (name in _TAKE_PATHS and any(one.startswith(_PARAMETERS) for one in args))


def _sign_of_command(command: Command) -> str:
    if not command.words:
        return ZSH if any(one.reads_file for one in command.redirects) else ""
    name, *args = (word.source for word in command.words[:_MAX_WORDS])
    line = " ".join(args)
    if name in _IN_ZSH or name[0] == "=" or (name == "rm" and "^" in line):
        return ZSH
    if is_windows_command(command) or name[0] == "@" or name.endswith(".ps1"):
        return POWERSHELL
    if name in _TAKE_PATHS:
        has_list = "," in line and "{" not in line
        has_separator = any(one[:1].isalnum() or one[:1] == "." for one in line.split("\\")[1:])
        is_file = name == "type" and ("." in line or "/" in line or line == "nul")
        is_piped_to = name == "rm" and all(one[0] == "-" for one in args)
        if has_list or has_separator or is_file or is_piped_to or "env:" in line.lower():
            return POWERSHELL
    # What the outer shell makes of these quotes and variables differs from shell to shell.
    program = name.lower().removesuffix(".exe")
    if program in ("powershell", "pwsh") and "$" in line.replace("\\$", ""):
        return CMD
    return CMD if program == "cmd" and '\\"' in line else ""


def _sign_of_word(word: Word) -> str:
    source = word.source
    name, closer, _ = source.lstrip('"')[1:].partition("%")
    if source.lstrip('"')[:1] == "%" and closer and len(name) > 2 and name.isidentifier():
        return CMD
    if "$env:" in source.lower() or source[1:3] == ":\\" or source in ("$null", "$true", "$false"):
        return POWERSHELL
    previous = None
    for part in word.pieces or ():
        if isinstance(part, Array) or (isinstance(part, Parameter) and _is_zsh_parameter(part)):
            return ZSH
        if isinstance(part, Text):
            is_suffix = isinstance(previous, Parameter) and part.value.startswith(_ZSH_MODIFIERS)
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
