"""The `command` transport: one payload on standard input, one answer on standard output."""

from __future__ import annotations

import gc
import json
import os

from . import dispatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import BinaryIO, NoReturn

    from .integration import Integration


def run_hook(integration: Integration, flags: Sequence[str]) -> NoReturn:
    """Answer one event and end the process, so a handler must close what it has opened."""
    # Codex waits for this process, and tidying memory would take a fifth of its short life.
    gc.disable()
    source, sink = take_streams()
    with source, sink:
        sink.write(_answer(integration, source, flags).encode())
    os._exit(0)


def take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep standard input and output for Codex's protocol alone.

    One stray line before a denial makes Codex run the call, so whatever a handler or its
    children print goes to standard error instead.
    """
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return source, sink


def _answer(integration: Integration, source: BinaryIO, flags: Sequence[str]) -> str:
    content = source.read(dispatch.MAX_PAYLOAD_BYTES + 1)
    if len(content) > dispatch.MAX_PAYLOAD_BYTES:
        while source.read(1 << 20):  # Codex must be able to finish writing.
            pass
        return dispatch.answer_oversized(integration, content[:16384])
    try:
        payload = json.loads(content.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return dispatch.answer_unreadable(
            integration, "it is not valid JSON", flags, content[:16384]
        )
    return dispatch.answer(integration, payload, flags)
