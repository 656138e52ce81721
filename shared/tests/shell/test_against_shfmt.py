"""shfmt is the oracle: both parsers must find the same commands, words and redirects."""

import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from hookline.core.shell import ShellError, calls

SHFMT = shutil.which("shfmt", path=os.path.dirname(sys.executable)) or "shfmt"
seeded = settings(derandomize=True, deadline=None, database=None)


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child)


def shfmt_view(source):
    data = source.encode()
    output = subprocess.run([SHFMT, "--to-json"], input=data, capture_output=True, check=True)

    def typed(word):
        return data[word["Pos"]["Offset"] : word["End"]["Offset"]].decode()

    found = list(nodes(json.loads(output.stdout)))
    commands = [[typed(word) for word in node["Args"]] for node in found if node.get("Args")]
    targets = [typed(redirect["Word"]) for node in found for redirect in node.get("Redirs", [])]
    return sorted(commands), sorted(targets)


def our_view(source):
    found = [call.command for call in calls(source, "/")]
    commands = [[word.source for word in command.words] for command in found if command.words]
    targets = [redirect.target.source for command in found for redirect in command.redirects]
    return sorted(commands), sorted(targets)


WORDS = st.sampled_from(
    [
        *["a", "-x", "b=c", "*.py", "{1,2}", "a#b", "done", "é", "\\;", "'q; $(r)'", '"s \\" #"'],
        *["$v", '"${v:-a b}"', "${#v}", "${v%%/*}", "$((1 + (2)))", "$'a\\'b'", "`t u`", "2"],
    ]
)
REDIRECTS = st.sampled_from(["", "", " >f", " 2>&1", " <'i n'", " &>>log", " <<<$v"])
SIMPLE = st.builds(
    lambda prefix, words, redirect: f"{prefix}cmd {' '.join(words)}{redirect}",
    st.sampled_from(["", "", "A=1 ", "B=$(p) C= "]),
    st.lists(WORDS, max_size=3),
    REDIRECTS,
)
SHAPES = [
    *["X; Y", "X\nY", "X && Y", "X ||\nY", "X | Y", "X & Y", "X # it's\nY", "( X ) >o; Y"],
    *["{ X; } 2>e | Y", "if X; then Y; else z; fi", "while X; do Y; done <i", "f() { X; }; Y"],
    *["for i in a $( X ); do Y; done", "case $v in a|b) X;; *) Y;; esac", 'e "$( X )" <( Y )'],
    *["v=( a $( X ) ); Y", "[[ -n $( X ) && a < b ]] && Y", "e ${v:-$( X )}; Y"],
    "c <<'E' | d\n$(no) '\nE\nX; Y",
]
SCRIPTS = st.recursive(
    SIMPLE,
    lambda inner: st.builds(
        lambda shape, x, y: shape.replace("X", x).replace("Y", y),
        st.sampled_from(SHAPES),
        inner,
        inner,
    ),
    max_leaves=8,
)


@settings(seeded, max_examples=150)
@given(SCRIPTS)
def test_generated_scripts(source):
    assert our_view(source) == shfmt_view(source)


def test_heredoc_shapes():
    openers = ["<<EOF", "<<'EOF'", '<<"EOF"', "<<\\EOF", "<<-EOF", "<< EOF"]
    tails = ["", " 2>&1 | tail -1", " >out && next", "; next", " # note"]
    frames = ["{}", 'git commit -m "$({})"', "if a; then {}fi", "({})"]
    body = 'it\'s "text" ) $(inner x) `other y` \\$(not)\n EOF\nEOF\n'
    shapes = itertools.product(openers, tails, frames)
    source = "\n".join(
        frame.format(f"cat {opener}{tail}\n{body}") for opener, tail, frame in shapes
    )
    assert our_view(source) == shfmt_view(source)


@seeded
@given(st.lists(st.text(), max_size=5))
def test_quoted_words_come_back_unchanged(words):
    assert calls(shlex.join(["cmd", *words]), "/")[0].argv == ["cmd", *words]


TOKENS = [*"'\"`\\$(){}[]<>|&;#=!* \n", "$(", "${", "((", "<<", "[[", "]]", "a", "if ", "case "]
TOKENS += ["for ", " in ", "do ", "done", "function ", "time ", "cd ", "~", "\0"]


@settings(seeded, max_examples=1000)
@given(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join))
def test_any_text_gives_calls_or_a_shell_error(source):
    try:
        found = calls(source, "/")
    except ShellError as error:
        assert "line" in str(error)
    else:
        assert all(word.source for call in found for word in call.command.words)
