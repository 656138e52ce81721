"""What is sent, and when."""

import pytest

from rig.backends import LOSE_REPLY, Reply


def due(recall):
    return recall.sql("SELECT count(*) FROM outbox WHERE state = 'ready'")[0][0]


def untagged(texts):
    return [text.partition("] ")[2] for text in texts]


def test_a_batch_goes_once_three_meaningful_messages_wait(recall, crosmos):
    session = recall.session().exchange("Use pnpm in this repository.", "OK.")
    session.exchange("yes", "The lock file is converted.")
    assert (due(recall), recall.jobs) == (0, [])
    session.exchange("登录失败的原因是什么", "Fixed.")
    assert (due(recall), recall.jobs) == (6, [("deliver",)])
    recall.sync()

    (sent,) = crosmos.received("conversations")
    assert [each["role"] for each in sent["messages"]] == ["user", "assistant"] * 3
    assert sent["session_id"] == session.id
    assert (sent["meta"]["project"], sent["meta"]["branch"]) == ("shop", "main")


@pytest.mark.parametrize("event", ["SessionEnd", "PreCompact", "the next session"])
def test_a_session_of_one_exchange_is_saved(recall, crosmos, event):
    session = recall.session().exchange("Use pnpm in this repository.")
    assert due(recall) == 0
    recall.session() if event == "the next session" else session.fire(event)
    assert due(recall) == 2 and recall.jobs


def test_capture_turns_of_zero_keeps_only_notes(recall, crosmos):
    recall.set(CROSMOS_CAPTURE_TURNS=0)
    recall.session().exchange("Use pnpm in this repository.").fire("SessionEnd")
    recall.run("save", "--text", "Releases are cut on Tuesdays.")
    recall.sync()
    assert untagged(crosmos.texts()) == ["Releases are cut on Tuesdays."]
    assert crosmos.sources[0]["meta"]["source"] == "codex:save"


def test_tool_calls_and_remarks_are_not_sent(recall, crosmos):
    session = recall.session()
    session.type("List the files.")
    session.say("I will look.", phase="commentary")
    session.shell("ls", "README.md")
    session.say("There is one.")
    session.fire("Stop")
    recall.sync("--all")
    assert untagged(crosmos.texts()) == ["List the files.", "There is one."]


def test_no_secret_is_in_a_query_a_capture_or_a_note(recall, crosmos):
    values = [f"Zq{number}x7Lm4Rt9Vb2Nc8Kd5Wf3Hs6Jp1Ya0GeUi" for number in range(5)]
    forms = [
        "sk-proj-{}",
        "ghp_{}",
        "OPENAI_API_KEY={}",
        '"password": "{}"',
        "Authorization: Basic {}",
    ]
    text = "The deploy fails with\n" + "\n".join(map(str.format, forms, values))
    session = recall.session()
    session.ask(text)
    session.say(text)
    session.fire("Stop")
    recall.run("save", "--text", text)
    recall.sync()

    assert crosmos.traffic.count("The deploy fails with") == 4
    assert "x7Lm4Rt9" not in crosmos.traffic


def test_an_outage_loses_nothing_and_exchanges_stay_whole(recall, crosmos):
    crosmos.fault = Reply(503, b"<html>Down</html>")
    session, said = recall.session(), []
    for number in range(70):
        said += [f"Prompt {number} " + "word " * 150, f"Answer {number} " + "word " * 60]
        session.exchange(*said[-2:])
    assert "503" in recall.run("sync")
    crosmos.fault = None
    recall.sync()

    assert untagged(crosmos.texts()) == said
    assert len(crosmos.sources) == 3
    assert all(source["content"].startswith("user: ") for source in crosmos.sources)


def test_text_that_the_server_could_not_take_is_made_to_fit(recall, crosmos):
    recall.session().exchange("🙂 " * 60_000, "The file has a \0 in it.")
    recall.sync()
    *prompt, answer = untagged(crosmos.texts())
    assert "".join(prompt) == "🙂 " * 60_000 and answer == "The file has a \ufffd in it."


def test_a_lost_reply_makes_no_duplicate(recall, crosmos):
    session = recall.session().exchange("Use pnpm in this repository.")
    crosmos.fault = lambda request: LOSE_REPLY if request.method == "POST" else None
    assert "closed the connection" in recall.run("sync")
    crosmos.fault = None
    session.exchange("And never npm, please.")
    recall.sync()
    assert len(crosmos.texts()) == 4


def test_without_a_list_of_sources_a_duplicate_beats_a_loss(recall, crosmos):
    recall.session().exchange("Use pnpm in this repository.")
    crosmos.fault = lambda request: LOSE_REPLY if request.method == "POST" else None
    recall.run("sync")
    crosmos.fault = lambda request: Reply(403) if request.path.endswith("/sources") else None
    recall.sync()
    assert len(crosmos.texts()) == 4


def test_a_used_up_quota_stops_the_sending_but_not_the_recall(recall, crosmos):
    crosmos.plant("The staging database listens on port 6543.")
    crosmos.quota_exceeded = True
    session = recall.session().exchange("Use pnpm in this repository.")
    assert "quota is used up" in recall.run("sync")
    recall.jobs.clear()
    assert "6543" in session.ask("Which port does the staging database listen on?")
    assert recall.jobs == [] and "quota is used up" in session.warnings[0]

    crosmos.quota_exceeded = False
    recall.sync()
    assert len(crosmos.texts()) == 4


def test_a_worker_leaves_half_of_the_rate_limit_for_recall(recall, crosmos, monkeypatch):
    monkeypatch.setattr(recall.module("_hookline.memory.replica.worker"), "WORKER_TIMEOUT", 5)
    crosmos.rpm = 10
    for number in range(12):
        recall.run("save", "--text", f"Shard {number} lives on host db{number}x.")
    recall.integration.jobs["deliver"]()

    assert len(crosmos.texts()) == 5
    recall.session().ask("Where does each shard live?")
    assert len(crosmos.received("search")) == 1 and "backend_recall" not in recall.status()
