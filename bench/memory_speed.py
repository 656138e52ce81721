"""What the memory hooks cost with 10,000 records.

python bench/memory_speed.py
"""

import json
import os
import random
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import accumulate, count
from pathlib import Path
from statistics import median

from support import child_cpu_ms, percentile, print_machine, print_table, scratch, wall_ms

from hookline.core.integration import HOOK_TOOL
from hookline.memory.model import ASSISTANT, TOOL, USER, Record
from hookline.memory.search.query import content_words
from hookline.memory.store import Store

RUNS = 31
RANDOM = random.Random(0)
TEXT = " ".join(
    path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("data/recall/*.txt"))
)
# Words by Zipf's law: real ones are the common ones, and made-up names are the long tail.
WORDS = [*content_words(TEXT), *(f"name{number}x" for number in range(30_000))]
SHARES = list(accumulate(1 / (rank + 3) for rank in range(len(WORDS))))


def sentence(length: int) -> str:
    return " ".join(RANDOM.choices(WORDS, cum_weights=SHARES, k=length)) + "."


def fill(project: str, records: int) -> None:
    kinds = [(USER, 15), (TOOL, 80), (ASSISTANT, 45)]
    with Store() as store, store.transaction():
        for number in range(records):
            role, length = kinds[number % 3]
            session = f"session-{number // 30}"
            store.add(Record(str(number), session, "2026-02-01", role, sentence(length), project))


class Session:
    """A growing rollout, and the hooks that `install` registered."""

    def __init__(self, folder: Path) -> None:
        self.rollout = folder / "rollout.jsonl"
        self.turns = count()
        self.program = [sys.executable, "-m", "codex_agentmemory_bridge"]
        install = [*self.program, "install", "--yes", "--transport", "command"]
        subprocess.run(install, check=True, capture_output=True)
        hooks = json.loads((folder / ".codex" / "hooks.json").read_text("utf-8"))["hooks"]
        self.commands = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}
        self.write("session_meta", {"id": "bench", "cwd": os.getcwd(), "history_mode": "paginated"})

    def write(self, kind: str, payload: dict[str, object]) -> None:
        entry = {"timestamp": datetime.now(UTC).isoformat(), "type": kind, "payload": payload}
        with self.rollout.open("a", encoding="utf-8") as file:
            print(json.dumps(entry), file=file)

    def payload(self, event: str) -> dict[str, object]:
        """Write what Codex would have written before this event."""
        turn = f"turn-{next(self.turns)}"
        call = {"type": "CommandExecution", "command": "make", "aggregated_output": sentence(80)}
        prompt = {"type": "UserMessage", "content": [{"type": "text", "text": sentence(15)}]}
        answer = {"type": "AgentMessage", "content": [{"type": "Text", "text": sentence(45)}]}
        for item in {"Stop": [prompt, call, answer], "PostToolUse": [call]}.get(event, []):
            self.write("event_msg", {"type": "item_completed", "turn_id": turn, "item": item})
        return {
            "hook_event_name": event,
            "session_id": "bench",
            "turn_id": turn,
            "transcript_path": str(self.rollout),
            "prompt": sentence(10),
            "source": "resume",
        }

    def command_hook(self, event: str) -> Callable[[], object]:
        stdin = json.dumps(self.payload(event)).encode()
        return lambda: run(shlex.split(self.commands[event]), stdin)

    def mcp_hooks(self) -> list[float]:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen([*self.program, "serve"], **pipes) as server:

            def call(arguments: dict[str, object]) -> None:
                request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
                parameters = {"name": HOOK_TOOL, "arguments": arguments}
                print(json.dumps(request | {"params": parameters}), file=server.stdin)
                if (reply := json.loads(server.stdout.readline()))["result"].get("isError"):
                    raise RuntimeError(reply)

            times = []
            for _ in range(100):
                times.append(wall_ms(partial(call, self.payload("PostToolUse"))))
                time.sleep(0.03)
            return times[1:]


def run(command: list[str], stdin: bytes = b"") -> None:
    done = subprocess.run(command, input=stdin, capture_output=True, check=True)
    if b"a hook failed" in done.stdout:
        raise RuntimeError(done.stdout)


def command_rows(
    session: Session, events: list[str], suffix: str = ""
) -> Iterator[tuple[str, ...]]:
    def bare() -> None:
        run([sys.executable, "-I", "-S", "-c", "pass"])

    for event in events:
        figures = []
        for clock in (wall_ms, child_cpu_ms):
            pairs = [(clock(session.command_hook(event)), clock(bare)) for _ in range(RUNS)]
            hook, baseline = (median(column) for column in zip(*pairs, strict=True))
            figures += [f"{hook:.0f}", f"{hook / baseline:.1f}"]
        yield (event + suffix, *figures)


def measure_hooks(folder: Path) -> None:
    os.environ["HOOKLINE_HOME"] = str(folder / "small")
    fill(str(folder), 10_000)
    session = Session(folder)
    events = ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"]
    rows = list(command_rows(session, events))
    calls = {"no backend": session.mcp_hooks()}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        os.environ["AGENTMEMORY_URL"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        rows += command_rows(session, ["Stop"], ", hanging backend")
        calls["hanging backend"] = session.mcp_hooks()
    print_table(["Command hook, 10,000 records", "ms", "x bare", "CPU ms", "x bare"], rows)
    print_table(
        ["`mcp_tool` PostToolUse", "p50 ms", "p95 ms"],
        [(name, f"{median(ms):.1f}", f"{percentile(ms, 95):.1f}") for name, ms in calls.items()],
    )


def main() -> None:
    print_machine()
    for name in [name for name in os.environ if name.startswith(("AGENTMEMORY_", "XDG_"))]:
        del os.environ[name]
    with scratch() as folder:
        os.environ |= {"HOME": str(folder), "CODEX_HOME": str(folder / ".codex")}
        os.chdir(folder)
        measure_hooks(folder)


if __name__ == "__main__":
    main()
