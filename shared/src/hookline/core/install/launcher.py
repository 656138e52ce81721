"""The script that Codex's files name in place of Python.

Its path holds no version, so an upgrade keeps the hooks' approval. And it outlives the package:
when Python cannot start, it tells the user and the model, where Codex would say nothing.
"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from shlex import join, quote

from .. import dirs, jobs
from ..events import PARENT_VARIABLE
from ..integration import Integration
from ..replies import Context, Deny, encode


def path(integration: Integration) -> Path:
    suffix = ".cmd" if sys.platform == "win32" else ""
    return Path(dirs.root("data"), "bin", integration.command + suffix)


def needs(integration: Integration) -> list[str]:
    """The Python and the entry script that a launcher written now would start."""
    python, _, _, entry, *_ = jobs.command_line(integration)
    return [python, entry]


def script(integration: Integration, programs: Iterable[str]) -> bytes:
    """`programs` are paths. Their folders join PATH, which the desktop app leaves bare."""
    folders = list(dict.fromkeys(os.path.dirname(program) for program in programs))
    write = windows_script if sys.platform == "win32" else posix_script
    return os.fsencode(write(integration, folders))


def posix_script(integration: Integration, folders: list[str]) -> str:
    python, entry = needs(integration)
    run = f'{join(jobs.command_line(integration))} "$@"'
    defaults = "".join(
        f'[ -n "${name}" ] || export {name}={quote(value)}\n' for name, value in _places().items()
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
        *(f'if not defined {name} set "{name}={_batch(v)}"' for name, v in _places().items()),
        f'set "PATH=%PATH%;{_batch(";".join(folders))}"',
        *(f'if not exist "{_batch(file)}" goto gone' for file in needs(integration)),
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


def _places() -> dict[str, str]:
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
