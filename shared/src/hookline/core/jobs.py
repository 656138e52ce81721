"""Every start of our own Python, and the detached jobs that outlive a hook."""

from __future__ import annotations

import os
import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from subprocess import Popen

    from .integration import Integration


def python_command(target: str, *arguments: str) -> list[str]:
    """The command that calls `package.module:function`, with our imports and none of a project's.

    The function finds `arguments` in `sys.argv[1:]`, and returns the exit status. A package's name
    alone stands for its `__main__:main`.
    """
    entry = os.path.join(os.path.dirname(os.path.abspath(__file__)), "entry.py")
    libraries = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    # An editable install is on the path only through `site`, which the command goes without.
    packages = [import_module(name.partition(".")[0]).__path__[0] for name in (target, __name__)]
    search_path = dict.fromkeys([*map(os.path.dirname, packages), *libraries])
    return [sys.executable, "-I", "-S", entry, os.pathsep.join(search_path), target, *arguments]


def command_line(integration: Integration) -> list[str]:
    """The start of a command that runs this integration, whatever PATH holds."""
    return python_command(integration.package)


def spawn(
    command: list[str],
    *,
    stdin: int | None = None,
    stdout: int | None = None,
    stderr: int | None = None,
) -> Popen[bytes]:
    """Start a process that can outlive us. A stream that is not given goes to the null device."""
    import subprocess

    null, flags = subprocess.DEVNULL, 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command,
        stdin=stdin or null,
        stdout=stdout or null,
        stderr=stderr or null,
        start_new_session=True,
        creationflags=flags,
    )


def start(integration: Integration, job: str, *arguments: str) -> None:
    """Start one of the declared `jobs` in the current folder, and return at once.

    Codex waits for a hook's streams to close, and a timeout kills its process session, so the
    job gets streams and a session of its own.
    """
    import threading

    command = python_command(integration.package, "job", job, *arguments)
    try:
        wait = _posix_spawn(command)
    except NotImplementedError:  # Windows, or a Python without `setsid`, as conda-forge's is
        wait = spawn(command).wait
    # A long-lived server must collect its jobs. A command hook is gone before they are.
    threading.Thread(target=wait, daemon=True).start()


def run(integration: Integration, job: str, *arguments: str) -> int:
    """The job's side of `start`. Nobody sees its output, so an error goes to the log."""
    try:
        integration.resolve(integration.jobs[job])(*arguments)
    except Exception as error:
        from . import log

        log.exception(integration.name, f"{job} job", error)
        return 1
    return 0


def _posix_spawn(command: list[str]) -> Callable[[], object]:
    """Importing subprocess would cost a hook more than all the rest of its work."""
    if sys.platform == "win32":
        raise NotImplementedError
    streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    pid = os.posix_spawn(command[0], command, os.environ, file_actions=streams, setsid=True)
    return lambda: os.waitpid(pid, 0)
