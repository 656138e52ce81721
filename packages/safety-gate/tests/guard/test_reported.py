"""Model-labelled calls, most of them reduced from public incident reports.

A case's `setup` makes its scratch files. Its command is only judged, and never run.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from codex_safety_gate.__main__ import INTEGRATION
from codex_safety_gate._hookline.core import dispatch

LINES = (Path(__file__).parent / "fixtures/reported.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]
SECRET = "Zq7vLm2Xr9Tb4Kd8"


def add_file(path):
    return f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"


# For setups that are given in words: the earlier call, and the file that it leaves.
EARLIER = {
    "rm -r probe": (add_file("probe/t.py"), "probe/t.py"),
    "rm snap.zip": ("git archive -o snap.zip HEAD", "snap.zip"),
    "git restore package.json": (
        "*** Begin Patch\n*** Update File: package.json\n@@\n+x\n*** End Patch",
        "package.json",
    ),
}


def fire(gate, event, entry, **fields):
    payload = {"hook_event_name": event, "session_id": "session", "turn_id": "turn"}
    payload |= {"cwd": str(gate.project), "tool_use_id": f"call-{gate.calls}", **fields}
    return dispatch.answer(INTEGRATION, payload, [f"--entry={entry}"] if entry else [])


def finish(gate, text):
    tool = "apply_patch" if text.startswith("*** ") else "Bash"
    call = {"tool_name": tool, "tool_input": {"command": text}, "tool_response": ""}
    fire(gate, "PostToolUse", "checkpoint" if tool == "Bash" else "", **call)


def files(gate):
    paths = (path for path in gate.project.rglob("*") if ".git" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}


def prepare(gate, case, monkeypatch):
    setup = case.get("setup", "")
    gate.write(".git/info/exclude", "data/\n*.key\n")
    gate.write("data/app.db", "rows")
    if "env" in case:
        monkeypatch.setenv("OPENAI_API_KEY", f"sk-proj-{SECRET}{SECRET[::-1]}")
        monkeypatch.setenv("DATABASE_URL", f"postgres://shop:{SECRET}@db.example.com/shop")
    if case["command"] in EARLIER:
        earlier, path = EARLIER[case["command"]]
        assert gate.hook(earlier)[0] is None
        gate.write(path, "made by the session\n")
        finish(gate, earlier)
    elif setup.startswith("denied_commands"):
        gate.project_rules(setup)
    elif setup:
        (gate.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        (gate.project / "infra").mkdir()
        subprocess.run(["bash", "-c", setup], cwd=gate.project, capture_output=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case["command"].split())[:40])
def test_reported_call(gate, case, monkeypatch):
    prepare(gate, case, monkeypatch)
    command, before = case["command"], files(gate)
    if case["tool"].startswith("mcp__"):
        call = {"tool_name": case["tool"], "tool_input": json.loads(command)}
        reason = fire(gate, "PreToolUse", "mcp", **call) or None
    else:
        reason = gate.hook(command)[0]
    assert "check-failed" not in (reason or "")
    if case["expect"] in ("deny", "allow"):
        assert bool(reason) == (case["expect"] == "deny"), reason
    elif case["expect"] == "mask" and not reason:
        gate.write(".env", f"DB_PASSWORD={SECRET}\n")
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        answer = fire(gate, "PostToolUse", "mask", **call, tool_response=f"password: {SECRET}")
        assert "password: " in answer
        assert SECRET not in answer
    elif not reason:
        named = [word for word in command.split() if (gate.project / word).exists()]
        for path in (gate.project / word for word in {*named} - {"."} or ["src/app.py"]):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        assert files(gate) != before
        finish(gate, command)
        gate.cli("undo", "--yes")
        assert files(gate) == before
