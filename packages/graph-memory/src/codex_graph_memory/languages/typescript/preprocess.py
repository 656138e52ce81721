"""Rewrites valid TypeScript that the grammar cannot read, keeping every byte's position."""

import re

_VARIANCE = re.compile(rb"(?<=[<,/])(\s*)((?:in\s+out|in|out)(?= +[A-Z_$]))")
_TYPE_STAR = re.compile(rb"(?<=export)(\s+)(type)(?=\s+\*)")
_IMPORTED_TYPE = re.compile(
    rb"""(?<=<typeof )import\(['"][^'"\n]*['"]\)|import\(['"][^'"\n]*['"]\)(?=\.[A-Z]\w*[<\[])"""
)
_GENERIC_SIGNATURE = re.compile(rb"\s+<($|(const )?[A-Z]\w*(\s*[,=]| extends |>\())")
_ENDS_A_TYPE = re.compile(rb"[\w)\]}]$|[^=]>$")


def preprocess(source: bytes) -> bytes:
    for pattern in (_VARIANCE, _TYPE_STAR):
        source = pattern.sub(lambda found: found[1] + re.sub(rb"\S", b" ", found[2]), source)
    source = _IMPORTED_TYPE.sub(lambda found: b"_" * len(found[0]), source)
    return _separate_signatures(source)


def _separate_signatures(source: bytes) -> bytes:
    """Without semicolons, `<T>(x: T): R` reads as the type arguments of the line above."""
    lines = source.split(b"\n")
    previous = b""
    for number, line in enumerate(lines):
        if _GENERIC_SIGNATURE.match(line) and _ENDS_A_TYPE.search(previous[-2:]):
            lines[number] = b";" + line[1:]
        code = line.partition(b"//")[0].strip()
        if code and not code.startswith((b"/*", b"*")):
            previous = code
    return b"\n".join(lines)
