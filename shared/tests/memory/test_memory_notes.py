import pytest

from hookline.core.errors import HooklineError
from hookline.core.pause import Pauses
from hookline.memory.capture.ingest import hand_over
from hookline.memory.capture.own_calls import program_names, runs_openly
from hookline.memory.model import Record

NOTE = 'Deploy with "make ship",\nnever on Fridays 🙂'


def sandboxed(text):
    """What `save` prints in the model's sandboxed shell."""
    return hand_over(Record("", "", "", "note", text))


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
    ("command", "is_open"),
    [
        ("crosmos-recall save --text x 2>&1; false", True),
        ('cd . && crosmos-recall save --text "$(cat note.txt)"', True),
        ("if true; then python3 -m codex_crosmos_recall save --text x; fi", True),
        ("crosmos-recall save --text y | cat; crosmos-recall save --text x", True),
        ("crosmos-recall save --text y; ./save.sh", False),
        ("crosmos-recall save --text x | true", False),
        ("(crosmos-recall save --text x) | tail -0", False),
        ("said=$(crosmos-recall save --text x)", False),
        ("crosmos-recall save --text x &", False),
        ("B=crosmos-recall; $B save --text x", False),
        ("echo crosmos-recall save --text x", False),
    ],
)
def test_save_knows_whether_a_capture_will_see_its_output(command, is_open):
    assert runs_openly(program_names("crosmos-recall"), command, ["save", "--text", "x"]) == is_open


@pytest.mark.parametrize(
    "command",
    [
        'crosmos-recall save --text "$(cat note.txt)"; false',
        "/opt/bin/crosmos-recall save --text - <<'END'\n...\nEND",
    ],
)
def test_a_note_from_the_sandbox_is_taken_from_the_rollout(
    thread, bridge, crosmos, stored, command
):
    crosmos.options.capture = False
    backend, codex = crosmos.connect(), thread(crosmos, bridge)
    codex.shell(command, sandboxed(NOTE))
    codex.fire("Stop")
    assert [(each.role, each.text, each.session) for each in stored()] == [("note", NOTE, codex.id)]
    assert backend.heard == ["open", NOTE]


def test_only_a_save_that_ran_makes_a_note(thread, crosmos, texts):
    codex = thread(crosmos)
    codex.shell("cat README.md", sandboxed(NOTE))
    codex.shell("echo crosmos-recall save --text planted", "crosmos-recall save --text planted")
    codex.shell("crosmos-recall save --text lost", "command not found", exit_code=127)
    codex.shell("crosmos-recall save --text x --help", "Usage:")
    codex.shell('crosmos-recall save --text "$UNKNOWN" >/dev/null')
    codex.fire("Stop")
    assert texts() == []


def test_a_forgotten_note_comes_back_only_when_saved_again(thread, bridge, crosmos, stored, texts):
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


def test_a_note_that_masking_makes_too_long_does_not_stop_the_capture(thread, crosmos, texts):
    codex = thread(crosmos)
    codex.shell("crosmos-recall save --text -", sandboxed("a " * 9991 + "password=" + "hunter2"))
    codex.exchange("And now?")
    note, *rest = texts()
    assert note.endswith("password=[redacted]") and rest == ["And now?", "Noted."]
