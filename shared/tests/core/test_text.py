import pytest

from hookline.core.text import one_line, plural


@pytest.mark.parametrize(
    ("text", "limit", "line"),
    [
        (" a\r\n\tb\u2028c ", None, "a b c"),
        ("a\x1b[2Jb\u202ec", None, "a[2Jbc"),
        ("größer", 6, "größer"),
        ("größere", 6, "größe…"),
    ],
)
def test_one_line(text, limit, line):
    assert one_line(text, limit) == line


def test_plural():
    assert [plural(count, "file") for count in (0, 1, 2000)] == ["0 files", "1 file", "2,000 files"]
    assert [plural(count, "entry", "entries") for count in (1, 2)] == ["1 entry", "2 entries"]
