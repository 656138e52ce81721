"""Jupyter notebooks. Each line of code keeps the number of the line of JSON that holds it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from . import python
from .base import Unreadable

_SOURCE = re.compile(r'(?<!\\)"source"\s*:\s*')
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_RUNS_PYTHON = r"(?:time|timeit|prun|capture|debug)\b"
_LINE_MAGIC = re.compile(rf"^(\s*)%{_RUNS_PYTHON}(?:\s+-\w(?: ?\d+)?)*\s*")
_SHELL = re.compile(r"^(\s*)(?:[\w, ]+=\s*)?(?:%[%a-zA-Z]|!(?!=)|\?).*|^(\s*)[\w.]+\?\??\s*$")


def _decode(data: bytes) -> str:
    written = data.decode("utf-8-sig", errors="replace")
    try:
        notebook = json.loads(written)
        metadata = notebook.get("metadata", {})
        kernel = metadata.get("kernelspec", {}).get("language")
        if (kernel or metadata.get("language_info", {}).get("name", "python")).lower() != "python":
            raise Unreadable("unsupported")
        pieces = list(_code(written, notebook["cells"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable("unparsable") from None
    lines: list[str] = []
    row = position = 0
    for start, code in pieces:
        row += written.count("\n", position, start)
        position = start
        lines += [""] * (row - len(lines)) + [_as_python(line) for line in code.splitlines()]
    return "\n".join(lines) + "\n"


def _code(written: str, cells: list[dict[str, Any]]) -> Iterator[tuple[int, str]]:
    """Each string of Python, after its position."""
    keys, decoder = _SOURCE.finditer(written), json.JSONDecoder()
    for cell in cells:
        for key in keys:  # an output or the metadata may have such a key too
            source, end = decoder.raw_decode(written, key.end())
            if source == cell["source"]:
                is_other = re.match(rf"\s*%%(?!{_RUNS_PYTHON})", "".join(source))
                if cell["cell_type"] == "code" and not is_other:
                    strings = _STRING.finditer(written, key.end(), end)
                    yield from ((each.start(), json.loads(each[0])) for each in strings)
                break


def _as_python(line: str) -> str:
    return _SHELL.sub(r"\1\2pass", _LINE_MAGIC.sub(r"\1", line))


LANGUAGE = replace(python.LANGUAGE, decode=_decode)
