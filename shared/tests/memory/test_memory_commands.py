import json
from pathlib import Path

import pytest

from hookline.core.errors import HooklineError
from hookline.core.project import find_project
from hookline.memory import extension

FACT = "The staging database is called heron-7."


def line(id="a", **fields):
    record = {"id": id, "session": "s", "time": "2026-01-31T09:30:00Z", "role": "user"}
    return json.dumps(record | {"text": f"café {id}"} | fields, ensure_ascii=False) + "\n"


def test_search_stays_in_its_project_and_keeps_imported_ids(bridge, repository):
    other = repository("other")
    bridge.run("import", "-", stdin=line("D1:1", text="walrus here") + line(2, text="a walrus"))
    bridge.run("import", "-", "--project", other, stdin=line("D1:1", text="walrus there"))
    found = json.loads(bridge.run("search", "walrus", "--project", other, "--json"))
    assert [(each["id"], each["text"]) for each in found] == [("D1:1", "walrus there")]
    assert len(json.loads(bridge.run("search", "walrus", "--limit", 1, "--json"))) == 1
    assert "Nothing matches" in bridge.run("search", "narwhal")


def test_a_records_text_cannot_drive_the_terminal(bridge, remember):
    remember("walrus \x1b]0;title\x07\x9b2J")
    assert bridge.run("search", "walrus").replace("\n", "").isprintable()


def test_export_and_import_round_trip_whole(thread, bridge, home, monkeypatch):
    codex = thread()
    codex.ask("修复\u2028登录 password=" + "hunter2")
    codex.shell("make", "no rule", exit_code=2)
    codex.fire("Stop")
    bridge.run("save", "--text", "a note")
    bridge.run("import", "-", stdin=line(project="git.example/t/s", mood={"n": [1, None]}))
    exported = bridge.run("export")
    assert "Wrote 4 records" in bridge.run("export", home / "all.jsonl")
    assert bridge.run("export", "--project", ".").count("\n") == 3
    monkeypatch.setenv("HOOKLINE_HOME", str(home / "second"))
    assert "Imported 4 records" in bridge.run("import", home / "all.jsonl")
    assert "Imported 0 records" in bridge.run("import", home / "all.jsonl")
    assert bridge.run("export") == exported


def test_an_import_is_redacted(bridge, on_disk):
    value = "hunter" + "2"
    bridge.run("import", "-", stdin=line(text=f"password={value}", more={"api_key": value}))
    assert value.encode() not in on_disk()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n\n"])
def test_an_import_may_be_saved_by_any_editor(bridge, texts, encoding, ending):
    content = (line("a") + line("b")).replace("\n", ending).rstrip()
    bridge.run("import", "-", stdin=content.encode(encoding))
    assert texts() == ["café a", "café b"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{", "line 2: it is not JSON"),
        ("[]", "line 2: each line must hold one JSON object"),
        (line("b", time="yesterday"), "line 2: time must be ISO 8601"),
        (line("b", text=None), "line 2: it has no text"),
        (line("b", role=["user"]), "line 2: role must be a string"),
        (line("b", hookline_format=2), "line 2: this release reads hookline_format 1, not 2"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(bridge, texts, bad, cause):
    with pytest.raises(HooklineError, match=cause):
        bridge.run("import", "-", stdin=line() + bad)
    assert texts() == []


@pytest.mark.parametrize("time", ["2026-01-31", "20260131T0930Z", "2026-01-31 09:30:00+02:00"])
def test_any_form_of_iso_time_is_kept(thread, bridge, stored, time):
    bridge.run("import", "-", stdin=line(time=time, text=FACT))
    assert stored()[0].time == time
    assert "[2026-01-31, user" in thread().ask("What is the staging database called?")


def test_why_shows_the_last_injection(thread, bridge, remember):
    assert "Nothing has been recalled" in bridge.run("why")
    remember(FACT)
    codex = thread()
    codex.ask("What is the staging database called?")
    codex.ask("Thanks")
    assert "r1" in bridge.run("why")
    told = json.loads(bridge.run("why", "--json"))
    assert (told["session"], [each["text"] for each in told["memories"]]) == (codex.id, [FACT])


def test_forget_leaves_no_trace_and_the_rollout_does_not_bring_it_back(
    thread, bridge, crosmos, stored, texts, on_disk
):
    codex = thread()
    codex.exchange("The quokka plan is confidential.")
    assert "quokka" in thread().ask("Is the plan confidential?")
    bridge.run("view")
    assert "Forgot 1 record." in bridge.run("forget", stored()[0].id)
    assert b"quokka" not in on_disk()
    codex.packages = [crosmos]
    codex.fire("Stop")
    assert texts() == ["Noted."]


def test_forget_takes_a_session_or_a_project(bridge, remember, texts):
    remember("a", "b", session="first")
    remember("c")
    remember("d", project="elsewhere")
    bridge.run("forget", "--session", "first")
    assert texts() == ["c", "d"]
    for arguments, cause in ((["--all"], "--yes"), (["r3", "nope"], "no record"), ([], "Give")):
        with pytest.raises(HooklineError, match=cause):
            bridge.run("forget", *arguments)
    bridge.run("forget", "--all", "--yes")
    assert texts() == ["d"]


def test_sessions_are_listed_latest_first(thread, bridge):
    thread().exchange("The first task")
    thread().exchange("The second task")
    assert bridge.run("sessions").splitlines()[1::2] == ["  The second task", "  The first task"]


def test_status_counts_records_and_creates_nothing(remember, home):
    assert extension.store_rows(find_project())["records"] == 0
    assert not (home / ".hookline/data/memory").exists()
    remember("a")
    remember("b", project="elsewhere")
    rows = extension.store_rows(find_project())
    assert (rows["records"], rows["records_in_project"]) == (2, 1)


def test_numbers_that_json_lacks_are_imported_as_null(thread, bridge):
    content = line(text=FACT, score=float("nan"), limits=[1.5, float("inf")])
    bridge.run("import", "-", stdin=content)
    assert '"score": null, "limits": [1.5, null]' in bridge.run("export")
    assert FACT in thread().ask("What is the staging database called?")


def test_a_value_that_is_learned_later_is_masked_on_its_way_to_the_model(thread, bridge, project):
    value = "quince-Marmot-41"
    bridge.run("save", "--pin", "--text", f"Open the staging box with {value}")
    (project / ".env").write_text(f"BOX_PASSWORD={value}\n")
    shown = [thread().fire("SessionStart", source="startup")]
    shown += [bridge.run("search", "staging"), bridge.run("search", "staging", "--json")]
    shown += [bridge.run("export"), Path(bridge.run("view").strip()).read_text()]
    assert all("staging box with [redacted]" in each for each in shown)
