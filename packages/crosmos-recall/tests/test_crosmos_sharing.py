"""What the user's organisation gets to see."""

import re
import time

import pytest

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


def shared(crosmos):
    """The texts that teammates can read, without their tags."""
    rows = [each for each in crosmos.memories if each["visibility"] == "org"]
    return [each["message"].partition("] ")[2] for each in rows]


def let_the_clock_tick():
    """A file's time may be a few milliseconds behind, and no user is that quick."""
    time.sleep(0.1)


def test_turns_and_notes_are_private_by_default(recall, crosmos):
    recall.session().exchange(FACT)
    recall.run("save", "--text", "Releases are cut on Tuesdays.")
    recall.sync()
    (conversation,), (note,) = crosmos.received("conversations"), crosmos.received("sources")
    assert conversation["visibility"] == note["sources"][0]["visibility"] == "private"
    assert recall.status()["visibility"].startswith("private")

    recall.empty_store()
    recall.set(CROSMOS_API_KEY=crosmos.teammate_key, CROSMOS_VISIBILITY="org")
    assert "6543" not in recall.session().ask(QUESTION)


def test_a_teammate_recalls_a_shared_note_and_can_hide_it(recall, crosmos):
    recall.run("settings", "visibility", "org")
    recall.run("save", "--text", FACT)
    recall.sync()
    assert recall.status()["visibility"].startswith("org")

    recall.empty_store()
    recall.run("settings", "visibility", "private")
    recall.set(CROSMOS_API_KEY=crosmos.teammate_key)
    context = recall.session().ask(QUESTION)
    assert FACT in context and "Ada on crosmos" in context
    (id,) = re.findall(r"id ([\w-]+)\]", context)
    assert "remains on crosmos" in recall.run("forget", id, "--yes")
    assert "6543" not in recall.session().ask(QUESTION)


def test_turning_it_on_publishes_nothing_earlier(recall, crosmos):
    recall.run("save", "--text", "A note that waits in the outbox.")
    session = recall.session().exchange("A turn that waits for its batch.")
    killed = recall.session()
    killed.ask("A turn that no hook has read yet.")
    let_the_clock_tick()
    recall.run("settings", "visibility", "org")
    session.ask(FACT)
    session.say("Understood.")
    session.fire("Stop")
    killed.fire("SessionStart", source="resume")
    recall.sync()
    assert len(crosmos.texts()) == 6
    assert shared(crosmos) == [FACT, "Understood."]


def test_a_turn_between_two_spells_of_sharing_stays_private(recall, crosmos):
    recall.set(CROSMOS_VISIBILITY="org")
    session = recall.session()
    recall.set(CROSMOS_VISIBILITY="private")
    session.ask(FACT)
    let_the_clock_tick()
    recall.set(CROSMOS_VISIBILITY="org")
    session.fire("Stop")
    recall.sync()
    assert (len(crosmos.texts()), shared(crosmos)) == (1, [])


@pytest.mark.parametrize(
    "change", [{"CROSMOS_VISIBILITY": "private"}, {"CROSMOS_SPACE_NAME": "work"}]
)
def test_what_waits_is_shared_only_where_it_was_meant_to_be(recall, crosmos, change):
    recall.set(CROSMOS_VISIBILITY="org")
    recall.session().exchange(FACT)
    recall.set(**change)
    recall.sync()
    assert (len(crosmos.texts()), shared(crosmos)) == (2, [])


def test_sharing_keeps_the_space_that_was_chosen(recall, crosmos):
    recall.run("save", "--text", "One.")
    recall.sync()
    crosmos.spaces.reverse()
    recall.run("settings", "visibility", "org")
    recall.run("save", "--text", "Two.")
    recall.sync()
    assert len(crosmos.texts(crosmos.spaces[1]["id"])) == 2


def test_sync_all_keeps_history_private(recall, crosmos):
    recall.set(CROSMOS_API_KEY="")
    recall.run("save", "--text", FACT)
    recall.set(CROSMOS_API_KEY=crosmos.key, CROSMOS_VISIBILITY="org")
    recall.sync("--all")
    assert (len(crosmos.texts()), shared(crosmos)) == (1, [])


def test_share_gives_this_projects_history_when_the_user_agrees(recall, crosmos):
    recall.set(CROSMOS_API_KEY="")
    for project, note in [("diary", "A note of another project."), ("shop", FACT)]:
        recall.enter(project)
        recall.run("save", "--text", note)
    assert "No backend is set up" in recall.run("share")
    recall.set(CROSMOS_API_KEY=crosmos.key)
    recall.run("save", "--text", "A private note that waits in the outbox.")
    assert "settings visibility org" in recall.run("share")
    recall.set(CROSMOS_VISIBILITY="org")
    assert "Share 1 record of" in recall.run("share")
    assert crosmos.requests == []
    assert "Sent 2" in recall.run("share", "--yes")
    assert shared(crosmos) == [FACT]
    assert "Nothing is only on this machine" in recall.run("share")


def test_a_wrong_value_is_named_and_nothing_is_sent(recall, crosmos, write):
    assert "must be one of private, org" in recall.run("settings", "visibility", "team")
    write(".codex/crosmos.json", visibility="public")
    recall.session().exchange(FACT)
    assert "must be one of private, org" in recall.status()["sending"]
    assert "must be one of private, org" in recall.run("sync")
    assert crosmos.requests == []
    recall.run("settings", "visibility", "org")
    recall.sync()
    assert (len(crosmos.texts()), shared(crosmos)) == (2, [])
