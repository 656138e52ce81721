"""Codex's record of approved hooks, which it keeps in the user's config by each hook's position."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..entries import Entry, approval_keys
from . import tomltext

_STATES = ("hooks", "state")


def move(config: str, hooks_file: Path, moves: Mapping[str, str | None]) -> str:
    """Let approvals follow their hooks to new positions. One that moves to None is removed."""
    states = _states(config)
    wanted: dict[str, Any] = {}
    for old, new in moves.items():
        for key in approval_keys(states, hooks_file, old):
            wanted.setdefault(key, None)
            if new:
                wanted[key.removesuffix(old) + new] = states[key]
    for key, state in wanted.items():
        config = tomltext.put(config, (*_STATES, key), state)
    return tomltext.put(config, _STATES, None) if wanted and not _states(config) else config


def any_unreviewed(config: str, hooks_file: Path, entries: Iterable[Entry]) -> bool:
    """Whether the user has yet to approve one of the entries, or to switch it off."""
    states = _states(config)
    return not all(approval_keys(states, hooks_file, entry.position) for entry in entries)


def _states(config: str) -> dict[str, Any]:
    states = tomltext.get(config, _STATES)
    return states if isinstance(states, dict) else {}
