"""Running another program without letting it hold us up or outlive us."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time

from .errors import HooklineError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import threading
    from collections.abc import Iterator, Mapping, Sequence


class ProgramError(HooklineError):
    """A program is missing, or did not finish."""


class ProgramTimeout(ProgramError):
    """A program ran out of time, or its caller was cancelled."""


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
    import tempfile

    deadline = time.monotonic() + timeout
    # From a file, because communicate() stops feeding a pipe once it has timed out.
    with tempfile.TemporaryFile() if input else open(os.devnull, "r+b") as source:
        source.write(input.encode(errors="replace"))
        source.seek(0)
        with started(command, cwd=cwd, env=env, stdin=source.fileno()) as process:
            while time.monotonic() < deadline and not (cancelled and cancelled.is_set()):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=0.05)
                    return subprocess.CompletedProcess(command, process.wait(), output, errors)
    name = " ".join([os.path.basename(command[0]), *command[1:2]])
    raise ProgramTimeout(f"`{name}` did not finish within {timeout:g} s.")


@contextlib.contextmanager
def started(
    command: Sequence[str],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stdin: int = subprocess.PIPE,
) -> Iterator[subprocess.Popen[str]]:
    """A running program with text pipes. It and its children end with the block."""
    program = shutil.which(command[0], path=(env or os.environ).get("PATH"))
    if program is None:
        raise ProgramError(f"`{command[0]}` was not found; install it or put it on PATH.")
    try:
        process = subprocess.Popen(
            [program, *command[1:]],
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise ProgramError(f"Cannot run {program}: {error.strerror}.") from error
    try:
        yield process
    finally:
        end(process)
        with contextlib.suppress(BrokenPipeError), process:
            pass  # Leaving Popen's block closes the pipes and collects the status.


def end(process: subprocess.Popen[str]) -> None:
    """Kill a program that `started` began, with its children."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
