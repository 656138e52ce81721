"""Codex skips a hook that has changed since its approval, so no released entry may change.

released_hooks.jsonl has what the last release writes, one entry a line. A release adds its new
entries to it, and no line is ever edited. Titles are left out: an entry keeps the one it has.
"""

import json
import re
from pathlib import Path

import pytest

import rig

RELEASED = [
    json.loads(line)
    for line in Path(__file__).with_name("released_hooks.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.linux_only
@pytest.mark.hosts(rig.STUB)
@pytest.mark.parametrize("install", dict.fromkeys(entry["install"] for entry in RELEASED))
def test_released_entries_come_first_and_unchanged_and_the_rest_are_named(codex, install):
    codex.install(*install.split())
    text = (codex.codex_home / "hooks.json").read_text("utf-8")
    hooks = json.loads(text.replace(str(codex.home), "/home/user"))["hooks"]
    for groups in hooks.values():
        titles = [group["hooks"][0].pop("statusMessage") for group in groups]
        assert len(set(titles)) == len(titles)
        assert all(re.fullmatch(rf"{install.split()[0]}: [a-z]+ing .{{,30}}", t) for t in titles)
    for entry in RELEASED:
        if entry["install"] == install:
            assert json.dumps(hooks[entry["event"]].pop(0)) == json.dumps(entry["group"])
    assert all("--entry=" in str(group) for groups in hooks.values() for group in groups)
