from pathlib import Path

from hookline.core.redaction import redact

LINES = Path(__file__).with_name("harmless.txt").read_text(encoding="utf-8").splitlines()


def test_look_alikes_survive():
    assert len(set(LINES)) >= 200
    assert [redact(line) for line in LINES if redact(line) != line] == []


def test_look_alikes_survive_as_one_text():
    text = "\n".join(LINES)
    assert redact(text) == text
