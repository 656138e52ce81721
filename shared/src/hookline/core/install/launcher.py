"""The script that Codex's files name in place of Python, and the commands that start it.

Its path holds no version, so an upgrade keeps the hooks' approval. And it outlives the package:
when Python cannot start, it tells the user and the model, where Codex would say nothing.
"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from shlex import join, quote

from .. import dirs, jobs
from ..entries import WINDOWS_CALL
from ..events import PARENT_VARIABLE
from ..integration import Hook, Integration
from ..replies import Context, Deny, encode

_SPECIAL_IN_QUOTES = "$`\u201c\u201d\u201e"  # To PowerShell, which runs the hooks on Windows.
# Finds the launcher that this machine's own install wrote. $0 is the integration's command.
_FIND_LAUNCHER = (
    'for d in "${HOOKLINE_HOME:-/nonexistent}/data" '
    '"${XDG_DATA_HOME:-$HOME/.local/share}/hookline" '
    '"$HOME/Library/Application Support/hookline/data"; '
    'do [ -x "$d/bin/$0" ] && exec "$d/bin/$0" "$@"; done; '
    'command -v "$0" >/dev/null && exec "$0" "$@"; '
)


def hook_commands(
    integration: Integration, hook: Hook, flags: Sequence[str], *, portable: bool
) -> dict[str, str]:
    """A handler's `command` and `commandWindows`."""
    arguments = ["hook", *flags]
    anywhere = _portable_windows_command(integration, hook.key, arguments)
    if portable:
        search = f"{_FIND_LAUNCHER}cat >/dev/null{_echo_hint(integration, hook)}"
        command = join(["sh", "-c", search, integration.command, *arguments])
        return {"command": command, "commandWindows": anywhere}
    program = str(path(integration))
    if sys.platform == "win32":
        return dict.fromkeys(("command", "commandWindows"), windows_command(program, arguments))
    return {"command": join([program, *arguments]), "commandWindows": anywhere}


def windows_command(program: str, arguments: Sequence[str]) -> str:
    """PowerShell would take a leading quoted path for a string, so cmd goes first."""
    escaped = "".join(f"`{char}" if char in _SPECIAL_IN_QUOTES else char for char in program)
    return " ".join([*WINDOWS_CALL, f'"{escaped}"', *arguments])


def server_command(integration: Integration, *, portable: bool) -> dict[str, object]:
    if not portable:
        return {"command": str(path(integration)), "args": ["serve"]}
    search = f"{_FIND_LAUNCHER}echo {quote(_hint(integration))} >&2; exit 1"
    return {"command": "sh", "args": ["-c", search, integration.command, "serve"]}


def _portable_windows_command(integration: Integration, key: str, arguments: Sequence[str]) -> str:
    run = " ".join([integration.command, *arguments])
    otherwise = f"echo {_hint(integration)}" if key == "SessionStart" else "exit 0"
    return f'cmd /d /c "where /q {integration.command} && {run} || {otherwise}"'


def _echo_hint(integration: Integration, hook: Hook) -> str:
    """Only one of the hooks speaks, so that a teammate is told once."""
    speakers = [name for name in ("SessionStart", "UserPromptSubmit") if name in integration.hooks]
    event = hook.key
    if hook.name or (speakers and event != speakers[0]):
        return ""
    output: dict[str, object] = {"systemMessage": _hint(integration)}
    if event == "SessionStart":
        # `codex exec` shows no systemMessage, and AGENTS.md may name tools that are not there.
        context = f"{_hint(integration)} - Mention this to the user once, and work without it."
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
    return f"; echo {quote(json.dumps(output))}"


def _hint(integration: Integration) -> str:
    return (
        f"This project uses {integration.name}, which is not installed here. In a clone of "
        f"Hookline, run: python3 install.py {integration.name} --repo PROJECT_FOLDER"
    )


def path(integration: Integration) -> Path:
    return Path(dirs.launcher(integration.command))


def required_files(integration: Integration) -> list[str]:
    """The Python and the entry script that a launcher written now would start."""
    python, _, _, entry, *_ = jobs.command_line(integration)
    return [python, entry]


def script(integration: Integration, programs: Iterable[str]) -> bytes:
    """`programs` are paths. Their folders join PATH, which the desktop app leaves bare."""
    folders = list(dict.fromkeys(os.path.dirname(program) for program in programs))
    write = windows_script if sys.platform == "win32" else posix_script
    return os.fsencode(write(integration, folders))


