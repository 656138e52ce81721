"""Spreads an update's files over the cores.

The workers are plain child processes on pipes. Unlike multiprocessing's, they end when the parent
is killed, inherit neither its lock nor its database, and one that a grammar crashes or hangs costs
a single file.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from .._hookline.core import jobs

_MAX_WORKERS = 16
_BATCH = 24
_BATCH_SECONDS = 120


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(count or 1, _MAX_WORKERS)


class _Child:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, stage: str, tasks: Sequence[Any]) -> list[Any] | None:
        """The answers, or None if the tasks crashed or hung the process."""
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        process = self._process
        assert process.stdin and process.stdout
        timer = threading.Timer(_BATCH_SECONDS, process.kill)
        timer.start()
        try:
            pickle.dump((stage, tasks), process.stdin)
            process.stdin.flush()
            answer: list[Any] | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            return None
        finally:
            timer.cancel()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process as process:
                process.kill()
            self._process = None


class Pool:
    def __init__(self, root: str, database: str, size: int) -> None:
        self._size = size
        self._threads = ThreadPoolExecutor(size)
        command = jobs.python_command(f"{__package__}.worker:main", root, database)
        self._children = [_Child(command) for _ in range(size)]
        self._idle: SimpleQueue[_Child] = SimpleQueue()
        for child in self._children:
            self._idle.put(child)

    def map(self, stage: str, tasks: Sequence[Any]) -> Iterator[Any]:
        """Each task's answer, in order. None for a task that no worker survives."""
        started: deque[Future[list[Any]]] = deque()
        for start in range(0, len(tasks), _BATCH):
            started.append(self._threads.submit(self._run, stage, tasks[start : start + _BATCH]))
            if len(started) > 6 * self._size:
                yield from started.popleft().result()
        while started:
            yield from started.popleft().result()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for child in self._children:
            child.close()

    def _run(self, stage: str, tasks: Sequence[Any]) -> list[Any]:
        child = self._idle.get()
        try:
            answers = child.ask(stage, tasks)
            if answers is None:
                if child.ask(stage, []) is None:
                    raise RuntimeError("the index's worker processes do not start")
                answers = [(child.ask(stage, [task]) or [None])[0] for task in tasks]
            return answers
        finally:
            self._idle.put(child)
