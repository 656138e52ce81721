"""Each line of a sample says what it calls, in a comment: `=> Item.tag/2, ?Cart.add`.

`/2` is the second symbol of that name, by path and line. `?` is a possible callee. A line with no
such comment must call nothing in the project.
"""

import re
from collections import defaultdict

import pytest

_MARK = re.compile(r"(?://|/\*|#) => (.*?)(?: \*/)?$")
_SYMBOLS = """
    SELECT symbols.id, qualified_name FROM symbols JOIN files ON files.id = file_id
    WHERE kind != 'field' ORDER BY path, line
"""
_CALLS = """
    SELECT path, edges.line, target_id, known FROM edges
    JOIN symbols ON symbols.id = source_id JOIN files ON files.id = file_id
    WHERE edges.kind = 'calls'
"""


def marked_calls(files):
    return {
        (path, number, callee)
        for path, content in files.items()
        for number, line in enumerate(content.decode().splitlines(), 1)
        if (mark := _MARK.search(line))
        for callee in mark[1].split(", ")
    }


def indexed_calls(project):
    namesakes = defaultdict(list)
    for symbol, name in project.rows(_SYMBOLS):
        namesakes[name].append(symbol)
    labels = {
        symbol: f"{name}/{number}" if len(symbols) > 1 else name
        for name, symbols in namesakes.items()
        for number, symbol in enumerate(symbols, 1)
    }
    return {
        (path, line, labels[target] if known else f"?{labels[target]}")
        for path, line, target, known in project.rows(_CALLS)
    }


@pytest.mark.parametrize(
    "saved",
    [lambda content: content, lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")],
    ids=["plain", "as on windows"],
)
def test_each_line_calls_what_it_says_and_nothing_else(project, files, saved):
    project.build({path: saved(content) for path, content in files.items()})
    assert indexed_calls(project) == marked_calls(files)
