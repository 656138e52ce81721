"""What the model is told about a search, a read or an edit."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from codex_graph_memory.__main__ import INTEGRATION
from codex_graph_memory._hookline.core.jobs import command_line

SEARCH = """\
[graph-memory] The function add_tax is defined at shop/money.py:4.
Used by: shop/cart.py:5 total, shop/invoice.py:5 amount_due, shop/refund.py:5 repay (+1 more)"""
READ = """\
[graph-memory] shop/money.py: 10 lines, medium risk to change.
Outline of the rest: add_tax 4-6, lonely 9-10
Used by: shop/cart.py, shop/invoice.py, shop/refund.py"""
EDIT = """\
[graph-memory] This edit affects function add_tax (shop/money.py:4), medium risk: \
3 direct dependents outside tests, used or imported by 3 other files.
Used by: shop/cart.py:5 total, shop/invoice.py:5 amount_due, shop/refund.py:5 repay, \
tests/test_money.py:5 test_tax
Tests to run: tests/test_money.py"""
UPDATE = "*** Update File: shop/money.py\n"
BODY = f"{UPDATE}@@\n-    return amount + extra\n+    return extra"


def told_by(shop, calls):
    """What each call is told in a thread of its own."""
    told = {}
    for call in calls:
        shop.session = call
        told[call] = shop.before(call)
    return told


def test_searches_as_they_are_really_typed(shop):
    calls = [
        "rg add_tax",
        "rg -n add_tax . | head -20",
        "cd shop && rg add_tax",
        "rg 'add_tax|no_such_name'",
        r"rg -n -g '*.py' -t py -C 3 '\badd_tax\(' shop",
        r"grep -rnE -e '^def\s+add_tax' --include '*.py' .",
        r"grep -rn 'nothing_here\|add_tax' shop/*.py; true",
        "git -C shop grep -n add_tax HEAD",
        "timeout 5 /usr/bin/grep -r add_tax . 2>/dev/null",
        "find . -name '*.py' | xargs -n 9 grep add_tax",
        "find . -name '*.py' -exec grep add_tax {} +",
        "uv run rg add_tax",
        "bash -lc 'echo $(rg -c add_tax)'",
    ]
    assert told_by(shop, calls) == dict.fromkeys(calls, SEARCH)


def test_powershell_is_told_the_same(shop):
    searches = [
        "Get-ChildItem -Recurse -Filter *.py | Select-String add_tax",
        r"gci .\shop -r -File | ? Length -gt 0 | sls -Patt 'def add_tax' | select -First 5",
        r"Select-String -Path shop\*.py -Pattern '\badd_tax\('",
        r"Set-Location shop; rg '\badd_tax' | Select-Object -First 20",
    ]
    reads = [
        r"Get-Content -LiteralPath .\shop\money.py -TotalCount 2",
        r"get-content shop\money.py -Encoding utf8 | Select-Object -Skip 1 -First 1",
    ]
    others = [
        r"Get-Content shop\money.py -Raw",
        r"Get-Content shop\money.py | Select-String add_tax",
        r"Remove-Item shop\money.py -WhatIf",
        "Get-Content $file -Tail 2",
        "Select-String 'add_tax",
    ]
    expected = dict.fromkeys(searches, SEARCH) | dict.fromkeys(reads, READ)
    expected |= dict.fromkeys(others, shop.before("true"))
    edits = {
        r"Remove-Item -LiteralPath shop\money.py -Force": "rm shop/money.py",
        r"Rename-Item shop\money.py cash.py": "mv shop/money.py shop/cash.py",
        r"'x' | Set-Content shop\money.py": "echo x > shop/money.py",
    }
    in_bash = told_by(shop, edits.values())
    assert all(in_bash.values())
    expected |= {edit: in_bash[same] for edit, same in edits.items()}
    assert told_by(shop, expected) == expected


def test_reads_as_they_are_really_typed(shop):
    calls = [
        "cat shop/money.py README.md | head -2",
        "nl -ba shop/money.py | sed -n 1,3p",
        "cd shop; sed -n '1,2p;5p' ./money.py",
        "head -n 3 < shop/money.py",
        "awk 'NR < 9' shop/mon*.py 2>/dev/null",
        f"tail -1 {shop.project.root}/shop/money.py",
    ]
    assert told_by(shop, calls) == dict.fromkeys(calls, READ)
    shop.session = "in a workdir"
    assert shop.before("head -1 money.py", cwd=str(shop.project.root / "shop")) == READ


def test_edits_name_the_symbol_that_they_change(shop):
    calls = [
        BODY,
        f"{UPDATE}@@ def add_tax(amount):\n     extra = amount * RATE / 100\n+    print(extra)",
        f"{UPDATE}@@\n     return amount + extra\n+    unreachable()",
        f"{UPDATE}@@\n \n+@cache\n def add_tax(amount):",
        f"cd shop && apply_patch <<'EOF'\n*** Begin Patch\n{BODY.replace('shop/', '')}\nEOF",
        "sed -i 's/amount + extra/extra/' shop/money.py",
        "sed -i.before -e '5,6d' shop/money.py",
        "sed -i '' -E '/extra = /d' shop/money.py",
        r"perl -pi -e 's/\bextra\b/more/g' shop/money.py",
        "cat > shop/money.py <<'EOF'\nRATE = 20\ndef add_tax(amount):\n    return 1\n"
        "def lonely():\n    return None\nEOF",
    ]
    assert told_by(shop, calls) == dict.fromkeys(calls, EDIT)


def test_other_writes_name_the_file(shop):
    calls = [
        "echo x >shop/money.py",
        "echo x | tee -a shop/money.py",
        "mv shop/money.py shop/cash.py",
        "git mv shop/money.py tests",
        "cp README.md shop/money.py",
        "rm -f shop/money.py",
        "rm -r shop",
        "*** Delete File: shop/money.py",
        f"{UPDATE}*** Move to: shop/cash.py",
    ]
    for call, told in told_by(shop, calls).items():
        assert "This edit affects shop/money.py, medium risk" in told, call


def test_silence_where_the_graph_has_nothing_to_add(shop, tmp_path):
    calls = [
        *("ls", "git status", "pytest 2>&1 | tail -5", "echo 'rg add_tax'", "rg 'unclosed"),
        *("rg --files shop", "rg --files | rg add_tax", "git log | grep add_tax", "rg unknown"),
        *("rg 'the add_tax call'", "grep add_tax README.md", f"rg add_tax {tmp_path / 'other'}"),
        *("cat README.md", "cat shop/cart.py", "cat missing.py", "cat shop/money.py > copy.txt"),
        *("python -c 'print(1 > 0)'", "echo x > shop/new.py", "git rm --cached shop/money.py"),
        "sed -i 's/return None/return 0/' shop/money.py",
        f"{UPDATE}@@\n-    return None\n+    return 0",
        f"{UPDATE}@@\n     return amount + extra\n+\n+\n+def new():\n+    pass",
        f"{UPDATE}@@\n-not in the file\n+nor this",
        "*** Add File: shop/new.py\n+x = 1",
    ]
    assert told_by(shop, calls) == dict.fromkeys(calls, "")


def test_silence_where_the_output_or_the_edit_says_it_all(shop):
    calls = [
        *("cat shop/money.py", "nl -ba shop/money.py | sed -n 1,80p", "head shop/money.py"),
        *("sed -n '1,$p' shop/money.py", "sed s/a/b/ shop/money.py", "tail -n +2 shop/money.py"),
        *("rg add_tax shop/cart.py", "cat shop/cart.py | grep add_tax", "rg lonely tests"),
        f"{UPDATE}@@\n def add_tax(amount):\n+    # The rate is in percent.",
        f"{UPDATE}@@\n-    return amount + extra\n+    return amount + extra  # gross",
        f'{UPDATE}@@\n def add_tax(amount):\n+    """Gross\n+\n+    from net."""',
        "cat > shop/money.py <<'EOF'\n# Money.\n"
        f"{(shop.project.root / 'shop/money.py').read_text()}EOF",
    ]
    assert told_by(shop, calls) == dict.fromkeys(calls, "")


def test_text_in_a_docstring_is_silent_and_in_a_string_is_not(shop):
    body = 'def add_tax(amount):\n    """Gross.\n\n    Old words.\n    """\n    return "a # b"\n'
    shop.project.build({"shop/money.py": body})
    assert shop.before(f"{UPDATE}@@\n-    Old words.\n+    New words.") == ""
    assert shop.before("sed -i s/Old/New/ shop/money.py") == ""
    assert "affects" in shop.before(f'{UPDATE}@@\n-    return "a # b"\n+    return "a # c"')


def test_a_search_of_another_folder_gets_only_the_place(shop):
    assert shop.before("rg add_tax tests") == SEARCH.partition("\n")[0]


def test_a_read_shows_the_outline_of_the_rest_and_never_calls_a_file_low_risk(shop):
    shop.project.build({"tool.py": "def first(): ...\ndef second(): ...\n"})
    assert shop.before("head -1 tool.py") == (
        "[graph-memory] tool.py: 2 lines.\nOutline of the rest: second 2"
    )


def test_nothing_is_said_twice_until_a_compaction(shop):
    calls = ["rg add_tax", "head -2 shop/money.py", BODY]
    assert [shop.before(call) for call in calls] == [SEARCH, READ, EDIT]
    again = ["grep -r 'def add_tax' .", "head -3 shop/money.py", "sed -i 5d shop/money.py"]
    assert [shop.before(call) for call in again] == ["", "", ""]
    assert shop.before(BODY, agent_id="a subagent") == EDIT
    shop.send("PostCompact")
    assert [shop.before(call) for call in calls] == [SEARCH, READ, EDIT]


def test_lines_are_right_while_the_index_is_behind(shop):
    money = shop.project.root / "shop/money.py"
    money.write_text("def first():\n    pass\n\n\n\n" + money.read_text())
    assert "function add_tax (shop/money.py:9)" in shop.before(BODY)
    assert "defined at shop/money.py:9" in shop.before("rg add_tax")
    assert "add_tax 9-11, lonely 14-15" in shop.before("head -2 shop/money.py")
    assert len(shop.jobs) == 1


def test_a_call_that_touches_much_is_told_little(hooks):
    names = [f"a_rather_long_function_name_{number}" for number in range(40)]
    library = "".join(f"def {name}():\n    return 1\n" for name in names)
    user = "import library\ndef use():\n" + "".join(f"    library.{name}()\n" for name in names)
    hooks.project.build({"library.py": library} | {f"user_{n}.py": user for n in range(9)})
    call = f"rg '{'|'.join(names)}'; head -1 *.py; sed -i s/return/yield/ library.py"
    told = hooks.before(call)
    assert told.count("This edit affects") == 3
    assert len(told.encode()) < 1700


def test_a_linked_worktree_answers_from_its_own_index(shop, tmp_path):
    other = type(shop.project)(tmp_path / "linked")
    for words in (["add", "."], ["commit", "-m", "x"], ["worktree", "add", other.root]):
        subprocess.run(["git", *words], check=True, capture_output=True)
    other.build({"shop/new.py": "def only_here(): pass"})
    assert shop.before("rg only_here") == ""
    assert "shop/new.py:1" in shop.before("rg only_here", cwd=str(other.root))


def test_a_damaged_index_is_silent_and_gets_mended(shop):
    with open(shop.project.index.database, "r+b") as database:
        database.write(b"not a database" * 100)
    assert shop.before("rg add_tax") == ""
    shop.run_jobs()
    assert shop.before("rg add_tax") == SEARCH


WORDS = [
    *("rg", "grep", "sed", "-i", "-e", "-t", "--", "cat", "mv", "cp", "rm", "git", "xargs", "cd"),
    *("-C", "|", ">", "&&", "''", "$x", "*", ".", "shop", "shop/money.py", "add_tax", "'[a'"),
    *("s/", "s/./x/", "0,$d", "9d", "/a.b/d", "apply_patch", "perl", "\0", "\ud800", "x" * 300),
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.sampled_from(WORDS[:13]), st.lists(st.sampled_from(WORDS), max_size=6))
def test_no_command_makes_a_hook_fail(shop, first, rest):
    shop.session = command = " ".join([first, *rest])
    assert len(shop.before(command) + shop.after(command)) < 3400


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("git status", ["core.shell", "sqlite3"]),
        ("pytest | tail", ["sqlite3"]),
        ("rg add_tax; head -2 shop/money.py", ["subprocess", "typing", "tree_sitter", "click"]),
    ],
)
def test_a_command_hook_imports_only_what_it_needs(shop, command, unwanted):
    payload = {"hook_event_name": "PreToolUse", "session_id": "one", "tool_name": "Bash"}
    argv = [sys.executable, "-v", *command_line(INTEGRATION)[1:], "hook"]
    text = json.dumps(payload | {"tool_input": {"command": command}})
    printed = subprocess.run(argv, input=text, capture_output=True, text=True).stderr
    imported = " ".join(re.findall(r"(?m)^import '(\S+)'", printed))
    assert "hooks.tool_calls" in imported
    assert [name for name in unwanted if name in imported] == []
