"""Model keys, reasoning efforts, and the list of executors that get no advice."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

EFFORTS = ("minimal", "low", "medium", "high", "xhigh", "max", "ultra")


class Choice:
    """A reviewer as the user named it. With no effort, the model's default applies."""

    __slots__ = ("effort", "key")

    def __init__(self, key: str, effort: str | None = None) -> None:
        self.key = key
        self.effort = effort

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
