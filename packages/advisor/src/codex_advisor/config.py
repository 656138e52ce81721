"""Read `advisor.json`. The checkpoint hooks import this, so it stays light."""

from __future__ import annotations

import os

from ._hookline.core import files
from ._hookline.core.errors import HooklineError
from ._hookline.core.settings import is_comment, nearest
from .failures import Code, Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

# With the evidence and the request added, the prompt must stay under Codex's 2**20 characters.
MAX_TRANSCRIPT_CHARS = 900_000
MIN_TRANSCRIPT_CHARS = 200
MAX_TIMEOUT_SECONDS = 1800
_MAX_CONTEXT_TOKENS = 100_000_000
_LIMITING = ("disabledForModels", "maxTranscriptChars")
EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max", "ultra")
CHECKPOINT_LEVELS = ("off", "stuck", "all")


class Choice:
    """A reviewer as the user named it. With no effort, the model's default applies."""

    __slots__ = ("context_tokens", "effort", "key")

    def __init__(self, key: str, effort: str | None = None, context_tokens: int = 0) -> None:
        self.key = key
        self.effort = effort
        self.context_tokens = context_tokens

    def __str__(self) -> str:
        return f"{self.key} ({self.effort})" if self.effort else self.key


class Block:
    """An entry of `disabledForModels`. A bare model id matches under every provider."""

    __slots__ = ("key", "min_effort")

    def __init__(self, key: str, min_effort: str | None = None) -> None:
        self.key = key
        self.min_effort = min_effort

    def matches(self, provider: str, model: str, effort: str | None) -> bool:
        if self.key not in (model, f"{provider}/{model}", f"{provider}:{model}"):
            return False
        if self.min_effort is None:
            return True
        return effort in EFFORTS[EFFORTS.index(self.min_effort) :]


def is_key(key: str) -> bool:
    return key.isprintable() and " " not in key and key == key.strip("/:") != ""


def split_key(key: str, providers: Container[str]) -> tuple[str | None, str]:
    """Split `provider/model`; a bare model id has no provider.

    The older `provider:model` is read that way only for a known provider, because ids such as
    `qwen3:8b` look the same.
    """
    provider, colon, model = key.partition(":")
    if colon and provider in providers:
        return provider, model
    provider, slash, model = key.partition("/")
    return (provider, model) if slash else (None, key)


def config_path() -> str:
    if override := os.environ.get("CODEX_ADVISOR_CONFIG"):
        return os.path.abspath(os.path.expanduser(override))
    base = os.environ.get("XDG_CONFIG_HOME", "")
    if not os.path.isabs(base):
        base = os.path.join(os.path.expanduser("~"), ".config")
    return os.path.join(base, "codex-advisor", "advisor.json")


def read_document() -> dict[str, Any]:
    """The file's object, which is empty when the file is empty or absent."""
    try:
        return files.read_json(config_path())
    except HooklineError as error:
        raise Failure(Code.BAD_CONFIG, str(error)) from error


def load() -> Config:
    return Config(read_document())


def problems() -> list[str]:
    try:
        return [f"In advisor.json, {warning}." for warning in load().warnings]
    except Failure as failure:
        return [str(failure)]


