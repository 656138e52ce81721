"""Starting, finding and ending the processes of one scenario."""

import contextlib
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Only a hang should reach this, however busy the machine is.
TIMEOUT = 300


def run(argv, *, cwd, env, stdin="", check=True, timeout=TIMEOUT):
    """Run a program to its end. With `check`, a failure shows all that it printed."""
    argv = [str(word) for word in argv]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        argv, cwd=cwd, env=env, encoding="utf-8", start_new_session=True, **pipes
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except BaseException:
            kill_group(process)
            raise
    if check and process.returncode:
        raise AssertionError(f"{argv} exited with {process.returncode}\n{stdout}\n{stderr}")
    return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)


def kill_group(process):
    if os.name == "nt":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@dataclass(frozen=True)
class Process:
    pid: int
    argv: list
    resident_bytes: int


def working_in(folder):
    """The processes that run in this folder or name it in their arguments. Linux only."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended, or is another user's
            argv = os.fsdecode((entry / "cmdline").read_bytes()).split("\0")[:-1]
            places = [f"{(entry / 'cwd').readlink()}/", *argv]
            if any(f"{folder}/" in place for place in places):
                pages = int((entry / "statm").read_text().split()[1])
                found.append(Process(int(entry.name), argv, pages * os.sysconf("SC_PAGE_SIZE")))
    return found
