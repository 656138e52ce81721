"""Judges text that may not be Bash. No field of a call names its shell.

Each shell in which the text parses gives a reading, and all readings are judged. A clean parse
beats a failed one, and with no clean parse the words are checked in each shell's terms.
"""

from __future__ import annotations

import re

from ..._hookline.core import deadline
from ..._hookline.core.shell import Command, ShellBudgetError, ShellSyntaxError, parse
from ..dialects import POWERSHELL, ZSH, is_windows_command
from ..effects import Save, Unstash
from ..interpreter import run_pieces, run_script, run_traps
from ..markers import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..._hookline.core.shell import Script, ShellError
    from ..state import Shell

    Reading = Callable[[Shell], object]

_BUDGET = 20_000
_MAX_WITH_PATHS = 50_000
_IN_CMD = (
    r"(?im)(?:^|[&|(]|\bdo )[ \t@]*(?:(?:del|erase|rd|rmdir|dir|copy|move|cd)\b[^;&|\n]{0,300}?"
    r"(?<![^ dlr])/[a-z](?![\w.])|if (?:/i |not )*(?:exist|defined|errorlevel) |echo off"
    r"|for (?:/\w [^%\n]{0,300})?%%?\w in|set \"?\w+=|call |rem |start [/\"])"
    r"|(?<![%+])%[a-z_]\w+%(?!\w+%)"
    r"|^(?:powershell|pwsh)\b[^'\n]*?\"[^\"\n]*(?<!\\)\$"
)
_IN_POWERSHELL = r"\b[A-Z][a-z]+-[A-Z][a-z]|\$(?i:env:|null\b|_\b)|\$\w+ +=|\]::|@['\"]\r?\n"
_IN_POSIX = r"(?m)(?:^|[;&])[ \t]{0,40}(?:export |local )?[A-Za-z_]\w*=(?s:.*)\$"
_WINDOWS_WORD = (
    r"(?i)(?<![\w-])(?:(?:remove|clear|set|get|add|copy|move|out|select|format|stop|restart"
    r"|invoke)-[a-z]+|del|erase|rd|rmdir|ri|gc)(?= )"
)


def run_readings(shell: Shell, text: str, bash: Script | ShellError, signs: set[str]) -> None:
    """`signs` names the shells that the Bash parse, or the platform, has pointed to."""
    is_bash = isinstance(bash, list)
    readings, is_certain = _on_windows(text, signs) if signs - {ZSH} or not is_bash else ([], False)
    may_be_zsh = not is_bash and not (is_certain and re.search(_IN_POWERSHELL, text))
    if (ZSH in signs or may_be_zsh) and (script := _as_zsh(text)) is not None:
        readings = [*readings * is_certain, lambda one: run_script(one, script, None)]
        is_certain = True
    if isinstance(bash, list):
        kept = _left_for_bash(bash) if readings and signs - {ZSH} else bash
        readings.append(lambda one: run_script(one, kept, None))
    elif not is_certain:
        shell.trace.notes.append(f"Checked piece by piece: {bash}.")
        readings.append(lambda one: check_words(one, text))
    effects = shell.trace.effects
    for reading in readings:
        # What one reading has put in a safe place, the next has not.
        effects.extend([Unstash(one.path) for one in effects if isinstance(one, Save)])
        reading(shell.fork())
        run_traps(shell.trace)


def _on_windows(text: str, signs: set[str]) -> tuple[list[Reading], bool]:
    """The readings as cmd and PowerShell, and whether the text is plainly meant for one."""
    bare = re.sub(r"""'[^'\n]*'|"[^"\n]*\"""", '""', text)
    is_powershell = bool(re.search(_IN_POWERSHELL, bare))
    is_cmd = not is_powershell and bool(re.search(_IN_CMD, text))
    readings: list[Reading] = [lambda shell: _run_cmd(shell, text)] * is_cmd
    is_certain = is_cmd and "$" not in text
    if is_cmd and ";" not in bare and "$" not in text:
        return readings, is_certain
    # PowerShell would take `X=1` for a program, and lose the variable.
    is_posix = not is_powershell and re.search(_IN_POSIX, bare)
    if not is_posix and (reading := _as_powershell(text, may_be_bash=not is_powershell)):
        readings.append(reading)
        is_certain |= is_powershell or POWERSHELL in signs or "{" in bare
    return readings, is_certain


def _as_powershell(text: str, may_be_bash: bool = False) -> Reading | None:
    from ..._hookline.core.shell import powershell

    try:
        script = powershell.parse(text)
    except (ShellSyntaxError, ShellBudgetError):
        return None

    def run(shell: Shell) -> None:
        from .powershell import Session

        session = Session(shell)
        session.source = text
        if may_be_bash:  # Then `$TMPDIR` is meant as the environment's.
            names = (one.text for one in script.walk() if one.kind == "variable")
            names = (one for one in names if shell.lookup(one))
            session.variables |= {one.lower(): [shell.value(one)] for one in names if one.isupper()}
        session.show(session.call(script, [], None))

    return run


def _run_cmd(shell: Shell, text: str) -> None:
    from .cmd import Batch

    Batch(shell, text, []).run()


def _as_zsh(text: str) -> Script | None:
    from .zsh import to_bash

    try:
        return parse(rewritten, _BUDGET) if (rewritten := to_bash(text)) != text else None
    except (ShellSyntaxError, ShellBudgetError):
        return None


def _left_for_bash(script: Script) -> Script:
    """Bash would find no such command as `Remove-Item`, but would run the others.

    What follows a change of folder or variable in another shell's words makes no sense in Bash.
    """
    kept = []
    for pipeline in script:
        stages = [one for one in pipeline.stages if isinstance(one, Command) and one.words]
        foreign = [one.words[0].source.lower() for one in stages if is_windows_command(one)]
        if any(one[0] == "$" or one.endswith(("location", "cd", "sl", "set")) for one in foreign):
            break
        kept += [] if foreign else [pipeline]
    return kept


def check_words(shell: Shell, text: str) -> None:
    """The cautious check: as for Bash, and each Windows command with the words that follow it."""
    run_pieces(shell.fork(), text, None)
    # In a long text a backslash is too common to mark a path.
    has_paths = "\\" in text and len(text) < _MAX_WITH_PATHS
    if not has_paths and not re.search(_WINDOWS_WORD, text):
        return
    for piece in dict.fromkeys(re.split(r"[;&\n(){}]", re.sub("['\"`<@]", "", text))):
        deadline.check()
        starts = [match.start() for match in re.finditer(_WINDOWS_WORD, piece)]
        if piece.lstrip().lower().startswith(("echo ", "printf ", "write-", "#")):
            continue
        for start in [0] * (has_paths and "\\" in piece) + starts[:20]:
            if reading := _as_powershell(piece[start:].strip("|, ") or UNKNOWN):
                reading(shell.fork())
