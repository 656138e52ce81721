import json
import shutil
import subprocess
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookline.core import redaction
from hookline.core.pause import Pauses
from hookline.memory import handler
from hookline.memory.capture import reader
from hookline.memory.capture.ingest import queue_history
from hookline.memory.store import Store, store_path
from hookline.memory.text import clean


def test_a_real_rollout_gives_the_conversation_and_its_calls(thread, stored, captures):
    codex = thread()
    shutil.copy(captures / "rollouts" / "plain.jsonl", codex.path)
    codex.fire("Stop")
    records = stored()
    assert (records[0].role, records[0].text) == ("user", "Add a file named a.txt.")
    calls = [record for record in records if record.role == "tool"]
    assert [call.details["tool"] for call in calls] == ["Bash", "apply_patch", "mcp__demo__ro"]
    assert (calls[0].details["input"], calls[0].output) == ("ls", "AGENTS.md\n")
    assert not [record for record in records if "hook" in record.text and record.role == "user"]


def test_records_carry_their_author_and_branch(thread, stored, monkeypatch):
    monkeypatch.delenv("GIT_AUTHOR_NAME", raising=False)
    subprocess.run(["git", "config", "user.name", "Zoë Ray"], check=True)
    thread().exchange("hello")
    assert {(each.author, each.branch) for each in stored()} == {("Zoë Ray", "trunk")}


def test_a_session_stays_open_until_its_real_end(thread, bridge):
    backend, codex = bridge.connect(), thread()
    codex.fire("SessionStart", source="startup")
    codex.exchange("one", "1")
    codex.exchange("two", "2")
    assert json.loads(bridge.run("sessions", "--json"))[0]["ended"] is None
    codex.fire("SessionEnd")
    codex.fire("SessionEnd")
    assert json.loads(bridge.run("sessions", "--json"))[0]["ended"]
    codex.fire("SessionStart", source="resume")
    codex.exchange("three", "3")
    codex.fire("SessionEnd")
    assert backend.heard == ["open", "one", "1", "two", "2", "close", "three", "3", "close"]


@pytest.mark.parametrize("bridge_first", [True, False])
def test_both_packages_store_a_turn_once_in_order_and_each_sends_its_own(
    thread, bridge, crosmos, texts, bridge_first
):
    full, talk = bridge.connect(), crosmos.connect()
    codex = thread(bridge, crosmos, bridge) if bridge_first else thread(crosmos, bridge, bridge)
    codex.ask("build it")
    codex.shell("make", "no rule", exit_code=2)
    codex.say("It fails.")
    codex.fire("Stop")
    assert texts() == ["build it", "make\nno rule", "It fails."]
    assert full.heard == ["open", "build it", "make\nno rule", "It fails."]
    assert talk.heard == ["open", "build it", "It fails."]
    assert full.records[1].details["exit_code"] == 2
    assert full.records[1].details["failed"]


def test_a_tool_call_is_read_at_once_only_for_a_backend(thread, bridge, home):
    codex = thread()
    codex.begin("list them")
    codex.shell("ls", "a")
    codex.fire("PostToolUse")
    assert not (home / ".hookline" / "data" / "memory").exists()
    backend = bridge.connect()
    codex.fire("PostToolUse")
    assert backend.heard == ["open", "list them", "ls\na"]


def test_a_server_reads_a_tool_call_after_it_has_answered(thread, bridge):
    backend, codex = bridge.connect(), thread()
    for command in ("ls", "pwd"):
        codex.shell(command, "a")
        with ThreadPoolExecutor() as server:
            assert server.submit(codex.fire, "PostToolUse").result() == ""
        for timer in [each for each in threading.enumerate() if isinstance(each, threading.Timer)]:
            timer.join()
    assert backend.heard == ["open", "ls\na", "pwd\na"]


def test_earlier_records_reach_a_backend_only_on_request(thread, bridge, project):
    earlier = thread()
    earlier.exchange("before", "b")
    earlier.fire("SessionEnd")
    backend = bridge.connect()
    thread().exchange("after", "a")
    assert backend.heard == ["open", "after", "a"]
    with Store() as store:
        for _ in range(2):
            queue_history(store, bridge.profile.name, backend, str(project))
    assert backend.heard[3:] == ["open", "before", "b", "close"]


def test_a_fault_while_queueing_loses_nothing(thread, bridge, texts, monkeypatch):
    backend, codex = bridge.connect(), thread()
    with monkeypatch.context() as patch:
        patch.setattr(backend, "queue", lambda *arguments: 1 / 0)
        codex.exchange("one", "1")
    assert texts() == []
    codex.fire("Stop")
    assert texts() == [record.text for record in backend.records] == ["one", "1"]


