"""Does the two stages' work, either in the updating process or as one of its workers."""

from __future__ import annotations

import gc
import pickle
import signal
import sqlite3
import sys
from typing import Any

from ..resolver.tables import Tables
from . import connect_read_only
from .parsing import Parsed, parse
from .resolving import Resolved, resolve

_RECURSION_LIMIT = 3000


class Worker:
    def __init__(self, root: str, database: str) -> None:
        self._root = root
        self._database = database
        self._stored: tuple[sqlite3.Connection, Tables] | None = None
        self._callers_limit = sys.getrecursionlimit()
        sys.setrecursionlimit(_RECURSION_LIMIT)

    def parse(self, task: tuple[str, bytes]) -> Parsed:
        return parse(self._root, *task)

    def resolve(self, path: str, with_edges: bool = True) -> Resolved:
        if self._stored is None:
            db = connect_read_only(self._database)
            db.execute("BEGIN")
            self._stored = (db, Tables(db))
        return resolve(*self._stored, path, with_edges)

    def close(self) -> None:
        sys.setrecursionlimit(self._callers_limit)
        if self._stored is not None:
            self._stored[0].close()


def main() -> None:
    """Answer batches of tasks until the parent closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Nearly all that we allocate is freed by its count, so frequent collections find nothing.
    gc.set_threshold(100_000, 10, 100)
    worker = Worker(*sys.argv[1:])
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        stage, tasks = pickle.load(sys.stdin.buffer)
        answer: Any
        try:
            answer = [getattr(worker, stage)(task) for task in tasks]
        except sqlite3.Error as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
