import json
import tracemalloc
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from hookline.core.rollout import lines

texts = st.text(st.sampled_from('ab"\\/u\n\0é修🙂 '), max_size=60)
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
entries = st.lists(st.dictionaries(texts, values, max_size=3), max_size=4)


def encoded(entries, ascii_only=False):
    return "".join(json.dumps(entry, ensure_ascii=ascii_only) + "\n" for entry in entries).encode()


def parsed(path, start=0):
    return [lines.parse(line) for _, _, line in lines.read_lines(str(path), start)]


@given(entries, st.integers(1, 40), st.booleans())
def test_chunk_boundaries_change_nothing(tmp_path_factory, entries, chunk, ascii_only):
    path = tmp_path_factory.getbasetemp() / "chunks.jsonl"
    path.write_bytes(encoded(entries, ascii_only))
    with mock.patch.object(lines, "CHUNK", chunk + 1):
        assert parsed(path) == entries


@given(entries, st.data())
def test_reading_while_the_file_grows_gives_each_line_once(tmp_path_factory, entries, data):
    path = tmp_path_factory.getbasetemp() / "growing.jsonl"
    whole = encoded(entries)
    sizes = sorted(data.draw(st.lists(st.integers(0, len(whole)), max_size=5)))
    seen, offset = [], 0
    for size in [*sizes, len(whole)]:
        path.write_bytes(whole[:size])
        with mock.patch.object(lines, "CHUNK", 16):
            for _, end, line in lines.read_lines(str(path), offset):
                seen.append(lines.parse(line))
                offset = end
    assert seen == entries


@given(texts, st.integers(2, 20))
def test_a_cut_string_is_still_json_and_keeps_its_neighbours(tmp_path_factory, text, chunk):
    path = tmp_path_factory.getbasetemp() / "cut.jsonl"
    path.write_bytes(encoded([{"a": 1, "long": "start" + text * 9, "z": "end"}]))
    with mock.patch.multiple(lines, CHUNK=chunk, MAX_STRING=30):
        [entry] = parsed(path)
    assert (entry["a"], entry["long"][:5], entry["z"]) == (1, "start", "end")
    assert len(entry["long"]) <= 30 + chunk + 6 + len(lines.CUT_MARK)


@given(st.binary(max_size=80))
def test_a_damaged_line_never_costs_the_next_one(tmp_path_factory, junk):
    path = tmp_path_factory.getbasetemp() / "junk.jsonl"
    path.write_bytes(b'{"a": "' + junk + b'\n{"next": "line"}\n')
    with mock.patch.object(lines, "CHUNK", 8):
        assert parsed(path)[-1] == {"next": "line"}


def test_an_inline_image_is_never_held_in_memory(tmp_path):
    path = tmp_path / "image.jsonl"
    image = "data:image/png;base64," + "A" * 10_000_000
    path.write_bytes(encoded([{"before": "x", "image_url": image, "after": "y"}]))
    tracemalloc.start()
    entries = parsed(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert entries == [{"before": "x", "image_url": "data:image/png;base64,", "after": "y"}]
    assert peak < 3_000_000


def test_a_line_of_many_long_strings_keeps_its_short_ones(tmp_path):
    path = tmp_path / "wide.jsonl"
    path.write_bytes(encoded([{"files": ["x" * 5000] * 100, "status": "completed"}]))
    with mock.patch.object(lines, "MAX_LINE", 20_000):
        [entry] = parsed(path)
    assert entry["status"] == "completed"
    assert sum(map(len, entry["files"])) < 25_000
