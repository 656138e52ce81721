"""Searches files for a regular expression. Run as a script, with its request as JSON on stdin.

It has a process of its own because a pattern can take for ever, and `re` cannot be interrupted.
"""

import codecs
import json
import os
import re
import stat
import sys

_LARGEST_FILE = 2_000_000
_LONGEST_SNIPPET = 200


def search(pattern: str, flags: int, paths: list[str], most: int) -> dict[str, object]:
    compiled = re.compile(pattern, flags | re.MULTILINE)
    hits: list[tuple[str, int, str]] = []
    total = files = 0
    for path in paths:
        text = text_of(path)
        if not compiled.search(text):
            continue
        before = total
        for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
            if match := compiled.search(line):
                total += 1
                if total <= most:
                    start = max(match.start() - 80, 0) if len(line) > _LONGEST_SNIPPET else 0
                    hits.append((path, number, line[start : start + _LONGEST_SNIPPET].strip()))
        files += total > before
    return {"hits": hits, "total": total, "files": files}


def text_of(path: str, largest: int = _LARGEST_FILE) -> str:
    """Nothing for links, which may leave the project, and for binary, huge or vanished files."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > largest:
            return ""
        with open(path, "rb") as file:
            data = file.read()
    except OSError:
        return ""
    text = decode(data)
    return "" if "\0" in text else text


def decode(data: bytes) -> str:
    """Text with the lines that the index counts."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


if __name__ == "__main__":
    json.dump(search(**json.load(sys.stdin)), sys.stdout)
