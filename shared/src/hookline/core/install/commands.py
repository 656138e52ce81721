"""The commands that we write into Codex's files, and how to know them again."""

import json
import shlex
import sys
from collections.abc import Sequence

from ..entries import WINDOWS_CALL
from ..integration import Hook, Integration
from . import launcher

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
    anywhere = _windows_anywhere(integration, hook.key, arguments)
    if portable:
        script = f"{_FIND_LAUNCHER}cat >/dev/null{_echo_hint(integration, hook)}"
        command = shlex.join(["sh", "-c", script, integration.command, *arguments])
        return {"command": command, "commandWindows": anywhere}
    path = str(launcher.path(integration))
    if sys.platform == "win32":
        return dict.fromkeys(("command", "commandWindows"), windows_command(path, arguments))
    return {"command": shlex.join([path, *arguments]), "commandWindows": anywhere}


def windows_command(path: str, arguments: Sequence[str]) -> str:
    """PowerShell would take a leading quoted path for a string, so cmd goes first."""
    return " ".join([*WINDOWS_CALL, f'"{path}"', *arguments])


def server_command(integration: Integration, *, portable: bool) -> dict[str, object]:
    if not portable:
        return {"command": str(launcher.path(integration)), "args": ["serve"]}
    script = f"{_FIND_LAUNCHER}echo {shlex.quote(_hint(integration))} >&2; exit 1"
    return {"command": "sh", "args": ["-c", script, integration.command, "serve"]}


def _windows_anywhere(integration: Integration, key: str, arguments: Sequence[str]) -> str:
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
    return f"; echo {shlex.quote(json.dumps(output))}"


def _hint(integration: Integration) -> str:
    return (
        f"This project uses {integration.name}, which is not installed here. In a clone of "
        f"Hookline, run: python3 install.py {integration.name} --repo PROJECT_FOLDER"
    )
