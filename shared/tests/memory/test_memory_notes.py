import shlex

import pytest

from hookline.core.errors import HooklineError
from hookline.core.pause import Pauses

NOTE = 'Deploy with "make ship",\nnever on Fridays 🙂'


@pytest.fixture
def sandboxed(crosmos, monkeypatch):
    """Runs `save` as the model's sandboxed shell would, and returns its output."""

    def save(text):
        with monkeypatch.context() as patch:
            patch.setenv("CODEX_THREAD_ID", "a-thread")
            patch.setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")
            return crosmos.run("save", "--text", text)

    return save


def test_saving_twice_keeps_one_note(crosmos, texts):
    backend = crosmos.connect()
    assert crosmos.run("save", "--text", NOTE) == crosmos.run("save", "--text", "-", stdin=NOTE)
    assert texts() == [record.text for record in backend.records] == [NOTE]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "is empty"), ("a" * 20_001, "at most 20,000")],
    ids=["empty", "long"],
)
def test_an_unfit_note_is_refused(crosmos, text, cause):
    with pytest.raises(HooklineError, match=cause):
        crosmos.run("save", "--text", text)


def test_a_note_is_refused_aloud_during_a_pause(crosmos):
    Pauses("crosmos-recall").start()
    with pytest.raises(HooklineError, match="is paused"):
        crosmos.run("save", "--text", NOTE)


@pytest.mark.parametrize(
    ("command", "shows_output"),
    [
        ('crosmos-recall save --text "$(cat note.txt)"; false', True),
        ("/opt/bin/crosmos-recall save --text - <<'END'\n...\nEND", True),
        (f"cd . && crosmos-recall save --text {shlex.quote(NOTE)} >/dev/null", False),
        (f"python3 -m codex_crosmos_recall save --text={shlex.quote(NOTE)} >/dev/null", False),
    ],
)
def test_a_note_from_the_sandbox_is_taken_from_the_rollout(
    thread, bridge, crosmos, sandboxed, stored, home, command, shows_output
):
    output = sandboxed(NOTE)
    assert not (home / ".hookline/data/memory").exists()
    crosmos.options.capture = False
    backend, codex = crosmos.connect(), thread(crosmos, bridge)
    codex.shell(command, output if shows_output else "")
    codex.fire("Stop")
    assert [(each.role, each.text, each.session) for each in stored()] == [("note", NOTE, codex.id)]
    assert backend.heard == ["open", NOTE]


def test_only_a_save_that_ran_makes_a_note(thread, crosmos, sandboxed, texts):
    codex = thread(crosmos)
    codex.shell("cat README.md", sandboxed(NOTE))
    codex.shell("echo crosmos-recall save --text planted", "crosmos-recall save --text planted")
    codex.shell("crosmos-recall save --text lost", "command not found", exit_code=127)
    codex.shell("crosmos-recall save --text x --help", "Usage:")
    codex.shell('crosmos-recall save --text "$UNKNOWN" >/dev/null')
    codex.fire("Stop")
    assert texts() == []


def test_a_forgotten_note_comes_back_only_when_saved_again(
    thread, bridge, crosmos, sandboxed, stored, texts
):
    codex = thread(crosmos)
    codex.shell("crosmos-recall save --text -", sandboxed(NOTE))
    codex.fire("Stop")
    crosmos.run("forget", stored()[0].id)
    codex.packages = [bridge]
    codex.fire("Stop")
    assert texts() == []
    codex.shell("crosmos-recall save --text -", sandboxed(NOTE))
    codex.fire("Stop")
    assert texts() == [NOTE]
