"""The JSON-RPC loop. Codex starts a server per thread, so it is small and sleeps when idle."""

from __future__ import annotations

import json
import os
import re
import select
import signal
import sys
import threading
import time

from .. import dispatch, log
from ..hook import take_streams
from . import methods
from .methods import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, NoReturn

    from ..integration import Integration

_CLEAN_UP_SECONDS = 1.5
_PIDFD_OPEN = 434  # Linux's number for the system call
_MAX_LINE_BYTES = dispatch.MAX_PAYLOAD_BYTES + 4096


def serve(integration: Integration) -> NoReturn:
    """Answer requests until the input ends, a signal comes or the parent is gone."""
    source, sink = take_streams()
    server = Server(integration, sink)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: server.exit())
    threading.Thread(target=_exit_with_parent, args=(server,), daemon=True).start()
    try:
        server.read(source)
    finally:
        server.exit()


class _Running:
    """A tool call in its thread. One that the client has withdrawn gets no answer."""

    def __init__(self, thread: threading.Thread, cancelled: threading.Event) -> None:
        self.thread = thread
        self.cancelled = cancelled
        self.withdrawn = False


class Server:
    def __init__(self, integration: Integration, sink: BinaryIO) -> None:
        self._integration = integration
        self._sink = sink
        self._writing = threading.Lock()
        self._calls: dict[int | str | None, _Running] = {}

    def read(self, source: BinaryIO) -> None:
        while line := source.readline(_MAX_LINE_BYTES):
            if len(line) == _MAX_LINE_BYTES and not line.endswith(b"\n"):
                self._refuse_oversized(line, source)
            elif not line.isspace():
                self._receive(line)
            del line  # It may be huge, and the next one may be hours away.

    def exit(self) -> NoReturn:
        """Give running calls a moment to end their children, then leave whatever they do."""
        calls = list(self._calls.values())
        for call in calls:
            call.cancelled.set()
        deadline = time.monotonic() + _CLEAN_UP_SECONDS
        for call in calls:
            if call.thread.is_alive():
                call.thread.join(max(0, deadline - time.monotonic()))
        os._exit(0)

    def _receive(self, line: bytes) -> None:
        try:
            message = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            self._send_error(None, methods.PARSE_ERROR, "Not valid JSON")
            return
        match message:
            case {"id": int(id) | str(id), "method": "tools/call"}:
                self._start_call(id, message)
            case {"id": int(id) | str(id), "method": str()}:
                self._answer(id, message, threading.Event())
            case {"method": "notifications/cancelled", "params": {"requestId": int(id) | str(id)}}:
                if call := self._calls.get(id):
                    call.withdrawn = True
                    call.cancelled.set()
            case {"method": str()} | {"result": _} | {"error": _}:
                pass  # Other notifications and responses ask nothing of us.
            case _:
                self._send_error(None, methods.INVALID_REQUEST, "Not a JSON-RPC request")

    def _start_call(self, id: int | str, message: dict[str, Any]) -> None:
        self._calls = {key: call for key, call in self._calls.items() if call.thread.is_alive()}
        cancelled = threading.Event()
        thread = threading.Thread(target=self._answer, args=(id, message, cancelled), daemon=True)
        self._calls[id] = _Running(thread, cancelled)
        thread.start()

    def _answer(self, id: int | str, message: dict[str, Any], cancelled: threading.Event) -> None:
        params = message.get("params") or {}
        try:
            if not isinstance(params, dict):
                raise RequestError(methods.INVALID_PARAMS, "params must be an object")
            result = methods.respond(self._integration, message["method"], params, cancelled)
            self._send(id, result=result)
        except RequestError as error:
            self._send_error(id, error.code, str(error))
        except (Exception, SystemExit) as fault:  # Codex never restarts a server that has died.
            summary = log.exception(self._integration.name, message["method"], fault)
            self._send_error(id, methods.INTERNAL_ERROR, summary)

    def _refuse_oversized(self, start: bytes, source: BinaryIO) -> None:
        rest = start
        while rest and not rest.endswith(b"\n"):
            rest = source.readline(1 << 20)
        head = start[:16384]
        found = re.search(rb'"id":\s*(\d{1,18}|"[\w-]*")', head)
        id = json.loads(found[1]) if found else None
        if re.search(rb'"name":\s*"hook"', head):
            text = dispatch.answer_oversized(self._integration, head)
            self._send(id, result=methods.text_result(text))
        else:
            self._send_error(id, methods.INVALID_REQUEST, "The request is over the limit of 64 MB")

    def _send_error(self, id: int | str | None, code: int, message: str) -> None:
        self._send(id, error={"code": code, "message": message})

    def _send(self, id: int | str | None, **body: object) -> None:
        if (call := self._calls.get(id)) and call.withdrawn:
            return
        line = json.dumps({"jsonrpc": "2.0", "id": id, **body}, ensure_ascii=False)
        with self._writing:
            try:
                self._sink.write(line.encode(errors="replace") + b"\n")
                self._sink.flush()
            except OSError:
                pass  # Codex has gone, and the end of our input follows.


def _exit_with_parent(server: Server) -> None:
    """Our input stays open after Codex is killed if another process has inherited the pipe."""
    if sys.platform == "linux" and (parent := _watch(os.getppid())) >= 0:
        select.select([parent], [], [])
        server.exit()


def _watch(pid: int) -> int:
    """A descriptor that becomes readable when a process ends; -1 if the kernel has none."""
    try:
        if hasattr(os, "pidfd_open"):
            return int(os.pidfd_open(pid))
        import ctypes  # A Python built for older systems, such as conda-forge's, lacks the call.

        return int(ctypes.CDLL(None).syscall(_PIDFD_OPEN, pid, 0))
    except (ImportError, OSError):
        return -1
