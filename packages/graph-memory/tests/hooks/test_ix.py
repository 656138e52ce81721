"""The hooks with Ix as the backend, against a stub `ix`."""

import os
import shutil
import subprocess
import time

import pytest

from codex_graph_memory._hookline.core import log
from codex_graph_memory._hookline.core.project import find_project
from codex_graph_memory.backends.ix import commands, refresh
from codex_graph_memory.backends.ix.client import Ix
from rig.ix import UNMAPPED, StubIx, file, function

MONEY = "shop/money.py"
BODY = "*** Update File: shop/money.py\n@@\n-    return amount + extra\n+    return extra"
CANDIDATES = [{"name": "add_tax", "kind": "function", "path": path} for path in ("a.py", "b.py")]


@pytest.fixture
def shop(unindexed_shop):
    return unindexed_shop


@pytest.fixture(autouse=True)
def ix(tmp_path, monkeypatch, home):
    stub = StubIx(tmp_path / "ix", file(MONEY, 6), function("add_tax", MONEY, 4))
    monkeypatch.setenv("PATH", f"{stub.folder}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("GRAPH_MEMORY_BACKEND", "ix")
    monkeypatch.setenv("GRAPH_MEMORY_IX_TIMEOUT", "8")
    return stub


def test_a_search_a_read_and_an_edit_are_answered_once(shop, ix):
    calls = ["rg add_tax | head", "cd shop && nl money.py | sed -n 1,9p", BODY, "rm shop/money.py"]
    search, read, edit, removal = map(shop.before, calls)
    assert "function add_tax (shop/money.py:4)" in search
    assert "Called by: function caller0 (user0.py)" in search
    assert "5 text hits: money.py, user0.py, user1.py, user2.py (+1 more)" in search
    assert "1 function, high risk to change.\nOutline: add_tax\nDependents: 6 importers" in read
    assert ix.calls("overview")[0][0] == ["overview", "shop/money.py", "--format", "json"]
    assert "This edit affects add_tax in shop/money.py, medium risk: 4 callers" in edit
    assert "This edit affects shop/money.py, high risk: 6 importers" in removal
    asked = len(ix.calls())
    assert not any(map(shop.before, [*calls, "ls", "cat README.md", "echo x > new.py"]))
    assert len(ix.calls()) == asked
    assert not shop.project.index.exists()


@pytest.mark.parametrize(
    "answer",
    [
        {"exit": 2, "stdout": {"code": "ambiguous_target", "candidates": CANDIDATES}},
        {"exit": 1, "stdout": {"error": "ambiguous_target", "candidates": CANDIDATES}},
        {"resolvedTarget": None, "resolutionMode": "ambiguous", "candidates": CANDIDATES},
    ],
)
def test_an_ambiguous_name_lists_candidates_and_an_edit_falls_back_on_the_file(shop, ix, answer):
    ix.answer(dict.fromkeys(["locate", "callers", "impact add_tax"], answer))
    assert "may be: function add_tax (a.py), function add_tax (b.py)" in shop.before("rg add_tax")
    assert "This edit affects shop/money.py, high risk" in shop.before(BODY)
    assert shop.warnings == []


def test_an_unknown_target_is_no_failure(shop, ix):
    ix.set_graph()
    assert not any(map(shop.before, ["rg add_tax", "cat shop/money.py", BODY]))
    assert ix.calls("impact")
    assert shop.warnings == log.recent("graph-memory", 1) == []


def test_candidates_are_read_from_stderr_and_are_not_told_as_all(shop, ix):
    ix.set_graph(*(function("add_tax", f"my shop/{n}.py") for n in range(12)))
    with_json = shop.before("rg add_tax")
    assert "may be: function add_tax (my shop/0.py)" in with_json
    assert "(my shop/4.py) (+3 or more)" in with_json
    found = Ix(str(ix.program), ".").ask("callers", "add_tax", timeout=60)
    assert found["candidates"][7] == {"kind": "function", "name": "add_tax", "path": "my shop/7.py"}
    assert shop.warnings == []


@pytest.mark.parametrize(("callers", "rest"), [(80, "(+75 more)"), (1200, "(+995 or more)")])
def test_a_cut_list_is_not_told_as_the_whole(shop, ix, callers, rest):
    others = [function(f"rate{n}", MONEY, 1) for n in range(29)]
    ix.set_graph(file(MONEY, 6), function("add_tax", MONEY, callers), *others)
    search, read, edit, removal = map(
        shop.before, ["rg add_tax", "head -3 shop/money.py", BODY, "rm shop/money.py"]
    )
    assert f"(user4.py) {rest}\nAt least 15 text hits" in search
    assert search.endswith("(+11 or more)")
    assert "rate3 (+25 more)" in read
    assert f"at least {callers + 19} callers of its members" in read
    assert edit.endswith(f"(+{callers - 5:,} more)")
    assert "Used members include: function add_tax" in removal
    assert "more)" not in removal


@pytest.mark.parametrize("names", [["add_taxes"], ["Add_Tax"], ["add_tax_eu", "add_tax_us"]])
def test_a_similar_name_is_not_told_as_the_name(shop, ix, names):
    ix.set_graph(file(MONEY, 6), *(function(name, MONEY, 9) for name in names))
    search = shop.before("rg add_tax")
    assert f"Ix has no exact match for `add_tax`. Near it: function {names[0]} (" in search
    assert "Called by" not in search
    assert "This edit affects shop/money.py, high risk" in shop.before(BODY)


def test_a_choice_among_equal_names_is_told_as_one(shop, ix):
    ix.answer({"locate": {"resolvedTarget": CANDIDATES[0], "resolutionMode": "scored"}})
    assert "Ix's best guess at `add_tax` is function add_tax (a.py)" in shop.before("rg add_tax")


@pytest.mark.parametrize("twin", ["old/money.py", "old/shop/money.py"])
def test_another_file_of_the_same_name_is_not_told_as_this_one(shop, ix, twin):
    os.makedirs(os.path.dirname(twin))
    shutil.copy(MONEY, twin)
    ix.set_graph(file(twin, 6), function("add_tax", twin, 9))
    assert shop.before("head -3 shop/money.py") == shop.before(BODY) == ""


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        ({"exit": 4, "stdout": {"error": "workspace_not_mapped"}}, None),
        ({"resolvedTarget": 7, "summary": [], "candidates": "x", "riskLevel": None}, None),
        ({"exit": 1, "stderr": "Cannot reach the backend.\nmore"}, "Cannot reach the backend."),
        ({"exit": 1, "stdout": {"error": "backend_unreachable"}}, "backend_unreachable"),
        ({"stdout": "<html>"}, "no JSON"),
        ({"stderr": "Error: fetch failed"}, "fetch failed"),
        ({"exit": 1, "stderr": "No backend found."}, "No backend found."),
    ],
)
def test_a_failing_ix_is_silent_and_the_user_hears_of_it_once(shop, ix, answer, warning):
    ix.answer({"*": answer})
    assert not any(map(shop.before, ["rg add_tax", "cat shop/money.py", BODY]))
    assert [warning in text for text in shop.warnings] == ([True] if warning else [])


