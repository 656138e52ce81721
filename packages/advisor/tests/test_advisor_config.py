import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_advisor.config import Config, config_path, split_key


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("acme/big", ("acme", "big")),
        ("acme/vendor/big:free", ("acme", "vendor/big:free")),
        ("acme:vendor/big", ("acme", "vendor/big")),
        ("acme:qwen3:8b", ("acme", "qwen3:8b")),
        ("qwen3:8b", (None, "qwen3:8b")),
        ("big", (None, "big")),
    ],
)
def test_model_keys(key, expected):
    assert split_key(key, {"acme"}) == expected


@pytest.mark.parametrize(
    ("entry", "effort", "blocked"),
    [
        ("acme/qwen3:8b", None, True),
        ("acme:qwen3:8b", None, True),
        ("qwen3:8b", None, True),
        ({"model": "qwen3:8b"}, None, True),
        ("other/qwen3:8b", None, False),
        ("acme/Qwen3:8b", None, False),
        ("acme/*", None, False),
        ({"model": "qwen3:8b", "minEffort": "high"}, "high", True),
        ({"model": "qwen3:8b", "minEffort": "max"}, "ultra", True),
        ({"model": "qwen3:8b", "minEffort": "high"}, "medium", False),
        ({"model": "qwen3:8b", "minEffort": "minimal"}, None, False),
        ({"model": "qwen3:8b", "minEffort": "minimal"}, "none", False),
        ({"model": "qwen3:8b", "minEffort": "huge"}, "ultra", False),
    ],
)
def test_the_blocklist(entry, effort, blocked):
    config = Config({"disabledForModels": [7, entry]})
    assert config.blocks_executor("acme", "qwen3:8b", effort) == blocked


def test_unusable_values_are_left_out_with_a_warning():
    guidance = {"promptSnippet": "Ask.", "promptGuidelines": ["Fine.", " "]}
    config = Config({"modelKey": "big", "effort": "huge", "guidance": guidance, "efort": "low"})
    assert (config.reviewers[0].effort, config.snippet, config.guidelines) == (None, "Ask.", None)
    named = [warning.split()[0] for warning in config.warnings]
    assert named == ["effort", "guidance.promptGuidelines", "efort"]


def test_keys_that_stand_for_comments_are_no_mistakes():
    assert Config({"$schema": "a", "_note": "b", "// maxTranscriptChars": 9}).warnings == []


def test_an_effort_may_be_typed_loosely():
    assert Config({"modelKey": "big", "effort": " High"}).reviewers[0].effort == "high"


def test_the_transcript_cap_can_only_be_lowered():
    assert Config({"maxTranscriptChars": 5_000_000}).max_chars == 900_000
    assert Config({"maxTranscriptChars": 5e4}).max_chars == 50_000


def test_where_the_file_is(home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", "relative")
    assert config_path() == str(home / ".config/codex-advisor/advisor.json")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    assert config_path() == str(home / "xdg/codex-advisor/advisor.json")
    monkeypatch.setenv("CODEX_ADVISOR_CONFIG", str(home / "own.json"))
    assert config_path() == str(home / "own.json")


NAMES = "modelKey model effort minEffort disabledForModels fallbackModels guidance checkpoints"
KEYS = st.sampled_from([*NAMES.split(), "promptGuidelines", "maxTranscriptChars", "codexBin"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["", "/", "high", "a/b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES))
def test_any_object_gives_usable_settings(document):
    config = Config(document)
    assert 0 < config.max_chars <= 900_000
    assert all(choice.key in ("high", "a/b") for choice in config.reviewers)
    assert not config.blocks_executor("acme", "fast", "high")
