"""What reaches the server, and survives its habits."""

import json
import os

from rig.backends import LOSE_REPLY, Agentmemory


def test_a_session_arrives_whole_and_stays_open_until_its_real_end(bridge, server):
    session = bridge.session()
    session.type("Why does the login test fail?")
    session.shell("make test", "1 failed", exit_code=2)
    session.edit(f"{bridge.project}{os.sep}src/login.py", "-old\n+new")
    session.shell("make test", "12 passed")
    session.say("The cookie had expired.")
    session.fire("Stop")
    session.exchange("go on", "Done.").exchange("go on", "Done.")
    session.fire("SessionStart", source="resume")
    bridge.sync()

    kept = [(each["type"], each["narrative"].split(" | ")[-1]) for each in server.observations()]
    assert kept == [
        ("conversation", "Why does the login test fail?"),
        ("error", "Exit code 2\n1 failed"),
        ("file_edit", "update src/login.py\n-old\n+new\nSuccess."),
        ("command_run", "12 passed"),
        ("other", "The cookie had expired."),
        *[("conversation", "go on"), ("other", "Done.")] * 2,
    ]
    assert server.observations()[2]["files"] == [f"{bridge.project}{os.sep}src/login.py"]
    (stored,) = server.sessions()
    assert (stored["id"], stored["project"], stored["status"]) == (session.id, "shop", "active")
    assert stored["observationCount"] == 9  # A second session/start would have reset it.

    session.fire("SessionEnd")
    bridge.sync()
    assert [each["status"] for each in server.sessions()] == ["completed"]
    assert server.received("session/end") == [{"sessionId": session.id, "final": True}]


def test_pre_tool_use_is_a_setting_that_never_costs_the_result(bridge, server):
    session = bridge.session()
    session.shell("ls", "first")
    session.fire("PostToolUse")
    bridge.set(AGENTMEMORY_PRE_TOOL_USE="true")
    session.shell("ls", "second")
    session.fire("PostToolUse")
    bridge.sync()

    assert [each["title"] for each in server.observations()] == ["Bash", "pre_tool_use", "Bash"]
    assert server.texts()[2].endswith("second")


def test_the_useful_part_survives_the_400_characters(bridge, server):
    session = bridge.session()
    session.shell("pytest " + "tests/long " * 200, "collecting\n" * 300 + "FAILED test_tax", 1)
    session.shell("cat config", "oauth: /usr/local/share/providers/list")
    session.type("Look at auth=docs/guides/signing-in/index.md")
    session.fire("Stop")
    bridge.sync()

    failure, output, prompt = server.texts()
    assert "pytest tests/long" in failure and "FAILED test_tax" in failure
    # The server masks these endings, and would have dropped all the rest along with them.
    assert "cat config" in output and prompt.startswith("Look at")


def test_no_secret_is_sent(bridge, server):
    secrets = ["password=hunter2", "csk_" + "a1b2c3d4" * 4, "<private>my salary</private>"]
    session = bridge.session()
    session.ask(f"The deploy fails with {' '.join(secrets)} set")
    session.shell(f"echo {secrets[0]}", " ".join(secrets))
    session.fire("Stop")
    bridge.run("save", "--text", f"Remember {' '.join(secrets)} for the deploy")
    bridge.sync()

    assert len(server.texts()) == 3 and len(server.received("search")) == 2
    assert not any(word in server.traffic for word in ("hunter2", "a1b2c3d4", "salary"))


def test_the_cap_goes_to_what_matters_and_a_full_session_goes_on(bridge, server):
    session = bridge.session()
    for number in range(520):
        session.shell(f"cat file{number}")
    for number in range(80):
        session.type(f"Prompt {number}")
        session.shell("make", exit_code=1)
        session.edit("Makefile", "+all:")
        session.say(f"Answer {number}")
    session.fire("SessionEnd")
    bridge.sync()

    kinds = [each["type"] for each in server.observations()]
    assert kinds == ["command_run"] * 200 + ["conversation", "error", "file_edit", "other"] * 80
    sessions = [(each["id"], each["status"]) for each in server.sessions()]
    assert sessions == [(session.id, "completed"), (f"{session.id}-part2", "completed")]
    status = bridge.status()
    assert (status["left_out"], status["set_aside"], status["records"]) == (320, 0, 840)


def test_a_lost_reply_makes_no_duplicate(bridge, server):
    bridge.set(AGENTMEMORY_PRE_TOOL_USE="true")
    session = bridge.session()
    session.shell("ls", "README.md")
    session.exchange("A short prompt").exchange("A long prompt. " * 50)
    bridge.run("save", "--text", "Releases are cut on Tuesdays.")
    writes = ("/agentmemory/observe", "/agentmemory/remember")
    server.fault = lambda request: LOSE_REPLY if request.path in writes else None
    for _ in range(7):
        assert "closed the connection" in bridge.run("sync")
    bridge.sync()

    assert len(server.texts()) == 7
    assert len(server.received("observe")) == 6  # So the repeat filter's five minutes don't matter.


def test_a_smaller_cap_on_the_server_loses_nothing(bridge):
    with Agentmemory(cap=3) as server:
        bridge.set(**server.env)
        session = bridge.session()
        for number in range(4):
            session.exchange(f"Prompt {number}")
        bridge.sync()
        assert len(server.texts()) == 8


def test_capture_size_is_a_setting(bridge, stub):
    bridge.set(AGENTMEMORY_CAPTURE_CHARS=100)
    session = bridge.session()
    session.shell("cat log", "word " * 1000)
    session.fire("PostToolUse")
    bridge.sync()
    assert len(stub.received("observe")[0]["data"]["tool_output"]) < 150


def test_a_note_keeps_its_type_concepts_and_files(bridge, stub, tmp_path):
    note = {"id": "n1", "session": "s", "time": "2026-01-01T00:00:00Z", "role": "note", "text": "X"}
    details = {"type": "bug", "concepts": ["tax"], "files": ["tax.py"]}
    (tmp_path / "notes.jsonl").write_text(json.dumps(note | details))
    bridge.run("import", tmp_path / "notes.jsonl")
    bridge.sync("--all")

    (sent,) = stub.notes()
    assert (sent["type"], sent["concepts"][0], sent["files"]) == ("bug", "tax", ["tax.py"])


def test_a_rejected_secret_is_reported_and_costs_nothing(bridge, server):
    bridge.set(AGENTMEMORY_SECRET="wrong")
    session = bridge.session().exchange("Use pnpm in this repository.")
    assert "401 (unauthorized); set AGENTMEMORY_SECRET" in bridge.run("sync")
    session.exchange("And never npm.").exchange("Nor yarn.")
    assert len(session.warnings) == 1 and "401" in session.warnings[0]

    bridge.set(**server.env)
    bridge.sync()
    assert len(server.texts()) == 6


def test_a_session_from_before_the_backend_is_sent_with_its_end(bridge):
    bridge.session().exchange("Said before there was a server.").fire("SessionEnd")
    with Agentmemory() as server:
        bridge.set(**server.env)
        bridge.sync("--all")
        routes = [request.path.removeprefix("/agentmemory/") for request in server.requests]
    assert routes == ["session/start", "observe", "observe", "session/end"]
