"""Slow work, done by a detached process that outlives its hook and ends by itself."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .integration import Integration


def command_line(integration: Integration) -> list[str]:
    """The start of a command that runs this integration, whatever PATH holds."""
    entry = os.path.join(os.path.dirname(os.path.abspath(__file__)), "entry.py")
    libraries = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    # An editable install is on the path only through `site`, which the command goes without.
    packages = [integration.folder, __import__(__name__.partition(".")[0]).__path__[0]]
    search_path = dict.fromkeys([*map(os.path.dirname, packages), *libraries])
    return [sys.executable, "-I", "-S", entry, os.pathsep.join(search_path), integration.package]


def start(integration: Integration, job: str, *arguments: str) -> None:
    """Start one of the declared `jobs` in the current folder, and return at once.

    Codex waits for a hook's streams to close, and a timeout kills its process session, so the
    job gets streams and a session of its own.
    """
    command = [*command_line(integration), "job", job, *arguments]
    try:
        wait = _spawn(command)
    except NotImplementedError:
        wait = _popen(command)
    # A long-lived server must collect its jobs. A command hook is gone before they are.
    if threading := sys.modules.get("threading"):
        threading.Thread(target=wait, daemon=True).start()


def run(integration: Integration, job: str, *arguments: str) -> int:
    """The job's side of `start`. Nobody sees its output, so a fault goes to the log."""
    try:
        integration.resolve(integration.jobs[job])(*arguments)
    except Exception as fault:
        from . import log

        log.exception(integration.name, f"{job} job", fault)
        return 1
    return 0


def _spawn(command: list[str]) -> Callable[[], object]:
    """Importing subprocess would cost a hook more than all the rest of its work."""
    if sys.platform == "win32":
        raise NotImplementedError
    streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    pid = os.posix_spawn(command[0], command, os.environ, file_actions=streams, setsid=True)
    return lambda: os.waitpid(pid, 0)


def _popen(command: list[str]) -> Callable[[], object]:
    """For Windows, and for a Python built without `setsid`, as conda-forge's is."""
    import subprocess

    null, flags = subprocess.DEVNULL, 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, start_new_session=True, creationflags=flags
    ).wait
