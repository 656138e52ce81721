import subprocess

import pytest

from hookline.core import dirs, files
from hookline.core.text import decode, in_codex, listed, one_line, plural


@pytest.mark.parametrize(
    ("text", "limit", "line"),
    [
        (" a\r\n\tb\u2028c ", None, "a b c"),
        ("a\x1b[2Jb\u202ec", None, "a[2Jbc"),
        ("sys\u200dtem \u200c", None, "system "),
        ("\u06cc\u200c\u062e 👩\u200d💻", None, "\u06cc\u200c\u062e 👩\u200d💻"),
        ("größer", 6, "größer"),
        ("größere", 6, "größe…"),
    ],
)
def test_one_line(text, limit, line):
    assert one_line(text, limit) == line


def test_plural():
    assert [plural(count, "file") for count in (0, 1, 2000)] == ["0 files", "1 file", "2,000 files"]
    assert [plural(count, "entry", "entries") for count in (1, 2)] == ["1 entry", "2 entries"]


@pytest.mark.parametrize("state", ["plain", "it's $HOME; my ~ state", "../outside the home"])
def test_a_line_for_codex_runs_with_no_path(home, monkeypatch, state):
    monkeypatch.setenv("HOOKLINE_HOME", str(home / state))
    assert in_codex("sample", "undo") == "!sample undo"
    files.write(dirs.launcher("sample"), '#!/bin/sh\necho "ran $1"\n', 0o700)
    line = in_codex("sample", "undo")
    shell = ["/bin/sh", "-c", line.removeprefix("!")]
    assert subprocess.check_output(shell, env={"HOME": str(home)}) == b"ran undo\n"
    assert line.endswith("/sample undo")


def test_listed():
    assert [listed("abc", most) for most in (3, 1)] == ["a, b, c", "a and 2 more"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_decode(encoding):
    assert decode("größer".encode(encoding)) == "größer"