def posix_script(integration: Integration, folders: list[str]) -> str:
    python, entry = required_files(integration)
    run = f'{join(jobs.command_line(integration))} "$@"'
    defaults = "".join(
        f'[ -n "${name}" ] || export {name}={quote(value)}\n'
        for name, value in _state_variables().items()
    )
    start, _, end = _notice(integration, "@EVENT@").partition("@EVENT@")
    crash = f"printf '%s\\n' {quote(_crash_reply(integration))}"
    return f"""\
#!/bin/sh
# Written by `{integration.command} install`, which replaces any change.
{defaults}export PATH="${{PATH:-/usr/bin:/bin}}"{quote("".join(f":{f}" for f in folders))}
export {PARENT_VARIABLE}="$PPID"
if [ -x {quote(python)} ] && [ -f {quote(entry)} ]; then
    [ "$1" = hook ] || exec {run}
    {run} && exit 0
fi
PATH="/usr/bin:/bin:$PATH"
if [ "$1" != hook ]; then echo {quote(_cannot_start(integration))} >&2; exit 1; fi
payload=$(head -c 4096; cat >/dev/null)
# A Python that has taken the payload did start, and has died on the way.
if [ -z "$payload" ]; then {crash}; exit 0; fi
case "$*" in *--strict*) echo {quote(_cannot_start(integration))} >&2; exit 2; esac
field() {{ printf '%s\\n' "$payload" | LC_ALL=C sed -n 's/.*"'"$1"'": *"\\([^"]*\\)".*/\\1/p'; }}
event=$(field hook_event_name) session=$(field session_id)
[ "$event" != SessionStart ] && [ "$(cat "$0.told" 2>/dev/null)" = "told $session" ] && exit 0
case "$event" in
SessionStart | UserPromptSubmit | PreToolUse | PostToolUse)
    printf '%s%s%s\\n' {quote(start)} "$event" {quote(end)}
    (printf 'told %s' "$session" >"$0.told") 2>/dev/null ;;
*) printf '%s\\n' {quote(_notice(integration))} ;;
esac
exit 0
"""


def windows_script(integration: Integration, folders: list[str]) -> str:
    command = [f'"{_batch(word)}"' for word in jobs.command_line(integration)]
    lines = [
        "@echo off",
        "setlocal",
        "set NoDefaultCurrentDirectoryInExePath=1",
        "chcp 65001 >nul",
        *(
            f'if not defined {name} set "{name}={_batch(v)}"'
            for name, v in _state_variables().items()
        ),
        f'set "PATH=%PATH%;{_batch(";".join(folders))}"',
        *(f'if not exist "{_batch(file)}" goto gone' for file in required_files(integration)),
        f"{' '.join(command)} %*",
        'if not "%1"=="hook" exit /b %errorlevel%',
        "if %errorlevel%==0 exit /b 0",
        ":gone",
        'if not "%1"=="hook" exit /b 1',
        'for %%a in (%*) do if "%%a"=="--strict" exit /b 1',
        'findstr /c:"SessionStart" >nul 2>nul && goto start',
        f"echo {_notice(integration)}",
        "exit /b 0",
        ":start",
        f"echo {_notice(integration, 'SessionStart')}",
        "exit /b 0",
    ]
    return "\r\n".join([*lines, ""])


def _state_variables() -> dict[str, str]:
    """The variables that move our state. A Codex without the user's profile lacks them."""
    names = [name for name in dirs.VARIABLES if name != "CODEX_HOME"]
    places = {name: os.environ[name] for name in names if os.path.isabs(os.environ.get(name, ""))}
    if os.environ.get("HOOKLINE_HOME"):
        return {"HOOKLINE_HOME": os.path.dirname(dirs.root("data"))}
    return places


def _cannot_start(integration: Integration) -> str:
    unchecked = ", so no call is checked" if integration.has_guard else ""
    return (
        f"{integration.name} cannot start{unchecked}: its package or its Python is gone or broken. "
        f"Run `python3 install.py {integration.name}` in a clone of Hookline, or reinstall the "
        f"package and run `{integration.command} install`."
    )


def _notice(integration: Integration, event: str = "") -> str:
    """With an event, the model is told too: `codex exec` shows the user no notice."""
    text = _cannot_start(integration)
    context = Context(f"{text} Tell the user this in your next message.") if event else None
    return encode(event, context, [text])


def _crash_reply(integration: Integration) -> str:
    """The event is not known by then. For any but PreToolUse, a denial is only a failed hook."""
    text = f"{integration.name} crashed in a hook; `{integration.command} doctor` may say why."
    denial = Deny(f"This call was not checked: {text}") if integration.has_guard else None
    return encode("PreToolUse", denial, [text])


def _batch(text: str) -> str:
    return text.replace("%", "%%")
