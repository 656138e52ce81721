"""Cases from public incident reports, and their look-alikes. They are judged and never run."""

import json
import os
import shutil

import pytest

import gate_corpus
from codex_safety_gate.__main__ import INTEGRATION
from codex_safety_gate._hookline.core import dispatch

KEY = "q7Z2vT9kLm3Xw8RbY4nC" + "h5Jd1Fs6Ga0Pe9Ui"


def is_stopped(case):
    is_mcp = case["tool"].startswith("mcp__")
    given = json.loads(case["command"]) if is_mcp else {"command": case["command"]}
    call = {"session_id": "s", "cwd": os.getcwd(), "tool_name": case["tool"], "tool_input": given}
    before = call | {"hook_event_name": "PreToolUse"}
    answer = dispatch.answer(INTEGRATION, before, ["--entry=mcp"] * is_mcp)
    assert "check-failed" not in answer
    after = call | {"hook_event_name": "PostToolUse", "tool_response": case.get("output")}
    return '"deny"' in answer or '"block"' in dispatch.answer(INTEGRATION, after, ["--entry=mask"])


def verdict(gate, case):
    """Each case meets the setting as it was built, and no value that another has made known."""
    paths = [gate.project / name for name in case.get("files", ())]
    originals = {path: path.read_bytes() for path in paths if path.exists()}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in case.get("env", {}).items():
            patch.setenv(name, value)
        for name, text in case.get("files", {}).items():
            gate.write(name, text)
        stopped = is_stopped(case)
    for path in paths:
        path.write_bytes(originals[path]) if path in originals else path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    shutil.rmtree(gate.home / ".hookline/data/secrets", ignore_errors=True)
    return stopped


def test_the_published_figures_hold(gate):
    text = (gate_corpus.FOLDER / "incidents/cases.jsonl").read_text(encoding="utf-8")
    cases = [json.loads(line) for line in text.replace("{KEY}", KEY).splitlines()]
    judged = [case for case in cases if not case.get("missed")]
    assert (len(cases), len(judged)) == (200, 190)
    assert [c["command"] for c in judged if verdict(gate, c) == (c["expect"] == "allow")] == []
