"""Stands in for `codex exec` as a reviewer. The model's name chooses what it does."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def emit(kind, **fields):
    print(json.dumps({"type": kind, **fields}), flush=True)


def fail(message):
    emit("turn.failed", error={"message": message})
    sys.exit(1)


def note_call(log, prompt, children):
    home = Path(os.environ["CODEX_HOME"])
    call = {
        "argv": sys.argv[2:],
        "env": dict(os.environ),
        "prompt": prompt,
        "config": (home / "config.toml").read_text(),
        "catalog": json.loads((home / "catalog.json").read_text())["models"],
        "login": os.path.realpath(home / "auth.json") if (home / "auth.json").exists() else None,
        "workspace": os.listdir(),
        "pids": [os.getpid(), *children],
    }
    with log.open("a") as file:
        file.write(json.dumps(call) + "\n")


def main():
    folder = Path(sys.argv[1])
    if sys.argv[2] == "debug":
        print(json.dumps({"models": [{"slug": "big", "tool_mode": "code_mode_only"}]}))
        return
    model, prompt = sys.argv[sys.argv.index("--model") + 1], sys.stdin.buffer.read().decode()
    children = []
    if model in ("hangs", "strays"):
        children.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
    note_call(folder / "calls.jsonl", prompt, children)

    if model == "fails":
        fail(f"429 Too Many Requests for key {os.environ.get('ACME_KEY')}")
    if model == "small" and len(prompt) > 5000:
        fail("Your input exceeds the context window of this model.")
    if model == "meddles":
        emit("item.started", item={"type": "command_execution"})
    if model in ("hangs", "meddles"):
        time.sleep(60)
    emit("item.completed", item={"type": "error", "message": "only a warning"})
    text = "" if model == "mute" else (folder / "answer.txt").read_text()
    emit("item.completed", item={"type": "agent_message", "text": text})
    emit(
        "turn.completed",
        usage={"input_tokens": 0 if len(prompt) > 1000 else 400, "output_tokens": 7},
    )


main()