def test_a_huge_rollout_is_streamed_and_its_half_line_left_for_later(thread, bridge):
    backend, codex = bridge.connect(), thread()
    image = {"type": "image", "image_url": "data:image/png;base64," + "A" * 10_000_000}
    codex.item("UserMessage", content=[{"type": "text", "text": "see this"}, image])
    for _ in range(300):
        codex.write("response_item", {"type": "reasoning", "encrypted_content": "x" * 200_000})
    codex.say("seen")
    codex.begin("half written")
    with codex.path.open("r+b") as file:
        file.seek(-30, 2)
        rest = file.read()
        file.truncate(file.tell() - 30)
    tracemalloc.start()
    reader.catch_up(bridge.profile, str(codex.path), codex.id)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < codex.path.stat().st_size / 3
    assert backend.heard == ["open", "see this", "seen"]
    with codex.path.open("ab") as file:
        file.write(rest)
    codex.fire("Stop")
    assert backend.heard[3:] == ["half written"]


def test_what_a_hook_has_no_time_for_goes_to_a_job(thread, bridge, texts, monkeypatch):
    monkeypatch.setattr(handler, "_READING_SECONDS", 0)
    codex, prompts = thread(), [f"prompt {number}" for number in range(300)]
    for prompt in prompts:
        codex.begin(prompt)
    codex.fire("Stop")
    assert 0 < len(texts()) < 300
    reader.catch_up(bridge.profile, *bridge.jobs[0])
    assert texts() == prompts


def test_a_locked_store_neither_stalls_codex_nor_loses_the_turn(thread, bridge, texts, monkeypatch):
    monkeypatch.setattr(handler, "_LOCK_TIMEOUT", 0)
    codex = thread()
    with Store() as other, other.transaction():
        codex.exchange("one", "1")
    assert codex.warnings == []
    reader.catch_up(bridge.profile, *bridge.jobs[-1])
    assert texts() == ["one", "1"]


def test_the_next_session_finds_what_a_killed_codex_left(thread, texts):
    killed = thread()
    killed.ask("never stopped")
    killed.say("half an answer")
    thread().fire("SessionStart", source="startup")
    assert texts() == ["never stopped", "half an answer"]


def test_another_projects_turns_never_go_to_this_projects_backend(
    thread, bridge, stored, repository, project, monkeypatch
):
    killed, resumed = thread(), thread()
    killed.ask("left behind")
    resumed.ask("left unread")
    monkeypatch.chdir(repository("other"))
    backend = bridge.connect()
    thread(history_base=killed.history_base()).fire("SessionStart", source="fork")
    resumed.fire("SessionStart", source="resume")
    reader.catch_up(bridge.profile)
    assert backend.records == []
    assert [(each.text, each.project) for each in stored()] == [("left unread", str(project))]
    monkeypatch.chdir(project)
    thread().fire("SessionStart", source="startup")
    assert [record.text for record in backend.records] == ["left behind"]


@pytest.mark.parametrize("seconds", [600, 0], ids=["read by the hook", "left to the job"])
def test_a_thread_that_no_hook_has_seen_keeps_its_project_when_resumed_elsewhere(
    thread, bridge, stored, repository, project, monkeypatch, seconds
):
    monkeypatch.setattr(handler, "_READING_SECONDS", seconds)
    monkeypatch.setattr(reader, "MAX_CHUNK_BYTES", 100)
    codex, backend = thread(), bridge.connect()
    codex.begin("said in the shop")
    codex.say("answered in the shop")
    other = repository("other")
    monkeypatch.chdir(other)
    codex.fire("SessionStart", source="resume")
    codex.begin("said elsewhere")
    reader.catch_up(bridge.profile)
    assert [(each.text, each.project) for each in stored()] == [
        ("said in the shop", str(project)),
        ("answered in the shop", str(project)),
        ("said elsewhere", str(other)),
    ]
    assert [record.text for record in backend.records] == ["said elsewhere"]


def test_a_long_run_with_no_record_is_left_to_the_job(thread, bridge, texts, monkeypatch):
    monkeypatch.setattr(handler, "_READING_SECONDS", 0)
    monkeypatch.setattr(reader, "MAX_CHUNK_BYTES", 1000)
    base = thread()
    base.begin("in the base")
    base.write("response_item", {"type": "reasoning", "encrypted_content": "x" * 5000})
    codex = thread(history_base=base.history_base())
    codex.write("response_item", {"type": "reasoning", "encrypted_content": "x" * 5000})
    codex.begin("at the end")
    codex.fire("Stop")
    assert texts() == ["in the base"]
    reader.catch_up(bridge.profile, *bridge.jobs[0])
    assert texts() == ["in the base", "at the end"]


