import json
import subprocess
from pathlib import Path

import pytest

from hookline.core.errors import HooklineError
from hookline.core.exclusion import Rules
from hookline.core.project import find_project
from hookline.memory import extension
from hookline.memory.profile import is_excluded


def test_an_excluded_project_gets_nothing_at_all(
    thread, bridge, crosmos, project, remember, texts, monkeypatch
):
    remember("The staging database is heron-7.")
    crosmos.run("exclude")
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    backend, codex = bridge.connect(), thread()
    codex.fire("SessionStart", source="startup")
    assert codex.exchange("What is the staging database?") == ""
    codex.fire("SessionEnd")
    assert (backend.heard, backend.queries, len(texts())) == ([], [], 1)
    assert extension.store_rows(find_project())["excluded"]
    with pytest.raises(HooklineError, match="is excluded"):
        bridge.run("save", "--text", "a note")


def test_what_was_said_while_excluded_stays_out(thread, bridge, texts):
    codex = thread()
    codex.exchange("before", "b")
    bridge.run("exclude")
    codex.exchange("hidden", "h")
    bridge.run("include")
    codex.exchange("after", "a")
    assert texts() == ["before", "b", "after", "a"]


def test_an_excluded_thread_does_not_leak_through_another_project(
    thread, bridge, repository, texts, monkeypatch
):
    client = thread()
    client.fire("SessionStart", source="startup")
    bridge.run("exclude")
    client.exchange("hidden", "h")
    monkeypatch.chdir(repository("mine"))
    fork = thread(history_base=client.history_base())
    fork.fire("SessionStart", source="fork")
    fork.exchange("mine", "m")
    client.fire("SessionStart", source="resume")
    assert texts() == ["mine", "m"]


def test_a_rule_covers_projects_below_a_folder_and_other_clones(bridge, repository, home):
    below, clone, other = repository("clients/acme"), repository("clone"), repository("clients2")
    for folder in (".", clone):
        subprocess.run(["git", "remote", "add", "origin", "h.example:t/s"], cwd=folder, check=True)
    bridge.run("exclude", home / "clients")
    bridge.run("exclude")
    assert [is_excluded(find_project(each)) for each in (below, clone, other)] == [
        True,
        True,
        False,
    ]
    with pytest.raises(HooklineError, match="include that folder first"):
        bridge.run("include", below)
    assert "excluded  h.example/t/s" in bridge.run("exclude", "--list")


def test_the_allowlist_keeps_out_all_that_is_not_included(thread, bridge, texts):
    assert "is on" in bridge.run("allowlist", "on")
    codex = thread()
    codex.exchange("hidden", "h")
    bridge.run("include")
    codex.exchange("kept", "k")
    assert texts() == ["kept", "k"]


@pytest.mark.parametrize("content", ["{", '{"excluded": "~/shop"}', '{"allowlist": "yes"}'])
def test_rules_that_cannot_be_read_record_nothing(thread, texts, content):
    path = Path(Rules().path)
    path.parent.mkdir(parents=True)
    path.write_text(content)
    codex = thread()
    codex.exchange("hidden")
    assert texts() == []
    assert "projects.json" in codex.warnings[0]


def test_rules_of_format_1_still_hold(project):
    path = Path(Rules().path)
    path.parent.mkdir(parents=True)
    earlier = {"until": 100, "allowlist": True, "excluded": [], "included": []}
    path.write_text(json.dumps({"format": 1, "excluded": ["~/shop/"], "earlier": [earlier]}))
    assert is_excluded(find_project(project))
    assert [Rules().exclude(find_project(".."), moment) for moment in (99, 101)] == [True, False]