class Config:
    """The settings. A value that cannot be used is left out, and noted in `warnings`.

    `errors` are the warnings that may hide a limit on what is sent, and so stop every review.
    """

    def __init__(self, document: dict[str, Any]) -> None:
        self._unread = dict(document)
        self._known: list[str] = []
        self.warnings: list[str] = []
        self.errors: list[str] = []

        self.reviewers = self._reviewers()  # the chosen one, then its fallbacks
        self.blocks = self._blocks()
        self.snippet, self.guidelines = self._guidance()
        configured_codex = self._text("codexBin")
        self.codex_bin = os.environ.get("CODEX_ADVISOR_CODEX_BIN") or configured_codex
        self.max_chars = self._number(
            "maxTranscriptChars", MAX_TRANSCRIPT_CHARS, MIN_TRANSCRIPT_CHARS, MAX_TRANSCRIPT_CHARS
        )
        self.timeout = self._number("timeoutSeconds", 300, 1, MAX_TIMEOUT_SECONDS)
        self.calls_per_turn = self._number("maxCallsPerTurn", 6, 1, 1000)
        self.calls_per_session = self._number("maxCallsPerSession", 40, 1, 100_000)
        self.answer_words = self._number("answerWords", 400, 20, 5000)
        self.include_diff = self._switch("includeDiff")
        self.include_test_result = self._switch("includeTestResult")
        self.checkpoints = (
            self._one_of("checkpoints", self._take("checkpoints"), CHECKPOINT_LEVELS) or "off"
        )

        for key in self._unread:
            if not is_comment(key):
                meant = nearest(key, self._known, 0.7)
                hint = f" (did you mean {meant}?)" if meant else ""
                self._warn(f"{key} is not a setting{hint}")

    def blocks_executor(self, provider: str, model: str, effort: str | None) -> bool:
        return any(block.matches(provider, model, effort) for block in self.blocks)

    def _take(self, key: str) -> Any:
        self._known.append(key)
        return self._unread.pop(key, None)

    def _warn(self, warning: str) -> None:
        self.warnings.append(warning)
        if any(setting in warning for setting in _LIMITING):
            self.errors.append(warning)

    def _ignore(self, key: str, wanted: str) -> None:
        self._warn(f"{key} is ignored, because it must be {wanted}")

    def _text(self, key: str) -> str | None:
        value = self._take(key)
        if value is None or isinstance(value, str):
            return value
        self._ignore(key, "a string")
        return None

    def _number(self, key: str, default: int, lowest: int, highest: int) -> int:
        return self._clamped(key, self._take(key), default, lowest, highest)

    def _context(self, name: str, value: object) -> int:
        return self._clamped(name, value, 0, 1, _MAX_CONTEXT_TOKENS)

    def _clamped(self, key: str, value: Any, default: int, lowest: int, highest: int) -> int:
        if type(value) in (int, float) and value > 0:
            return int(min(max(value, lowest), highest))
        if value is not None:
            self._ignore(key, "a number above 0")
        return default

    def _switch(self, key: str) -> bool:
        value = self._take(key)
        if value is not None and not isinstance(value, bool):
            self._ignore(key, "true or false")
        return value is True

    def _one_of(self, key: str, value: object, allowed: tuple[str, ...]) -> str | None:
        if isinstance(value, str) and (word := value.strip().lower()) in allowed:
            return word
        if value is not None:
            self._ignore(key, f"one of {', '.join(allowed)}")
        return None

    def _key(self, name: str, value: object) -> str | None:
        if isinstance(value, str) and is_key(value.strip()):
            return value.strip()
        self._ignore(name, "a model id or provider/model")
        return None

    def _entries(self, key: str, model_field: str) -> list[tuple[str, dict[str, Any]]]:
        """The `(model key, entry)` pairs of a list whose entries are strings or objects."""
        value = self._take(key)
        if not isinstance(value, list):
            if value is not None:
                self._ignore(key, "a list")
            return []
        entries = [item if isinstance(item, dict) else {model_field: item} for item in value]
        keys = [self._key(f"an entry of {key}", entry.get(model_field)) for entry in entries]
        return [(key, entry) for key, entry in zip(keys, entries, strict=True) if key]

    def _reviewers(self) -> list[Choice]:
        named = self._take("modelKey")
        chosen = self._key("modelKey", named) if named else None
        effort = self._one_of("effort", self._take("effort"), EFFORTS)
        context = self._context("contextTokens", self._take("contextTokens"))
        fallbacks = [
            Choice(
                key,
                self._one_of(f"the effort of {key}", entry.get("effort"), EFFORTS),
                self._context(f"contextTokens of {key}", entry.get("contextTokens")),
            )
            for key, entry in self._entries("fallbackModels", "modelKey")
        ]
        return [Choice(chosen, effort, context), *fallbacks] if chosen else []

    def _blocks(self) -> list[Block]:
        blocks = []
        for key, entry in self._entries("disabledForModels", "model"):
            given = entry.get("minEffort")
            threshold = self._one_of(
                f"{key} in disabledForModels, with its minEffort,", given, EFFORTS
            )
            if threshold or given is None:
                blocks.append(Block(key, threshold))
        return blocks

    def _guidance(self) -> tuple[str | None, list[str] | None]:
        guidance = self._take("guidance") or {}
        if not isinstance(guidance, dict):
            self._ignore("guidance", "an object")
            return None, None
        snippet, lines = guidance.get("promptSnippet"), guidance.get("promptGuidelines")
        if snippet is not None and not _is_filled(snippet):
            self._ignore("guidance.promptSnippet", "a string that is not empty")
            snippet = None
        if lines is not None and not (isinstance(lines, list) and all(map(_is_filled, lines))):
            self._ignore("guidance.promptGuidelines", "a list of strings that are not empty")
            lines = None
        return snippet, lines or None


def _is_filled(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
