"""One-time allowances. Each is a file, so that only one of two calls at once can take it."""

from __future__ import annotations

import os
import time

from .._hookline.core import dirs, files
from .._hookline.core.events import PreToolUse
from ..rules.stored import NAME

FORMAT = 1
LIFETIME_SECONDS = 3600


def call_of(event: PreToolUse, text: str) -> str:
    """The same for the same call in the same place. Its fingerprint is the denial's key."""
    return repr((event.project.root, event.cwd, event.tool_name, text))


def code_of(key: str) -> str:
    return key[:8]


def _folder() -> str:
    return os.path.join(dirs.data_dir(NAME), "allowances")


def grant(key: str) -> None:
    folder = dirs.make_private(_folder())
    for name in os.listdir(folder):
        if not _is_fresh(os.path.join(folder, name)):
            files.remove(os.path.join(folder, name))
    files.write_json(os.path.join(folder, key), {"version": FORMAT})


def use(event: PreToolUse, text: str) -> bool:
    """Take the allowance for a call, or find that this same call has taken it already.

    Codex fires a hook once for each place where it is registered, and fires again, under
    another id, for a patch that it finds in a shell command.
    """
    patch = text.partition("*** Begin Patch")[2].partition("*** End Patch")[0]
    if event.patch is not None and _is_fresh(_receipt(event, patch)):
        return True
    call = call_of(event, text)
    taken = _receipt(event, call + (event.tool_use_id or os.urandom(8).hex()))
    try:
        os.rename(files.keyed_path(_folder(), call), taken)
    except OSError:
        pass
    if not _is_fresh(taken):
        return False
    if patch and event.patch is None:
        files.write_json(_receipt(event, patch), {"version": FORMAT})
    return True


def _receipt(event: PreToolUse, what: str) -> str:
    name = files.fingerprint(f"{event.session_id} {event.turn_id} {what}")
    return os.path.join(_folder(), f"used-{name}")


def _is_fresh(path: str) -> bool:
    try:
        return time.time() - os.path.getmtime(path) < LIFETIME_SECONDS
    except OSError:
        return False
