import threading

import pytest

from hookline.core.errors import HooklineError
from hookline.core.mcp.tools import Call
from hookline.memory.model import Record
from hookline.memory.profile import RemoteHit
from hookline.memory.tools import tools


@pytest.fixture
def call(bridge):
    def run(name, **arguments):
        tool = next(each for each in tools(bridge.profile) if each.name == name)
        return tool.run(Call(tool.checked(arguments), {"threadId": "t1"}, threading.Event()))

    return run


def test_a_note_is_saved_found_and_forgotten(call, stored):
    call("memory_save", content="Ship on Tuesdays.", type="workflow", concepts="release, cadence")
    (note,) = stored()
    assert note.details == {"type": "workflow", "concepts": ["release", "cadence"]}
    assert f"id {note.id}] Ship on Tuesdays." in call("memory_recall", query="cadence")
    assert "session t1, 1 record" in call("memory_sessions")
    assert call("memory_forget", ids=note.id) == "Forgot 1 record."
    assert "Nothing" in call("memory_recall", query="cadence")


def test_smart_search_lists_briefly_and_expands(call, remember):
    remember("walrus " + "and so on " * 100 + "the end")
    assert "the end" not in call("memory_smart_search", query="walrus")
    assert "the end" in call("memory_smart_search", expandIds="r1")


def test_recall_keeps_to_its_budget(call, remember):
    remember(*(f"walrus {number} " + "and so on " * 100 for number in range(10)))
    assert len(call("memory_recall", query="walrus", token_budget=300)) < 2000


def test_recall_merges_the_backends_hits(call, bridge, remember):
    remember("A walrus here.")
    remote = [
        Record(text, "s", "2026-01-01", "note", text) for text in ("A walrus here.", "Tusks.")
    ]
    bridge.connect().hits = [RemoteHit(record) for record in remote]
    found = call("memory_recall", query="walrus")
    assert (found.count("A walrus here."), "Tusks." in found) == (1, True)


def test_what_a_tool_showed_is_not_injected_again(call, thread, remember):
    remember("The staging database is heron-7.")
    result = {"content": [{"type": "text", "text": call("memory_recall", query="staging")}]}
    codex = thread()
    codex.item("McpToolCall", server="m", tool="memory_recall", status="completed", result=result)
    assert codex.ask("What is the staging database?") == ""


def test_the_tools_cannot_reach_another_project(call, remember, texts):
    remember("A walrus.", project="elsewhere", session="theirs")
    assert "Nothing" in call("memory_recall", query="walrus")
    for name, arguments in (
        ("memory_smart_search", {"expandIds": "r1"}),
        ("memory_forget", {"ids": "r1"}),
        ("memory_forget", {"sessionId": "theirs"}),
    ):
        with pytest.raises(HooklineError, match="has no"):
            call(name, **arguments)
    assert texts() == ["A walrus."]


def test_an_excluded_project_has_no_tools(call, bridge):
    backend = bridge.connect()
    bridge.run("exclude")
    for name, arguments in (("memory_save", {"content": "a"}), ("memory_recall", {"query": "a"})):
        with pytest.raises(HooklineError, match="is excluded"):
            call(name, **arguments)
    assert backend.queries == backend.heard == []
