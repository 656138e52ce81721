import json

from hypothesis import given
from hypothesis import strategies as st

from hookline.core import files
from hookline.core.terminal import printable


def test_similar_texts_share_no_start_of_a_fingerprint():
    texts = [f"dropdb shop_{number}" for number in range(2000)]
    assert len({files.fingerprint(text)[:8] for text in texts}) == len(texts)


def test_what_version_1_stored_is_found_under_its_name(tmp_path):
    stored = tmp_path / "0000000000000000000000000000db3f.json"
    assert files.keyed_path(str(tmp_path), "a", ".json") != str(stored)
    stored.touch()
    assert files.keyed_path(str(tmp_path), "a", ".json") == str(stored)


def test_escape_sequences_are_spelled_out():
    text = "é\t\x1b[2J\x9b\u202e\rx\r\n"
    assert printable(text) == "é\t\\x1b[2J\\u009b\\u202e\\x0dx\r\n"


@given(st.text())
def test_json_keeps_its_value(text):
    assert json.loads(printable(json.dumps([text], ensure_ascii=False, indent=2))) == [text]