def test_a_hanging_ix_is_left_alone_after_its_first_timeout(shop, ix, monkeypatch):
    monkeypatch.setenv("GRAPH_MEMORY_IX_TIMEOUT", "1")
    ix.answer({"*": {"sleep": 600}})
    assert shop.before("rg add_tax") == ""
    ix.answer({})
    assert shop.before("cat shop/money.py") == shop.send("UserPromptSubmit") == ""
    assert "did not answer within 1 s" in log.recent("graph-memory", 1)[0]["message"]


def test_a_missing_ix(shop, ix):
    ix.program.unlink()
    assert "has no code graph" in shop.send("SessionStart", source="startup")
    assert shop.before(BODY) == shop.after(BODY) == ""
    assert ["`ix` was not found" in text for text in shop.warnings] == [True]


def test_the_briefing_is_pros_or_else_the_subsystems(shop, ix):
    ix.answer({"briefing": {"goals": ["Ship tips"]}})
    assert "Ship tips" in shop.send("UserPromptSubmit")
    ix.answer({})
    for shop.session in ("two", "three"):
        assert "Subsystems (files): Shop (5)" in shop.send("UserPromptSubmit")
    assert (len(ix.calls("briefing")), shop.warnings) == (2, [])


def test_an_edit_soon_after_a_map_is_mapped_when_two_minutes_are_up(shop, ix, monkeypatch):
    pauses, sleep = [], time.sleep
    monkeypatch.setattr(refresh.time, "sleep", lambda s: pauses.append(s) if s > 1 else sleep(s))
    shop.after(BODY)
    shop.send("Stop")
    shop.run_jobs()
    assert ix.calls("map") == [(["map", str(shop.project.root), "--silent"], "1")] * 2
    assert [0 < seconds <= 120 for seconds in pauses] == [True]


@pytest.mark.parametrize(
    "status",
    [
        UNMAPPED,
        UNMAPPED | {"currentRev": 7},
        {"mapCompleted": False, "lastIngestAt": "2026-01-01"},
        {"graphCompleted": False, "mapCompleted": True},
    ],
)
def test_a_repository_is_left_alone_until_the_user_has_mapped_it(shop, ix, status):
    ix.answer({"status": status})
    shop.send("Stop")
    shop.run_jobs()
    assert "run `ix map`" in commands.fault(find_project())
    assert "has a code graph" not in shop.send("SessionStart", source="startup")
    assert shop.before("rg add_tax") == ""  # Ix would answer from other repositories.
    assert ix.calls("map") == []

    ix.answer({})
    assert commands.fault(find_project()) is None
    shop.run_jobs()
    assert ix.calls("map")
    assert "Called by" in shop.before("rg add_tax")


def test_only_a_repository_is_refreshed_and_never_the_home(shop, ix, home, monkeypatch):
    shutil.rmtree(".git")
    shop.send("Stop")
    subprocess.run(["git", "init", "-q", home], check=True)
    monkeypatch.chdir(home)
    shop.send("Stop")
    assert shop.jobs == []
