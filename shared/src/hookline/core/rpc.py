"""The client's side of JSON-RPC over a program's standard input and output."""

import contextlib
import json
import queue
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from . import processes
from .processes import ProgramError


class Client:
    def __init__(self, process: "subprocess.Popen[str]", timeout: float) -> None:
        self._process = process
        self._timeout = timeout
        self._lines: queue.Queue[str] = queue.Queue()
        self._stderr: queue.Queue[str] = queue.Queue()
        self._last_id = 0
        for stream, lines in ((process.stdout, self._lines), (process.stderr, self._stderr)):
            threading.Thread(target=_forward, args=(stream, lines), daemon=True).start()

    def request(self, method: str, params: Mapping[str, object]) -> Any:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        while True:
            message = self._receive(method)
            if message.get("id") != self._last_id or "method" in message:
                continue
            if "error" in message:
                raise ProgramError(f"{method} was refused: {message['error'].get('message')}")
            return message.get("result")

    def notify(self, method: str) -> None:
        self._send({"method": method})

    def _send(self, message: Mapping[str, object]) -> None:
        # If the program has gone, the wait for its answer finds out and says why.
        with contextlib.suppress(OSError):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def _receive(self, method: str) -> dict[str, Any]:
        try:
            line = self._lines.get(timeout=self._timeout)
            if not line:
                errors = list(iter(lambda: self._stderr.get(timeout=1), ""))
                raise ProgramError(f"It ended without an answer. {''.join(errors[-3:])}".strip())
            return dict(json.loads(line))
        except queue.Empty:
            raise ProgramError(f"{method} got no answer within {self._timeout:g} s.") from None
        except (ValueError, TypeError):
            raise ProgramError(f"The answer to {method} was not JSON-RPC.") from None


@contextlib.contextmanager
def connect(
    command: Sequence[str], *, cwd: Path, env: Mapping[str, str], timeout: float
) -> Iterator[Client]:
    with processes.started(command, cwd=cwd, env=env) as process:
        yield Client(process, timeout)


def _forward(stream: IO[str], lines: "queue.Queue[str]") -> None:
    with contextlib.suppress(ValueError):  # The stream is closed when the conversation ends.
        for line in stream:
            lines.put(line)
    lines.put("")
