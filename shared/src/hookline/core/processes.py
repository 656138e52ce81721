"""Running another program without letting it hold us up or outlive us.

Hooks run outside Codex's sandbox and inside the user's project, so a program is never taken from
the current folder. `shutil.which` and `subprocess` would do that on Windows, and wherever PATH has
an empty or relative entry.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading

from .errors import HooklineError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any


class ProgramError(HooklineError):
    """A program is missing, or did not finish."""


class ProgramTimeout(ProgramError):
    """A program ran out of time, or its caller was cancelled."""


def which(name: str, env: Mapping[str, str] | None = None) -> str | None:
    """The absolute path of a program on PATH. A name with a folder in it is taken as a path."""
    env = os.environ if env is None else env
    suffixes = [""]
    if sys.platform == "win32":
        known = (env.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
        if os.path.splitext(name)[1].lower() not in filter(None, known):
            suffixes = list(filter(None, known))
    for folder in [""] if os.path.dirname(name) else _search_path(env):
        for suffix in suffixes:
            path = os.path.join(folder, name + suffix)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return os.path.abspath(path)
    return None


def environment(env: Mapping[str, str] | None = None) -> dict[str, str]:
    """`env`, by default our own, such that a child does not search the current folder either."""
    env = dict(os.environ if env is None else env)
    env["PATH"] = os.pathsep.join(_search_path(env)) or os.path.dirname(sys.executable)
    if sys.platform == "win32":
        env["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    return env


def _search_path(env: Mapping[str, str]) -> list[str]:
    folders = (folder.strip('"') for folder in env.get("PATH", os.defpath).split(os.pathsep))
    return [folder for folder in folders if os.path.isabs(folder)]


def run(
    command: Sequence[str],
    *,
    timeout: float,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    input: str = "",
    cancelled: threading.Event | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run a program to its end. Its exit status is for the caller to judge."""
    with started(command, cwd=cwd, env=env) as process:
        if cancelled:
            threading.Thread(target=_end_on, args=(cancelled, process), daemon=True).start()
        done = _finish(process, command, input, timeout)
    if cancelled and cancelled.is_set():
        raise ProgramTimeout(f"`{os.path.basename(command[0])}` was cancelled.")
    return done


def run_bytes(
    command: Sequence[str],
    *,
    timeout: float,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    input: bytes = b"",
) -> subprocess.CompletedProcess[bytes]:
    """Like `run`, with nothing encoded or decoded."""
    with started(command, cwd=cwd, env=env, text=False) as process:
        return _finish(process, command, input, timeout)


def _finish(
    process: subprocess.Popen[Any], command: Sequence[str], input: str | bytes, timeout: float
) -> subprocess.CompletedProcess[Any]:
    try:
        output, errors = process.communicate(input, timeout)
    except subprocess.TimeoutExpired:
        name = " ".join([os.path.basename(command[0]), *command[1:2]])
        raise ProgramTimeout(f"`{name}` did not finish within {timeout:g} s.") from None
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _end_on(cancelled: threading.Event, process: subprocess.Popen[Any]) -> None:
    while process.returncode is None:
        if cancelled.wait(0.05) and process.returncode is None:
            end(process)
            return


@contextlib.contextmanager
def started(
    command: Sequence[str],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    text: bool = True,
) -> Iterator[subprocess.Popen[Any]]:
    """A running program with pipes. It and its children end with the block."""
    program = which(command[0], env)
    if program is None:
        raise ProgramError(f"`{command[0]}` was not found; install it or put it on PATH.")
    try:
        process = subprocess.Popen(
            [program, *command[1:]],
            cwd=cwd,
            env=environment(env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8" if text else None,
            errors="replace" if text else None,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:  # ValueError is for a NUL in an argument.
        cause = getattr(error, "strerror", error)
        raise ProgramError(f"Cannot run {program}: {cause}.") from error
    try:
        yield process
    finally:
        end(process)
        if sys.platform == "win32":
            # There a pipe cannot be closed during a read, which a surviving child keeps going.
            closing = threading.Thread(target=_close, args=(process,), daemon=True)
            closing.start()
            closing.join(1)
        else:
            _close(process)


def _close(process: subprocess.Popen[Any]) -> None:
    with contextlib.suppress(OSError), process:
        pass  # Leaving Popen's block closes the pipes and collects the status.


def end(process: subprocess.Popen[Any]) -> None:
    """Kill a program that `started` began, with its children."""
    if sys.platform != "win32" or process.poll() is None:
        kill_tree(process.pid)
    if sys.platform == "win32":
        with contextlib.suppress(OSError):
            process.kill()  # `taskkill` may have failed.


def kill_tree(pid: int) -> None:
    """Kill a process that leads a session of its own, with its children."""
    if sys.platform == "win32":
        taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        command, null = [taskkill, "/F", "/T", "/PID", str(pid)], subprocess.DEVNULL
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(command, stdin=null, stdout=null, stderr=null, timeout=3)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
