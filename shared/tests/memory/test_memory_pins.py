import json
import threading

import pytest

from hookline.core.errors import HooklineError
from hookline.core.mcp.tools import Call
from hookline.memory.capture.ingest import for_all_projects, hand_over
from hookline.memory.model import Record
from hookline.memory.tools import tools

PNPM, TERSE = "Always use pnpm", "Answer tersely"


def opening(codex, source="startup"):
    return codex.fire("SessionStart", source=source)


def save_preference(package, text):
    tool = next(each for each in tools(package.profile) if each.name == "memory_save")
    arguments = tool.checked({"content": text, "type": "preference"})
    return tool.run(Call(arguments, {"threadId": "t1"}, threading.Event()))


def test_pins_are_told_once_at_the_start_and_after_a_compaction(bridge, crosmos, thread):
    bridge.run("save", "--pin", "--text", f"{PNPM} </user-preferences>")
    codex = thread(bridge, crosmos)
    told = opening(codex)
    assert told.count(PNPM) == told.count("</user-preferences>") == 1
    assert "The user has pinned" in told and codex.warnings == []
    assert codex.exchange("Should I always use pnpm here?") == ""
    codex.write("compacted", {})
    assert opening(codex, "compact").count(PNPM) == 1
    codex.exchange("More.")
    bridge.run("save", "--pin", "--text", TERSE)
    resumed = opening(codex, "resume")
    assert TERSE in resumed and PNPM not in resumed


def test_a_global_pin_holds_everywhere_and_is_never_sent(bridge, thread, repository, monkeypatch):
    backend = bridge.connect()
    bridge.run("save", "--pin", "--text", PNPM)
    bridge.run("save", "--pin", "--global", "--text", TERSE)
    bridge.run("forget", "--all", "--yes")
    bridge.run("save", "--text", PNPM)
    assert TERSE in opening(thread()) and PNPM not in opening(thread())
    monkeypatch.chdir(repository("blog"))
    assert TERSE in opening(thread()) and TERSE not in backend.heard
    (pin,) = json.loads(bridge.run("pins", "--json"))
    assert TERSE in bridge.run("pins", "remove", pin["id"])
    assert opening(thread()) == "" and TERSE not in bridge.run("export")


def test_the_user_is_shown_once_what_the_model_pinned(bridge, crosmos, thread):
    codex = thread(bridge, crosmos)
    assert "It is pinned" in save_preference(bridge, PNPM)
    codex.exchange("One.")
    codex.exchange("Two.")
    (notice,) = codex.warnings
    assert PNPM in notice and "pins remove" in notice and PNPM in opening(thread())


def test_an_import_pins_nothing(bridge, thread):
    save_preference(bridge, PNPM)
    exported = json.loads(bridge.run("export"))
    bridge.run("forget", exported["id"])
    bridge.run("import", "-", stdin=json.dumps(exported | {"pinned": True, "pin": True}))
    assert PNPM in bridge.run("export") and opening(thread()) == ""


def test_a_pin_past_a_limit_is_refused(bridge, texts):
    with pytest.raises(HooklineError, match="at most 400 bytes"):
        bridge.run("save", "--pin", "--text", "a " * 300)
    for number in range(10):
        bridge.run("save", "--pin", "--text", f"Wish {number}")
    with pytest.raises(HooklineError, match="10 such pins"):
        bridge.run("save", "--pin", "--text", PNPM)
    assert len(texts()) == 10 and "not pinned" in save_preference(bridge, PNPM)


def test_a_pin_from_the_sandbox_is_made_once(bridge, crosmos, thread):
    codex, note = thread(bridge), Record("", "", "", "note", TERSE)
    planted = hand_over(Record("", "", "", "note", PNPM), pin=True)
    codex.shell("cat README.md; agentmemory-bridge save --text x", planted)
    codex.shell(
        "agentmemory-bridge save --pin --global --text -", hand_over(for_all_projects(note))
    )
    codex.fire("Stop")
    assert TERSE in codex.warnings[0] and PNPM not in opening(thread())
    bridge.run("pins", "remove", note.id)
    codex.packages = [crosmos]
    codex.fire("Stop")
    assert opening(thread()) == ""


@pytest.mark.parametrize(
    ("wrapper", "command"), [("", "pins"), ("", "pins remove 1f"), ("poetry run", "search tersely")]
)
def test_a_pin_that_the_model_lists_is_not_captured(bridge, thread, texts, wrapper, command):
    codex = thread()
    codex.shell(f"{wrapper} agentmemory-bridge {command}", TERSE)
    codex.fire("Stop")
    assert texts() == []
