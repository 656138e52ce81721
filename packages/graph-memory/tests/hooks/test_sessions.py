"""The start of a session, the briefing, and the end of a turn."""

import re
import shutil
import subprocess
import time


def test_without_the_block_the_start_gives_the_rules_and_again_after_a_compaction(shop, home):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text('[mcp_servers.graph-memory]\ncommand = "x"')
    told = shop.send("SessionStart", source="startup")
    assert "Start with `graph_explore`" in told
    assert shop.send("SessionStart", source="resume") == ""
    assert shop.send("SessionStart", source="compact") == told


def test_a_repository_is_indexed_in_the_background(unindexed_shop):
    shop = unindexed_shop
    shop.send("SessionStart", source="startup")
    assert shop.send("UserPromptSubmit") == shop.before("rg add_tax") == ""
    shop.run_jobs()
    assert "Hotspots" in shop.send("UserPromptSubmit")


def test_no_index_when_switched_off_in_the_home_or_in_a_plain_folder(hooks, home, monkeypatch):
    def start(name):
        hooks.session = name
        return hooks.send("SessionStart", source="startup")

    with monkeypatch.context() as changed:
        changed.setenv("GRAPH_MEMORY_AUTO_INDEX", "false")
        assert "has no code graph" in start("off")
    shutil.rmtree(".git")
    assert "has no code graph" in start("plain")
    subprocess.run(["git", "init", "-q", home], check=True)
    monkeypatch.chdir(home)
    assert "has no code graph" in start("home")
    hooks.send("Stop")
    assert hooks.jobs == []


def test_a_repository_past_the_cap_is_tried_once_and_the_user_told(unindexed_shop, monkeypatch):
    shop = unindexed_shop
    monkeypatch.setenv("GRAPH_MEMORY_AUTO_INDEX_MAX_FILES", "2")
    shop.send("SessionStart", source="startup")
    shop.run_jobs()
    shop.send("Stop")
    assert (shop.jobs, shop.project.index.exists()) == ([], False)
    assert "over 2 source files; run `graph-memory index`" in shop.warnings[0]


def test_the_briefing_comes_after_ten_minutes_and_only_when_it_has_changed(shop, monkeypatch):
    for words in (["add", "."], ["commit", "-m", "x"], ["switch", "-c", "tips"]):
        subprocess.run(["git", *words], check=True, capture_output=True)
    assert shop.send("UserPromptSubmit", agent_id="a subagent") == ""
    assert "Hotspots (files that depend on it): shop/money.py (3)" in shop.send("UserPromptSubmit")
    later = time.time() + 601
    with monkeypatch.context() as clock:
        clock.setattr(time, "time", lambda: later)
        assert shop.send("UserPromptSubmit") == ""
    shop.project.write({"shop/cart.py": "from .money import add_tax\n"})
    assert shop.send("UserPromptSubmit") == ""
    monkeypatch.setattr(time, "time", lambda: later + 601)
    assert re.search("Touched on tips .*: shop/cart.py", shop.send("UserPromptSubmit"))


def test_a_project_with_no_code_that_the_graph_reads_is_told_so(hooks):
    hooks.project.write({"Main.hs": "main = pure ()\n"})
    hooks.send("SessionStart", source="startup")
    hooks.run_jobs()
    assert "not read (1 .hs): Main.hs" in hooks.send("UserPromptSubmit")


def test_long_paths_shorten_the_briefings_lists(hooks):
    folder = "src/main/python/com/example/billing/invoices"
    hooks.project.write({f"{folder}/part{n}/m{n}.py": "def f(): pass\n" for n in range(12)})
    hooks.project.write({f"{folder}/Old{n}.hs": "main = pure ()\n" for n in range(6)})
    hooks.send("SessionStart", source="startup")
    hooks.run_jobs()
    told = hooks.send("UserPromptSubmit")
    assert len(told) < 670
    assert all(part in told for part in ("(6 .hs)", "Subsystems", "Touched on", "more)"))


def test_stop_finds_an_edit_that_no_hook_saw(shop):
    shop.project.write({"shop/new.py": "def unseen(): pass"})
    assert shop.send("Stop") == ""
    shop.run_jobs()
    assert "unseen" in shop.project.symbols()
