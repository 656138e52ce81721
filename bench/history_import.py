"""The time and memory of `import --codex-history`, beside those of a tenth of the history.

Usage: python bench/history_import.py [MEGABYTES]

The rollouts are made of the turns of a real one, with the texts of bench/data/recall. Three
tenths of the bytes are one session, and one in five of the others is compressed.
"""

import itertools
import json
import os
import subprocess
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from support import ROOT, print_machine, print_table, scratch

from hookline.memory.capture.history import zstd
from rig.environment import scratch_user

SESSION_BYTES = 2_000_000


def turns() -> Iterator[str]:
    """Each turn is the sample's, with other words and 20 kB of output."""
    sample = (ROOT / "tests/fixtures/codex/rollouts/plain.jsonl").read_text().splitlines()[1:]
    texts = "".join(path.read_text() for path in sorted(ROOT.glob("bench/data/recall/*.txt")))
    lines = [line[2:] for line in texts.splitlines() if line[:2] in ("U ", "A ")]
    for number, line in enumerate(itertools.cycle(lines)):
        entries = [json.loads(each) for each in sample]
        start = number * 997 % (len(texts) - 20_000)
        for payload in (entry["payload"] for entry in entries):
            item = payload.get("item", {})
            if item.get("type") in ("UserMessage", "AgentMessage"):
                item["content"] = [{"type": "text", "text": f"{line} ({number})"}]
            elif item.get("type") == "CommandExecution":
                item["aggregated_output"] = texts[start : start + 20_000]
            elif payload.get("type") == "function_call_output":
                payload["output"] = texts[start : start + 20_000]
        yield "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries)


def write_history(folder: Path, size: int) -> None:
    folder.mkdir(parents=True)
    source = turns()
    sizes = [size * 3 // 10, *[SESSION_BYTES] * (size * 7 // 10 // SESSION_BYTES)]
    for number, left in enumerate(sizes):
        id = str(uuid.uuid4())
        header = {"id": id, "cwd": "/home/user/project", "history_mode": "paginated"}
        opener, suffix = (zstd.open, ".zst") if number % 5 == 4 else (open, "")
        with opener(folder / f"rollout-2026-01-01T00-00-00-{id}.jsonl{suffix}", "wt") as file:
            file.write(json.dumps({"type": "session_meta", "payload": header}) + "\n")
            while left > 0:
                left -= file.write(next(source))


def measure(size: int) -> list[str]:
    with scratch() as home:
        write_history(home / ".codex/sessions", size)
        argv = [sys.executable, "-m", "codex_agentmemory_bridge", "import", "--codex-history"]
        env = {"PATH": os.environ["PATH"], **scratch_user(home)}
        with subprocess.Popen(
            [*argv, "--all-projects", "--yes"], cwd=home, env=env, stdout=subprocess.PIPE, text=True
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode, said = status, child.stdout.read()
        if status or "Skipped" in said:
            sys.exit(said)
    seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return [f"{size / 1e6:,.0f} MB", said.split()[1], f"{seconds:.0f}", f"{peak:.0f}"]


def main() -> None:
    size = int(float(sys.argv[1] if len(sys.argv) > 1 else 1000) * 1e6)
    print_machine()
    print_table(
        ["History", "Records", "CPU, s", "Peak memory, MB"], map(measure, (size // 10, size))
    )


if __name__ == "__main__":
    main()
