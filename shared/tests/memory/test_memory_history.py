"""Codex's earlier sessions, and the turns that it takes back."""

import json
import shutil
import subprocess
import time
import uuid
from datetime import UTC, datetime

import pytest

from hookline.core.errors import HooklineError
from hookline.core.pause import Pauses
from hookline.memory.capture import history
from hookline.memory.capture.history import zstd

IMPORT = "import", "--codex-history", "--yes"
QUESTION = "Which port does the staging database use?"


@pytest.fixture
def unheard(thread):
    """Starts a thread from before the install."""

    def start(*prompts, **header):
        codex = thread(**header)
        codex.packages = []
        for prompt in prompts:
            codex.exchange(prompt)
        return codex

    return start


def compress(path):
    path.with_name(f"{path.name}.zst").write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()


def revert(codex, base):
    """Move on to a new file, as Codex does."""
    folder = codex.path.parent / time.strftime("%Y/%m/%d")
    folder.mkdir(parents=True, exist_ok=True)
    codex.path = folder / f"{codex.path.stem}_{uuid.uuid4()}.jsonl"
    header = {"id": codex.id, "cwd": ".", "timestamp": datetime.now(UTC).isoformat()}
    codex.write("session_meta", header | {"history_base": base})


def test_history_is_redacted_added_once_and_not_sent(bridge, unheard, thread, texts, home):
    backend = bridge.connect()
    first = unheard("The password=hunter2xyz is for staging.")
    compress(unheard("Compressed.").path)
    thread().exchange("Heard by a hook.")
    (first.path.parent / "rollout-cut.jsonl.zst").write_bytes(b"not zstd")
    with pytest.raises(HooklineError, match=r"Import 3 Codex sessions.*add --yes"):
        bridge.run(*IMPORT[:2])
    assert "Imported 4 records" in (said := bridge.run(*IMPORT)) and "Skipped 1 file" in said
    assert "Imported 0 records" in bridge.run(*IMPORT)
    first.packages = [bridge]
    first.exchange("Resumed.")
    assert len(texts()) == 8 and "Compressed." in texts() and "hunter2" not in str(texts())
    assert [each.text for each in backend.records[::2]] == ["Heard by a hook.", "Resumed."]
    assert not list(home.glob(".hookline/cache/**/*.jsonl"))


def test_it_honours_projects_pauses_exclusions_and_what_was_forgotten(
    bridge, unheard, texts, stored, repository, monkeypatch, project
):
    codex = unheard("Kept.", "Forgotten.")
    Pauses("agentmemory-bridge").start()
    codex.exchange("Paused.")
    Pauses("agentmemory-bridge").end()
    for name in ("blog", "diary"):
        monkeypatch.chdir(repository(name))
        unheard(f"In the {name}.")
    bridge.run("exclude")
    monkeypatch.chdir(project)
    assert "Imported 0" in bridge.run(*IMPORT, "--since", "2999-01-01")
    bridge.run(*IMPORT)
    assert texts()[::2] == ["Kept.", "Forgotten."]
    bridge.run("forget", *(each.id for each in stored()[2:]))
    bridge.run(*IMPORT, "--all-projects")
    assert texts()[::2] == ["Kept.", "In the blog."]


def test_old_releases_and_worktrees_that_are_gone(bridge, unheard, captures, stored):
    subprocess.run(["git", "remote", "add", "origin", "git@git.example:t/shop"], check=True)
    folder = unheard().path.parent
    for sample in captures.glob("rollouts/legacy-0.*"):
        remote = '"git":{"repository_url":"https://git.example/t/shop.git","branch":"old"}'
        text = sample.read_text().replace('"git":{}', remote).replace('"2026-', '"2024-')
        (folder / f"rollout-{uuid.uuid4()}.jsonl").write_text(text)
    bridge.run(*IMPORT)
    tools = [each.details.get("tool") for each in stored()]
    assert (tools.count("Bash"), tools.count("apply_patch")) == (6, 4)
    assert {(each.project, each.branch) for each in stored()} == {("git.example/t/shop", "old")}


def test_an_import_that_was_stopped_goes_on(bridge, unheard, texts, monkeypatch):
    for number in range(3):
        unheard(f"Prompt {number}")
    read, folders_of = [], history.folders_of

    def interrupt_the_third(path, thread):
        read.append(path)
        if len(read) == 3:
            raise KeyboardInterrupt
        return folders_of(path, thread)

    monkeypatch.setattr(history, "folders_of", interrupt_the_third)
    with pytest.raises(HooklineError, match="Aborted"):
        bridge.run(*IMPORT)
    assert "Imported 2 records" in bridge.run(*IMPORT) and len(read) == 4 and len(texts()) == 6


def test_a_legacy_forks_copy_of_its_parent_is_left_out(bridge, unheard, texts):
    parent = unheard("Shared.", id="0-parent")
    unheard("Shared.", "Own.", forked_from_id=parent.id, timestamp=datetime.now(UTC).isoformat())
    bridge.run(*IMPORT)
    assert texts().count("Shared.") == 1 and "Own." in texts()


@pytest.mark.parametrize("first_turn", [False, True])
def test_a_reverted_turn_is_never_recalled(bridge, crosmos, thread, texts, first_turn):
    codex, other = thread(), thread()
    other.fire("SessionStart", source="startup")
    codex.exchange("The staging database is called heron.")
    base = None if first_turn else codex.history_base()
    codex.exchange("Use port 7311 for the staging database.")
    old = codex.path
    revert(codex, base)
    assert "7311" not in other.ask(QUESTION)
    codex.exchange("Go on.")
    codex.path, codex.packages = old, [crosmos]
    codex.fire("Stop")
    assert "7311" not in str(texts()) and "Go on." in texts()
    assert ("heron" in str(texts())) != first_turn


def test_history_leaves_out_what_was_reverted_or_rolled_back(bridge, unheard, texts):
    codex = unheard("Kept.")
    base, old = codex.history_base(), codex.path
    codex.exchange("Reverted.")
    revert(codex, base)
    compress(old)
    legacy = unheard("Also kept.", "Rolled back.", "This too.")
    for _ in range(2):
        legacy.write("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    legacy.exchange("Afterwards.")
    bridge.run(*IMPORT)
    assert set(texts()) == {"Kept.", "Also kept.", "Afterwards.", "Noted."}


def test_a_plan_and_a_choice_are_recalled(thread, captures):
    codex = thread()
    shutil.copy(captures / "rollouts/legacy-plan.jsonl", codex.path)
    codex.fire("Stop")
    assert "Use NATS, never Redis" in thread().ask(
        "Which message bus did we choose, Redis or NATS?"
    )


def test_only_the_request_in_an_apps_wrapper_is_stored_and_searched_for(bridge, thread):
    page = "Checkout coupons invoice totals " * 9
    wrapper = f"<in-app-browser-context>{page}</in-app-browser-context>\n## My request:\n"
    backend = bridge.connect()
    thread().exchange(f"Explain the {page}")
    assert thread().exchange(f"{wrapper}Rename the header component") == ""
    assert backend.queries[-1] == "Rename the header component"
    assert json.loads(bridge.run("export").splitlines()[2])["text"] == backend.queries[-1]
