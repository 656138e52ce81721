import json
import threading
from datetime import datetime, timedelta

import pytest

from hookline.core.errors import HooklineError
from hookline.core.mcp.tools import Call
from hookline.memory.recall.recent_work import asked_span
from hookline.memory.text.periods import ALWAYS, between
from hookline.memory.tools import tools

LONG = "Added the model. " + "Details. " * 150 + "Still to do: the expiry check. " + "More. " * 150


@pytest.fixture(autouse=True)
def week(bridge):
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    work = [
        (0, "trunk", "what is 2+2", "4"),
        (0, "search", "Index the catalogue", "Indexed it."),
        (1, "trunk", "Add coupons", LONG),
        (midnight.weekday() + 5, "trunk", "Set up the linter", "It runs in CI."),
    ]
    lines = [
        {"id": f"{n}{role}", "session": f"s{n}", "role": role, "text": text, "branch": branch}
        | {"time": (midnight - timedelta(days)).astimezone().isoformat()}
        for n, (days, branch, *texts) in enumerate(work)
        for role, text in zip(("user", "assistant"), texts, strict=True)
    ]
    bridge.run("import", "-", stdin="\n".join(map(json.dumps, lines)))


@pytest.fixture
def call(bridge):
    def run(name, **arguments):
        tool = next(each for each in tools(bridge.profile) if each.name == name)
        return tool.run(Call(tool.checked(arguments), {"threadId": "t1"}, threading.Event()))

    return run


@pytest.mark.parametrize(
    "prompt", ["Continue", "ok, let’s carry on.", "Continue where we left off", "Where were we?"]
)
def test_a_first_prompt_picks_up_this_branchs_work_with_what_was_left(thread, prompt):
    told = thread().ask(prompt)
    assert told.index("Add coupons") < told.index("(on branch search) Index the catalogue")
    assert "Still to do: the expiry check" in told and "2+2" not in told and len(told) < 2000


def test_later_in_a_thread_only_a_question_about_a_time_does(thread):
    codex = thread()
    codex.exchange("Rename the header.")
    assert codex.exchange("continue") == ""
    told = codex.exchange("What did we do yesterday?")
    assert "Add coupons" in told and "catalogue" not in told and "linter" not in told
    assert "linter" in codex.exchange("what did I work on last week")
    assert thread(history_base=codex.history_base()).ask("continue") == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "What should we do today?",
        "Show today's date in the footer",
        "What is the date today?",
        "Fix the bug that I introduced yesterday",
        "Add a continue button to the form",
        "Resume parsing fails on PDFs",
        "Which orders do we need to ship this week?",
    ],
)
def test_other_prompts_ask_for_no_time(prompt):
    assert asked_span(prompt, may_pick_up=True) is None


def test_the_tools_take_a_time(call):
    today = call("memory_recall", query="what did we do today")
    assert "catalogue" in today and "coupons" not in today
    assert "coupons" in call("memory_recall", since="yesterday", until="yesterday")
    assert "Nothing" in call("memory_recall", query="coupons", since="today")
    assert "coupons" in call("memory_smart_search", query="coupons", until="yesterday")
    assert call("memory_sessions", since="today").count("session s") == 2
    with pytest.raises(HooklineError, match="is no date"):
        call("memory_sessions", since="31/12")


def test_a_day_counts_whole():
    first, last = between("2026-01-31", "2026-01-31")
    assert round(last - first) == 86400 and between("", "") == ALWAYS


def test_what_a_handoff_has_quoted_is_not_told_again(thread):
    codex = thread()
    handoff = f"A session stopped.\n- The user asked: Add coupons\n- Its last answer: {LONG[:700]}…"
    codex.message("developer", handoff, "hooks.additional_context")
    told = codex.ask("Continue where we left off")
    assert "catalogue" in told and "coupons" not in told and "Added the model" not in told
