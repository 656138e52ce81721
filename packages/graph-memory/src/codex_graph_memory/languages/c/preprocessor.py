"""Includes, and the macros that stand in the grammar's way."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Node

from ...expressions import OUTSIDE, UNKNOWN, Expr
from ..base import Project, nearest
from ..syntax import parse

_MACRO = rb"(?:[A-Z_][A-Z0-9_]{2,80}\b|__\w{1,40})(?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,200}\))?"
_BLANKS = rb"[ \t]{0,40}"

# `class EXPORT Name {` parses without an error, as a function.
_IN_CLASS_HEAD = re.compile(rb"\b(?:class|struct) (%b) \w+\s{0,40}(?:final\b|:(?!:)|\{)" % _MACRO)
# `BEGIN_NAMESPACE`, `Q_OBJECT`: alone on a line, before something that cannot continue it.
_ALONE = re.compile(
    rb"^%b(%b)%b\r?$(?=\s{0,200}(?:[#/A-Za-z}]|\Z))" % (_BLANKS, _MACRO, _BLANKS), re.MULTILINE
)
_IN_DECLARATION = (
    # `void lock() ACQUIRE(mutex);`, `int count GUARDED_BY(mutex);`
    re.compile(
        rb"(?<=[\w)])(?<!return)(?<!else)\s{1,40}(%b)(?=\s{0,40}[;{=,]| [A-Z_]{3})" % _MACRO
    ),
    # `EXPORT int open(...)`, `static INLINE int`, `int WINAPI main(...)`
    re.compile(
        rb"(?:^|(?<=static )|(?<=extern ))%b(%b)(?! [A-Z_]+ \w+\()(?= [\w:<>]+[ *&]+[\w~])"
        % (_BLANKS, _MACRO)
    ),
    re.compile(rb"(?<=[\w*] )(?<!static )(?<!const )(?<!extern )(%b)(?= \w+\()" % _MACRO),
)
_STRINGS = re.compile(r'"(?:[^"\\\n]|\\.)*"|/\*.*?(?:\*/|\Z)', re.DOTALL)
_CALLED = re.compile(r"(?<![\w.>#:])(?<!## )([A-Za-z_]\w*)[ \t]*\(")
_KEYWORDS = frozenset({"if", "for", "while", "switch", "return", "sizeof", "void", "int", "do"})


def find_header(project: Project, importer: str, spec: str) -> str | Expr:
    """The include paths are in the build, so go by how the header's path ends."""
    name = spec[1:-1]
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    if spec.startswith('"') and project.has_file(beside):
        return beside
    named = project.files_named(posixpath.basename(name))
    # A bare `<time.h>` is the system's, unless the project has it in an include folder.
    ending = f"/include/{name}" if spec.startswith("<") and "/" not in name else f"/{name}"
    found = nearest(importer, [path for path in named if f"/{path}".endswith(ending)])
    if len(found) == 1:
        return found[0]
    return UNKNOWN if found else OUTSIDE


def without_macros(path: str, source: bytes, root: Node) -> Node:
    """The tree of `source` with the macros that derail its parse blanked out."""
    grammar = (tree_sitter_c if path.endswith(".c") else tree_sitter_cpp).language
    spans = [match.span(1) for match in _IN_CLASS_HEAD.finditer(source)]
    if root.has_error:
        spans += [
            m.span(1) for m in _ALONE.finditer(source) if not _is_continued(source, m.start())
        ]
    if spans:
        source = _blanked(source, spans)
        root = parse(grammar, source)
    if spans := list(_macros_at_errors(source, root)):
        root = parse(grammar, _blanked(source, spans))
    return root


def _is_continued(source: bytes, line_start: int) -> bool:
    """Whether a line goes on from the one above, as the last name in a list or a macro does."""
    above = source[max(line_start - 200, 0) : line_start].rstrip()
    return above.endswith((b",", b"\\", b"(", b"=", b"static", b"|"))


def _macros_at_errors(source: bytes, root: Node) -> Iterator[tuple[int, int]]:
    rows = _rows_with_errors(root)
    start = 0
    for row, line in enumerate(source.split(b"\n") if rows else []):
        if row in rows and not line.lstrip().startswith(b"#") and not line.endswith(b"\\"):
            # From the line above, since an annotation may have a line of its own.
            lead = len(line) - len(line.lstrip()) if source[start - 2 : start - 1] == b")" else 0
            offset = start - 2 if lead else start
            stretch = source[offset : start + len(line)]
            for match in (m for pattern in _IN_DECLARATION for m in pattern.finditer(stretch)):
                yield offset + match.start(1), offset + match.end(1)
        start += len(line) + 1


def _rows_with_errors(root: Node) -> set[int]:
    rows = set()
    waiting = [root] if root.has_error else []
    for node in waiting:
        if node.is_error or node.is_missing:
            rows |= {node.start_point[0], node.end_point[0], node.end_point[0] + 1}
        waiting += [child for child in node.children if child.has_error]
    return rows


def _blanked(source: bytes, spans: list[tuple[int, int]]) -> bytes:
    result = bytearray(source)
    for start, end in spans:
        result[start:end] = b" " * (end - start)
    return bytes(result)


def names_called(body: str) -> Iterator[tuple[int, str]]:
    """The functions and macros that a macro's body calls, each with its line within the body."""
    code = _STRINGS.sub(lambda match: "\n" * match[0].count("\n"), body)
    for row, line in enumerate(code.split("\n")):
        yield from ((row, name) for name in _CALLED.findall(line) if name not in _KEYWORDS)