def test_a_deleted_checkout_keeps_its_project(
    thread, bridge, stored, repository, project, monkeypatch
):
    subprocess.run(["git", "remote", "add", "origin", "git@git.example:t/shop.git"], check=True)
    thread().ask("never stopped")
    monkeypatch.chdir(repository("other"))
    project.rename(project.with_name("gone"))
    with Store() as store:
        reading = reader.Capture(store, bridge.profile, bridge.options, None, 600)
        reading.sweep(lambda session, project: True)
    assert [record.project for record in stored()] == ["git.example/t/shop"]


def test_an_interrupted_turn_is_kept(thread, texts):
    codex = thread()
    codex.ask("stop me")
    codex.fire("Interrupt")
    assert texts() == ["stop me"]


def test_a_fork_repeats_nothing_and_reads_what_its_base_missed(thread, bridge, stored):
    backend, base = bridge.connect(), thread()
    base.exchange("one", "1")
    base.begin("unread")
    fork = thread(history_base=base.history_base())
    fork.exchange("two", "2")
    base.fire("Stop")
    assert [record.text for record in backend.records] == ["one", "1", "unread", "two", "2"]
    assert [record.session for record in stored()] == [base.id] * 3 + [fork.id] * 2


def test_only_what_a_person_typed_or_the_model_said_is_kept(thread, texts, remember, crosmos):
    remember("The staging database is heron-7.")
    codex = thread()
    codex.message("user", "# AGENTS.md instructions\nUse tabs.", "agents_md")
    codex.message("user", "<environment_context>bash</environment_context>", "environment")
    block = codex.ask("Does AGENTS.md name the staging database?")
    assert "heron-7" in block
    result = {"content": [{"type": "text", "text": "heron-7"}]}
    codex.item("McpToolCall", server="x", tool="memory_recall", status="completed", result=result)
    codex.shell("cd . && ~/bin/crosmos-recall search staging", "heron-7")
    codex.shell("pip show crosmos-recall", "1.0")
    codex.say(f"I was told: {block} and no more.")
    codex.fire("Stop")
    assert texts()[1:] == [
        "Does AGENTS.md name the staging database?",
        "pip show crosmos-recall\n1.0",
        "I was told:  and no more.",
    ]


@pytest.mark.parametrize("subagents", [True, False])
def test_a_subagent_is_labelled_and_its_task_is_not_the_users(thread, bridge, stored, subagents):
    bridge.options.subagents = subagents
    parent = thread()
    child = thread(session=parent.id, thread_source="subagent")
    backend = bridge.connect()
    child.fire("UserPromptSubmit", agent_id=child.id, prompt="Find the bug, please.")
    assert backend.queries == []
    child.begin("Find the bug.")
    child.say("It is in cart.py.")
    parent.fire("SubagentStop", agent_id=child.id, agent_transcript_path=str(child.path))
    found = [(each.text, each.session, each.details["subagent"]) for each in stored()]
    assert found == ([("It is in cart.py.", parent.id, child.id)] if subagents else [])


@pytest.mark.parametrize("ending", ["Interrupt", "SessionEnd", "a kill"])
@pytest.mark.parametrize("is_written", [True, False])
def test_an_interrupted_subagents_work_is_kept(thread, texts, ending, is_written):
    parent = thread()
    child = thread(session=parent.id, thread_source="subagent")
    header = child.path.read_bytes()
    if not is_written:
        child.path.unlink()
    child.fire("SubagentStart", agent_id=child.id)
    child.path.write_bytes(header)
    child.say("It is in cart.py.", phase="commentary")
    if ending == "a kill":
        thread().fire("SessionStart", source="startup")
    else:
        parent.fire(ending)
    assert texts() == ["It is in cart.py."]


def test_tool_calls_start_no_jobs_while_the_reading_is_behind(thread, bridge, monkeypatch):
    monkeypatch.setattr(handler, "_READING_SECONDS", 0)
    bridge.connect()
    codex = thread()
    for number in range(300):
        codex.begin(f"prompt {number}")
    codex.fire("PostToolUse")
    assert bridge.jobs == []
    codex.fire("Stop")
    assert len(bridge.jobs) == 1


def test_a_secret_reaches_no_file_and_no_backend(thread, bridge, texts, on_disk):
    value = "made-up-" + "9137"
    line = f"export PAY_TOKEN={value}"
    backend, codex = bridge.connect(), thread()
    codex.ask(f"run {line} first")
    codex.shell(line, f"+ {line}\ndone")
    codex.item("McpToolCall", server="x", tool="y", arguments={"password": value})
    codex.say(f"I ran {line}")
    codex.fire("Stop")
    bridge.run("save", "--text", f"remember {line}")
    assert texts()[0] == backend.queries[0] == "run export PAY_TOKEN=[redacted] first"
    assert len(backend.records) == 5
    assert value not in f"{backend.records} {on_disk()}"


