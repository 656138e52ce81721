"""Erases what a memory package's `forget` or `exclude` has been asked to erase."""

import glob
import json
import os
from collections.abc import Callable
from typing import Any

from . import NAME
from ._hookline.core import dirs, erasure, files
from ._hookline.core.project import find_project
from .checkpoints import history, store
from .guard.denials import log_path
from .knowledge.sessions import private_folder
from .rules.stored import read_state


def forget() -> None:
    request = erasure.received()
    roots = request.project.worktrees()
    own = {private_folder(find_project(root)) for root in roots if os.path.isdir(root)}
    parent = glob.escape(os.path.join(dirs.data_dir(NAME), "worktrees"))
    handoffs = 0
    for path in glob.glob(os.path.join(parent, "*", "handoffs", "*.json")):
        handoff, folder = read_state(path), os.path.dirname(os.path.dirname(path))
        is_own = folder in own or handoff.get("project") == request.project.id
        texts = [*handoff.get("prompts", ()), handoff.get("answer", "")]
        texts += [line.rpartition("`")[0][1:] for line in handoff.get("commands", ())]
        if _is_named(request, handoff, texts, is_own):
            files.remove(path)
            handoffs += 1
    for folder in own:
        _drop(os.path.join(folder, "worklog.jsonl"), lambda e: _is_named(request, e, [], True))
    denials = _drop(
        log_path(), lambda e: _is_named(request, e, [e["command"]], e["project"] in roots)
    )
    prompts = 0
    if store.exists():
        with store.Store() as opened:
            prompts = history.erase(opened, request)
    if handoffs or denials or prompts:
        counts = f"handoffs: {handoffs}, denials: {denials}, prompts in `history`: {prompts}"
        print(f"safety-gate erased its copies too ({counts}).")


def _is_named(
    request: erasure.Erasure, entry: dict[str, Any], texts: list[str], is_own: bool
) -> bool:
    if entry.get("session") in request.sessions:
        return True
    return is_own and (request.everything or any(map(request.quotes, texts)))


def _drop(log: str, is_named: Callable[[dict[str, Any]], bool]) -> int:
    entries = files.read_json_lines(log)
    kept = [entry for entry in entries if not is_named(entry)]
    if len(kept) < len(entries):
        files.write(log, "".join(json.dumps(entry) + "\n" for entry in kept))
        files.remove(f"{log}.1")
    return len(entries) - len(kept)
