"""A small process that clears up after a reviewer, however the advisor itself ends.

It makes a folder and prints its path. Each line on its input is the id of the process now running
there, or 0. When the input closes, as it does even if the advisor is killed outright, it ends that
process with its children and deletes the folder.
"""

import base64
import json
import os
import shutil
import sys
import tempfile
import time

from .._hookline.core import processes

REFRESH_GRACE_SECONDS = 5
_REFRESH_WINDOW_SECONDS = 300


def main() -> None:
    folder = tempfile.mkdtemp(prefix="codex-advisor-")
    running = 0
    try:
        print(json.dumps(folder), flush=True)
        for line in sys.stdin:
            running = int(line)
    finally:
        if running:
            _let_refresh_finish(os.path.join(folder, "home", ".codex", "auth.json"))
            processes.kill_tree(running)
        _remove(folder)


def _let_refresh_finish(login: str) -> None:
    """Codex killed between spending a refresh token and saving the next would log the user out."""
    give_up = time.monotonic() + REFRESH_GRACE_SECONDS
    while _may_be_refreshing(login) and time.monotonic() < give_up:
        time.sleep(0.05)


def _may_be_refreshing(login: str) -> bool:
    try:
        with open(login, "rb") as file:
            data = file.read()
        if not data:  # being rewritten this instant
            return True
        claims = json.loads(data)["tokens"]["access_token"].split(".")[1]
        expiry = float(json.loads(base64.urlsafe_b64decode(claims + "=="))["exp"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    return expiry < time.time() + _REFRESH_WINDOW_SECONDS


def _remove(folder: str) -> None:
    # A process that was just killed can still create a file, or on Windows hold one open.
    for _ in range(50):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(0.05)
