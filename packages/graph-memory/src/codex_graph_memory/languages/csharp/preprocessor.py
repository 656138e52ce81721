"""`#if` in C#. The grammar reads one branch and skips the rest, but any may be the one built."""

from __future__ import annotations

import re
from itertools import pairwise

_DIRECTIVE = re.compile(rb"[ \t]*#[ \t]*(if|elif|else|endif)\b")
_NOT_CODE = re.compile(rb"""//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'""")
_MAX_DEPTH = 20


def with_every_branch(source: bytes) -> bytes:
    """`source` with its conditions blanked out.

    Branches that are only parts of a statement cannot follow one another, so of those the last
    alone is kept.
    """
    lines = source.split(b"\n")
    open_conditions: list[list[int]] = []
    for row, line in enumerate(lines):
        match = _DIRECTIVE.match(line)
        if match is None:
            continue
        lines[row] = b" " * len(line)
        if match[1] == b"if":
            open_conditions.append([row])
        elif open_conditions:
            open_conditions[-1].append(row)
            if match[1] == b"endif":
                rows = open_conditions.pop()
                if len(open_conditions) < _MAX_DEPTH:
                    _drop_fragments(lines, rows)
    return b"\n".join(lines)


def _drop_fragments(lines: list[bytes], directives: list[int]) -> None:
    for start, end in pairwise(directives[:-1]):
        if not _is_whole(b"\n".join(lines[start:end])):
            lines[start:end] = [b" " * len(line) for line in lines[start:end]]


def _is_whole(branch: bytes) -> bool:
    code = _NOT_CODE.sub(b"", branch).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and code.endswith((b";", b"}", b"]"))
