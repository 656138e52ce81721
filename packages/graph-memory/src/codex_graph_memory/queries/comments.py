"""Telling code from comments and strings without a grammar, which is too slow to load."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_QUOTED = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_TRIPLE = (
    r'''"""(?:[^"\\]+|\\.|"(?!""))*+(?:"""|\Z)''' + r"""|'''(?:[^'\\]+|\\.|'(?!''))*+(?:'''|\Z)"""
)
_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_C_LIKE = rf"(?P<comment>{_SLASHES}|<!--.*?(?:-->|\Z))|{_TRIPLE}|{_QUOTED}|`(?:[^`\\]|\\.)*`|\\."
_PATTERNS = {
    "python": rf"(?P<comment>#[^\n]*)|{_TRIPLE}|{_QUOTED}",
    "ruby": rf"(?P<comment>#(?!\{{)[^\n]*)|{_QUOTED}",
    "php": rf"(?P<comment>{_SLASHES}|#(?!\[)[^\n]*)|{_QUOTED}",
    # A lone quote starts a lifetime.
    "rust": rf"""(?P<comment>{_SLASHES})|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'""",
    "template": r"(?P<comment><!--.*?(?:-->|\Z)|\{#.*?#\})",
}


def comments_and_strings(text: str, language: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each, and whether it is a comment. A docstring is one."""
    end = 0
    for match in re.finditer(_PATTERNS.get(language, _C_LIKE), text, re.DOTALL):
        is_docstring = language == "python" and _is_docstring(text, match, end)
        yield match.start(), match.end(), bool(match["comment"]) or is_docstring
        end = match.start() if match["comment"] else 0


def without_comments(text: str, language: str) -> list[str]:
    """The lines of a text, each at its old number."""
    kept: list[str] = []
    position = 0
    for start, end, is_comment in comments_and_strings(text, language):
        if is_comment:
            kept += text[position:start], "\n" * text.count("\n", start, end)
            position = end
    return [line.rstrip() for line in "".join([*kept, text[position:]]).split("\n")]


def is_same_code(old: list[str], new: list[str], language: str) -> bool:
    """Whether two runs of lines differ only in comments, docstrings and blank lines."""
    before, after = (without_comments("\n".join(lines), language) for lines in (old, new))
    return [*filter(None, before)] == [*filter(None, after)]


def head_end(lines: list[str], number: int) -> int:
    """The line on which the parameters close that open on line `number`."""
    depth = 0
    for end, line in enumerate(lines[number - 1 : number + 200], number):
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            return end
    return number


def _is_docstring(text: str, string: re.Match[str], comment_start: int) -> bool:
    """A triple-quoted string that stands alone, and not as an argument or a value."""
    if not text.startswith(('"""', "'''"), string.start()):
        return False
    line_start = text.rfind("\n", 0, string.start()) + 1
    if text[line_start : string.start()].strip() not in ("", "r", "u"):
        return False
    above = text[max(line_start - 200, 0) : line_start].rstrip()
    follows_comment = comment_start > text.rfind("\n", 0, line_start - 1)
    is_continued = above.endswith(("(", "[", "{", ",", "=", "+", "\\")) and not follows_comment
    return not is_continued and not text.startswith((",", ".", ")", " %"), string.end())
