"""The script that Codex's files name in place of Python.

Its path holds no version, so an upgrade keeps the hooks' approval. And it outlives the package:
Python exits with 2 when its script is gone, which Codex takes for a denial.
"""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from shlex import join, quote

from .. import dirs, jobs
from ..integration import Integration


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
    notice = json.dumps({"systemMessage": _gone(integration)})
    defaults = "".join(
        f'[ -n "${name}" ] || export {name}={quote(value)}\n' for name, value in _places().items()
    )
    return f"""\
#!/bin/sh
# Written by `{integration.command} install`, which replaces any change.
{defaults}export PATH="${{PATH:-/usr/bin:/bin}}"{quote("".join(f":{f}" for f in folders))}
if [ -x {quote(python)} ] && [ -f {quote(entry)} ]; then
    exec {join(jobs.command_line(integration))} "$@"
fi
case "$*" in serve | *--strict*)
    echo {quote(_gone(integration))} >&2
    exit 1
esac
cat >/dev/null
# Tell each Codex process once.
if [ "$(cat "$0.told" 2>/dev/null)" != "$PPID" ]; then
    printf '%s\\n' {quote(notice)}
    (echo "$PPID" >"$0.told") 2>/dev/null
fi
exit 0
"""


def windows_script(integration: Integration, folders: list[str]) -> str:
    command = [f'"{_batch(word)}"' for word in jobs.command_line(integration)]
    lines = [
        "@echo off",
        "setlocal",
        "chcp 65001 >nul",
        *(f'if not defined {name} set "{name}={_batch(v)}"' for name, v in _places().items()),
        f'set "PATH=%PATH%;{_batch(";".join(folders))}"',
        *(f'if not exist "{_batch(file)}" goto gone' for file in needs(integration)),
        f"{' '.join(command)} %*",
        "exit /b %errorlevel%",
        ":gone",
        'if not "%1"=="hook" exit /b 1',
        'for %%a in (%*) do if "%%a"=="--strict" exit /b 1',
        f"echo {json.dumps({'systemMessage': _gone(integration)})}",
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


def _gone(integration: Integration) -> str:
    return (
        f"{integration.name} is registered with Codex, but its package is gone. "
        f"Install it again; `{integration.command} uninstall` then removes it for good."
    )


def _batch(text: str) -> str:
    return text.replace("%", "%%")
