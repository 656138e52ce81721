"""The CPU time of every hook of every integration, with a 25 MB item in the rollout.

Usage: python bench/huge_item.py [MEGABYTES]
"""

import json
import random
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from support import child_cpu_ms, print_machine, print_table, scratch

import rig
from rig.codex import Codex

NAMES = ("safety-gate", "graph-memory", "agentmemory-bridge", "crosmos-recall", "advisor")
# The next session's start comes first too, since it reads what a killed session has left.
ORDERS = (
    ("PreToolUse", "PostToolUse", "Stop", "UserPromptSubmit", "PreCompact", "SessionEnd"),
    ("SessionStart", "UserPromptSubmit"),
    ("UserPromptSubmit",),
    ("SessionEnd",),
)


def minified(size: int) -> str:
    chance = random.Random(1)
    words = ("key", "token", "secret", "auth", "password", "url", "value", "private")
    piece = "".join(
        f'function f{n}(e){{var {chance.choice(words)}="{chance.getrandbits(60):x}\\n";return e}}'
        for n in range(2000)
    )
    return (piece * (size // len(piece) + 1))[:size]


def items(size: int) -> Iterator[tuple[str, dict[str, Any]]]:
    files = {f"{n}.min.js": {"type": "delete", "content": minified(size // 4)} for n in range(4)}
    yield "patch, 4 files", {"type": "FileChange", "changes": files, "status": "completed"}
    deletion = {"type": "delete", "content": minified(500)}
    files = {f"{n}.js": deletion for n in range(size // 550)}
    yield "patch, many files", {"type": "FileChange", "changes": files, "status": "completed"}
    shell = {"type": "CommandExecution", "command": ["bash", "-c", "cat *.js"], "exit_code": 1}
    yield "command output", shell | {"aggregated_output": minified(size)}
    rows = [{"key": "a", "value": "b"}] * (size // 28)
    call = {"type": "McpToolCall", "server": "db", "tool": "load", "status": "completed"}
    yield "MCP call, small strings", call | {"arguments": {"rows": rows}}
    yield "answer", {"type": "AgentMessage", "content": [{"text": minified(size)}]}


def append(path: Path, kind: str, payload: dict[str, Any]) -> None:
    entry = {"timestamp": datetime.now(UTC).isoformat(), "type": kind, "payload": payload}
    with path.open("a") as file:
        file.write(json.dumps(entry) + "\n")


def run_hook(codex: Codex, command: str, payload: dict[str, Any]) -> None:
    done = codex.command("bash", "-c", command, stdin=json.dumps(payload))
    if done.stderr or "a hook failed" in done.stdout:
        sys.exit(f"{command} failed: {done.stderr}{done.stdout}")


def fire(codex: Codex, event: str, session: str, path: Path) -> Iterator[tuple[str, float]]:
    payload = {
        "hook_event_name": event,
        "session_id": session,
        "transcript_path": str(path),
        "cwd": str(codex.project),
        "turn_id": "t",
        "source": "startup",
        "prompt": "And now?",
        "tool_name": "Bash",
        "tool_input": {"command": "git commit"},
        "tool_response": "",
    }
    groups = json.loads((codex.codex_home / "hooks.json").read_text())["hooks"].get(event, [])
    for command in (hook["command"] for group in groups for hook in group["hooks"]):
        spent = child_cpu_ms(partial(run_hook, codex, command, payload))
        yield next(name for name in NAMES if name in command), spent


def start(codex: Codex) -> tuple[str, Path]:
    session = str(uuid.uuid4())
    path = codex.codex_home / "sessions" / f"rollout-2026-01-01T00-00-00-{session}.jsonl"
    path.parent.mkdir(exist_ok=True)
    append(path, "session_meta", {"id": session, "cwd": str(codex.project)})
    return session, path


def slowest(codex: Codex, item: dict[str, Any]) -> dict[str, float]:
    worst = dict.fromkeys(NAMES, 0.0)
    for order in ORDERS:
        session, path = start(codex)
        list(fire(codex, "SessionStart", session, path))
        append(path, "event_msg", {"type": "task_started", "turn_id": "t"})
        for each in ({"type": "UserMessage", "content": [{"text": "Clean up."}]}, item):
            append(path, "event_msg", {"type": "item_completed", "turn_id": "t", "item": each})
        where = start(codex) if order[0] == "SessionStart" else (session, path)
        for event in order:
            for name, spent in fire(codex, event, *where):
                worst[name] = max(worst[name], spent)
        path.unlink()
    return worst


def main() -> None:
    size = int(float(sys.argv[1] if len(sys.argv) > 1 else 25) * 1e6)
    print_machine()
    with scratch() as folder, Codex(rig.STUB, folder / "home") as codex:
        for name in NAMES:
            codex.install(name, "--hooks", "--transport", "command")
        codex.command("advisor-config", "set", "gpt-5.5")
        codex.command("advisor-config", "checkpoints", "all")
        small = ("a short answer", {"type": "AgentMessage", "content": [{"text": "Done."}]})
        rows = [
            [title, *(f"{ms / 1000:.2f}" for ms in slowest(codex, item).values())]
            for title, item in (small, *items(size))
        ]
    print_table(["Slowest hook, CPU s", *NAMES], rows)


if __name__ == "__main__":
    main()
