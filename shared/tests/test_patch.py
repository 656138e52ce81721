import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookline.core.patch import is_patch, parse_patch

PATCH = """\
*** Begin Patch
*** Add File: docs/new file.md
+*** Delete File: only-text
*** Update File: a.py
*** Move to: b.py
@@ class A:
@@     def f():
 *** Delete File: only-context

-old
+new
@@
+last
*** End of File
*** Delete File: C:\\c.py
*** End Patch
"""


@pytest.mark.parametrize(
    "text",
    [PATCH, PATCH.replace("\n", "\r\n"), f"<<'EOF'\n{PATCH}EOF\n", PATCH.removesuffix("Patch\n")],
    ids=["plain", "crlf", "heredoc", "cut off"],
)
def test_every_file_is_listed(text):
    assert [(change.action, change.paths) for change in parse_patch(text)] == [
        ("add", ["docs/new file.md"]),
        ("update", ["a.py", "b.py"]),
        ("delete", ["C:\\c.py"]),
    ]


def test_hunks():
    first, second = parse_patch(PATCH)[1].hunks
    assert first.anchors == ["class A:", "def f():"]
    assert first.before == ["*** Delete File: only-context", "", "old"]
    assert first.after[-1] == "new"
    assert (second.anchors, second.before, second.after) == ([], [], ["last"])


def test_an_indented_header_counts_outside_an_update():
    changes = parse_patch("*** Begin Patch\n  *** Delete File: a \n*** End Patch")
    assert [change.path for change in changes] == ["a"]


def test_is_patch():
    assert is_patch("\n" + PATCH)
    assert not is_patch("echo '*** Begin Patch'")


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.characters(exclude_characters="\r\n")), min_size=1))
def test_added_text_is_never_taken_for_a_header(lines):
    body = "".join(f"+{line}\n" for line in lines)
    (change,) = parse_patch(f"*** Begin Patch\n*** Add File: a\n{body}*** End Patch")
    assert change.hunks[0].after == lines