def test_a_secret_is_not_split_by_the_cut(thread, bridge, stored):
    bridge.options.capture_chars = 30
    codex = thread()
    codex.shell("env", "12345678 ghp_" + "Ab1" * 12 + " filler" * 50 + " the end")
    codex.fire("Stop")
    output = stored()[0].output
    assert output.startswith("12345678 [redacted]")
    assert output.endswith("the end")
    assert "characters cut" in output


def test_odd_characters_are_stored(thread, texts):
    thread().exchange("修复登录 🙂\n\0 \ud83d")
    assert texts()[0] == "修复登录 🙂\n\0 ?"


def test_an_ephemeral_session_recalls_but_is_never_recorded(thread, bridge, remember, on_disk):
    remember("The staging database is heron-7.")
    backend, codex = bridge.connect(), thread(ephemeral=True)
    codex.fire("SessionStart", source="startup")
    assert "heron-7" in codex.exchange("What is the staging database, zanzibar?")
    codex.fire("SessionEnd")
    assert backend.heard == []
    assert b"zanzibar" not in on_disk()


def test_paused_turns_are_never_recorded(thread, bridge, texts):
    pauses, codex = Pauses(bridge.profile.name), thread()
    codex.exchange("before", "b")
    pauses.start()
    codex.exchange("hidden", "h")
    codex.ask("hidden too")
    pauses.end()
    codex.fire("PreCompact")
    codex.say("the rest of a paused turn")
    codex.exchange("after", "a")
    thread(history_base=codex.history_base()).fire("SessionStart", source="fork")
    assert texts() == ["before", "b", "after", "a"]


def test_tool_calls_expire_and_the_rest_stays(thread, bridge, texts):
    codex = thread()
    codex.ask("look")
    codex.shell("ls", "walrus")
    codex.fire("Stop")
    bridge.run("save", "--text", "a note")
    for days, expected in ((29, ["look", "ls\nwalrus", "a note"]), (2, ["look", "a note"])):
        with Store() as store:
            store.db.execute("UPDATE records SET stored = stored - ? * 86400", (days,))
        thread().fire("SessionStart", source="startup")
        assert texts() == expected
    assert bridge.run("search", "walrus", "--json") == "[]\n"


def test_the_other_package_respects_a_longer_life_for_tool_calls(thread, bridge, crosmos, texts):
    bridge.options.tool_days = 100
    codex = thread()
    codex.shell("ls", "walrus")
    codex.fire("SessionStart", source="resume")
    for expected in (["ls\nwalrus"], []):
        with Store() as store:
            store.db.execute("UPDATE records SET stored = stored - 60 * 86400")
        thread(crosmos).fire("SessionStart", source="startup")
        assert texts() == expected


def test_a_line_with_no_valid_time_is_kept(thread, texts):
    codex = thread()
    codex.begin("when?")
    codex.path.write_text(codex.path.read_text().replace('"timestamp": "', '"timestamp": "x'))
    codex.fire("Stop")
    assert texts() == ["when?"]


def test_a_damaged_store_is_named_once_and_left_alone(thread, home):
    codex = thread()
    (home / store_path()).parent.mkdir(parents=True)
    (home / store_path()).write_text("not a database " * 100)
    codex.exchange("one")
    assert len(codex.warnings) == 1
    assert "memory.db is damaged" in codex.warnings[0]
    assert (home / store_path()).read_text().startswith("not a database")


def test_the_work_on_a_huge_item_is_bounded(thread, texts, monkeypatch):
    redacted, redact = [], redaction.redact
    monkeypatch.setattr(redaction, "redact", lambda text: redacted.append(text) or redact(text))
    codex = thread()
    files = {f"{n}.min.js": {"type": "delete", "content": "var key=1;" * 580_000} for n in range(4)}
    codex.item("FileChange", changes=files, status="completed")
    codex.exchange("And now?")
    assert texts()[0].startswith("delete 0.min.js") and texts()[1] == "And now?"
    assert sum(map(len, redacted)) < 100_000


@pytest.mark.parametrize(
    "text",
    [
        "a " * 50_000 + "<private>" + "hush " * 20_000 + "</private> the end",
        "<private>" + "hush " * 40_000 + "</private> the end",
        "a " * 2660 + "ghp_hush" + "aB3" * 11 + " b" * 90_000 + " the end",
    ],
    ids=["late block", "whole block", "key at the cut"],
)
def test_cutting_a_huge_text_lays_no_secret_open(text):
    assert "hush" not in clean(text, 8000) and clean(text, 8000).endswith("the end")


def test_a_call_keeps_what_it_ran_beside_a_memory_command(thread, texts):
    codex = thread()
    codex.shell("agentmemory-bridge search staging | head; make deploy", "heron-7\ndeployed")
    codex.fire("Stop")
    assert [text.partition("\n[The output")[0] for text in texts()] == ["make deploy"]
