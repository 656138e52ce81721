"""The hooks with Ix as the backend, against a stub `ix`."""

import os
import shutil
import subprocess
import time

import pytest

from codex_graph_memory._hookline.core import log
from codex_graph_memory.backends.ix import refresh
from rig.ix import StubIx

BODY = "*** Update File: shop/money.py\n@@\n-    return amount + extra\n+    return extra"
CANDIDATES = [{"name": "add_tax", "kind": "function", "path": path} for path in ("a.py", "b.py")]


@pytest.fixture
def shop(unindexed_shop):
    return unindexed_shop


@pytest.fixture(autouse=True)
def ix(tmp_path, monkeypatch, home):
    stub = StubIx(tmp_path / "ix")
    monkeypatch.setenv("PATH", f"{stub.folder}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("GRAPH_MEMORY_BACKEND", "ix")
    monkeypatch.setenv("GRAPH_MEMORY_IX_TIMEOUT", "8")
    return stub


def test_a_search_a_read_and_an_edit_are_answered_once(shop, ix):
    calls = ["rg add_tax | head", "cd shop && nl money.py | sed -n 1,9p", BODY, "rm shop/money.py"]
    search, read, edit, removal = map(shop.before, calls)
    assert "function add_tax (shop/money.py:4)" in search
    assert "Called by: function total (shop/cart.py)" in search
    assert "2 text hits: money.py, cart.py" in search
    assert "2 function, high risk to change.\nOutline: add_tax\nDependents: 6 importers" in read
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


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        ({"exit": 4, "stdout": {"error": "workspace_not_mapped"}}, None),
        ({"resolvedTarget": 7, "summary": [], "candidates": "x", "riskLevel": None}, None),
        ({"exit": 1, "stderr": "Cannot reach the backend.\nmore"}, "Cannot reach the backend."),
        ({"exit": 1, "stdout": {"error": "backend_unreachable"}}, "backend_unreachable"),
        ({"stdout": "<html>"}, "no JSON"),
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


def test_only_a_mapped_repository_is_refreshed_and_never_the_home(shop, ix, home, monkeypatch):
    ix.answer({"status": {"backend": "ok", "graphCompleted": False}})
    shop.send("Stop")
    shop.run_jobs()
    assert ix.calls("map") == []
    shutil.rmtree(".git")
    shop.send("Stop")
    subprocess.run(["git", "init", "-q", home], check=True)
    monkeypatch.chdir(home)
    shop.send("Stop")
    assert shop.jobs == []
