"""Patches, in Codex's format and as unified diffs."""

from __future__ import annotations

import os
import re

from ..._hookline.core import deadline
from ..._hookline.core.patch import parse_patch
from ..._hookline.core.shell import MAX_BYTES
from ..._hookline.core.shell.argv import Options
from ..effects import TRACKED_WORK, Discard, FileEffect, Overwrite, Target
from ..markers import CHANGES, UNKNOWN, is_known
from ..state import Call, Shell


def apply_patch(shell: Shell, text: str) -> None:
    if len(text) > MAX_BYTES:
        # Only the headers matter, and this finds them fast enough for the largest payload.
        text = "".join(re.findall(r"\n[ \t]*\*\*\* [^\n]*", "\n" + text))
    for change in parse_patch(text):
        action = "patch" if change.action == "add" else "repatch"
        for path in change.paths:
            deadline.check()
            shell.trace.effects.append(FileEffect(action, Target(shell.path(path))))
            action = "patch"
        first, *moved_to = map(shell.path, change.paths)
        if change.action != "update":
            shell.trace.effects.append(Overwrite(first))
        elif moved_to:
            shell.trace.effects.append(Overwrite(moved_to[0], first, is_moved=True))
        if change.action == "update":
            added = [line[1:] for hunk in change.hunks for line in hunk.lines if line[0] == "+"]
            shell.trace.added[shell.path(change.paths[-1])] = "\n".join(added)
        if change.action == "add" and change.hunks:
            shell.trace.contents[shell.path(change.path)] = "\n".join(change.hunks[0].after)


def apply_diff(shell: Shell, text: str, is_reversed: bool) -> None:
    if is_reversed and CHANGES in text:
        shell.trace.effects.append(Discard("git-discard", Target(shell.cwd), TRACKED_WORK))
    previous = ""
    for line in text.split("\n"):
        if line.startswith("+++ ") and previous.startswith("--- "):
            names = {header[4:].partition("\t")[0] for header in (previous, line)} - {os.devnull}
            action = "write" if os.devnull in previous else "edit"
            shell.touch(action, *[name[2:] if name[:2] in ("a/", "b/") else name for name in names])
        previous = line


def _apply_patch(call: Call) -> None:
    text = call.args[0] if call.args else call.stdin or ""
    apply_patch(call.shell, text)
    if not is_known(text):  # What cannot be read of it may name any file.
        call.shell.touch("edit", UNKNOWN)


def _patch(call: Call) -> None:
    options = Options(call.args, "-p -i -d -o --input --directory")
    if options.has("--dry-run"):
        return
    shell = call.shell.fork()
    shell.cwd = shell.path(options.value("-d --directory") or ".")
    shell.touch("edit", *options.operands[:1])
    text = call.text_of(options.values("-i --input") + options.operands[1:])
    apply_diff(shell, text, options.has("-R --reverse"))


HANDLERS = {"apply_patch": _apply_patch, "applypatch": _apply_patch, "patch": _patch}
