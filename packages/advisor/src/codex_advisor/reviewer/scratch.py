"""A temporary folder, and the processes that run in it until a deadline."""

from __future__ import annotations

import contextlib
import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .._hookline.core import jobs, processes
from ..failures import Code, Failure
from . import watchdog

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Deadline:
    at: float  # on the monotonic clock
    is_cancelled: Callable[[], bool]

    @classmethod
    def after(cls, seconds: float, is_cancelled: Callable[[], bool] = lambda: False) -> Deadline:
        return cls(time.monotonic() + seconds, is_cancelled)

    def share(self, fraction: float) -> Deadline:
        """An earlier deadline, which takes a fraction of the time that is left."""
        return Deadline.after((self.at - time.monotonic()) * fraction, self.is_cancelled)

    def check(self) -> None:
        if self.is_cancelled():
            raise Failure(Code.CANCELLED, "The review was cancelled. Call again to get one.")
        if time.monotonic() >= self.at:
            raise Failure(
                Code.TIMEOUT,
                "The reviewer did not answer in time. Raise timeoutSeconds in advisor.json, or"
                " choose a lower effort.",
            )


@dataclass(frozen=True)
class Finished:
    exit_code: int
    stdout: bytes
    stderr: bytes


class Scratch:
    """Neither the folder nor a process started with `run` outlives the `with` block."""

    def __enter__(self) -> Self:
        self._running: subprocess.Popen[bytes] | None = None
        self._watchdog = jobs.spawn(
            jobs.python_command(f"{watchdog.__name__}:main"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._watchdog.stdout is not None
        if not (announced := self._watchdog.stdout.readline()):
            self._watchdog.communicate()
            raise OSError("cannot create a temporary folder")
        self.folder = Path(json.loads(announced))
        self.home = self.folder / "home"
        self.codex_home = self.home / ".codex"
        self.workspace = self.folder / "workspace"
        self.temp = self.folder / "tmp"
        for folder in (self.codex_home, self.workspace, self.temp):
            folder.mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._watchdog.communicate()
        if self._running:
            self._running.kill()  # in case something ended the watchdog first
            self._running.wait()

    def run(
        self,
        command: list[str],
        environment: dict[str, str],
        deadline: Deadline,
        stdin: str = "",
        watch: Callable[[bytes], object] | None = None,
    ) -> Finished:
        """Run a command to its end. `watch` sees its output as it grows, and may raise."""
        deadline.check()
        # Files rather than pipes: they never block, whoever holds them open.
        given, out, err = (self.folder / name for name in ("stdin", "stdout", "stderr"))
        given.write_bytes(stdin.encode())
        with given.open("rb") as source, out.open("wb") as sink, err.open("wb") as errors:
            process = subprocess.Popen(
                command,
                cwd=self.workspace,
                env=environment,
                stdin=source,
                stdout=sink,
                stderr=errors,
                start_new_session=True,
            )
        self._track(process)
        seen = 0
        while process.poll() is None:
            deadline.check()
            if watch and (size := out.stat().st_size) > seen:
                seen = size
                watch(out.read_bytes())
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        processes.kill_tree(process.pid)
        self._track(None)
        return Finished(process.returncode, out.read_bytes(), err.read_bytes())

    def _track(self, process: subprocess.Popen[bytes] | None) -> None:
        assert self._watchdog.stdin is not None
        self._running = process
        self._watchdog.stdin.write(b"%d\n" % (process.pid if process else 0))
        self._watchdog.stdin.flush()
