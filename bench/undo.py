"""What checkpoints cost on Django, beside `git status` and a checkout without them.

usage: python bench/undo.py BASELINE [--rounds N] [--copies N]

docs/benchmarks/gate.md has the method and the figures. Linux only.
"""

import argparse
import compileall
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from statistics import median

import support

from rig.checkout import git
from rig.environment import scratch_user

READING = "rg -n route django | head -20"
UNKNOWN = "mytool --check"
TURNS = 200


class Gate:
    """A checkout's safety-gate as a default install runs it: a command before, a server after."""

    def __init__(self, source: Path, home: Path, project: Path) -> None:
        package = home / "code/codex_safety_gate"
        shutil.copytree(source / "packages/safety-gate/src" / package.name, package)
        compileall.compile_dir(package, quiet=1)
        path = os.pathsep.join([str(package.parent), sysconfig.get_path("purelib")])
        self.argv = [sys.executable, "-I", "-S", package / "_hookline/core/entry.py", path]
        self.argv.append(package.name)
        self.home, self.project = home, project
        self.env = {"PATH": os.environ["PATH"], **scratch_user(home)}
        self.numbers = itertools.count()
        self.turn = 0
        self.server: subprocess.Popen[str] | None = None

    def payload(self, event: str, call: dict) -> dict:
        ids = {"session_id": "bench", "turn_id": f"turn {self.turn}", "cwd": str(self.project)}
        return {"hook_event_name": event, **ids, **call}

    def call(self, command: str) -> dict:
        fields = {"tool_name": "Bash", "tool_input": {"command": command}}
        return fields | {"tool_use_id": f"call {next(self.numbers)}"}

    def hook(self, event: str, call: dict, *flags: str) -> float:
        """Processor time in milliseconds. Any answer would mean a denial or a gap."""

        def run() -> None:
            done = subprocess.run(
                [*self.argv, "hook", *flags],
                input=json.dumps(self.payload(event, call)),
                cwd=self.project,
                env=self.env,
                capture_output=True,
                text=True,
                check=True,
            )
            if done.stdout:
                print(f"{event}: {done.stdout[:200]}")

        return support.child_cpu_ms(run)

    def served(self, event: str, call: dict, flags: str = "--entry=checkpoint") -> None:
        if self.server is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            argv = [*self.argv, "serve"]
            self.server = subprocess.Popen(argv, cwd=self.project, env=self.env, **pipes)
        params = {"name": "hook", "arguments": self.payload(event, call) | {"flags": flags}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        print(json.dumps(request), file=self.server.stdin, flush=True)
        reply = json.loads(self.server.stdout.readline())
        assert not any(part["text"] for part in reply["result"]["content"]), reply

    def server_ms(self) -> float:
        """Its processor time so far, with that of the programs that it has run."""
        fields = Path(f"/proc/{self.server.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) * 1000 / os.sysconf("SC_CLK_TCK")

    def store_mb(self) -> float:
        return sum(path.stat().st_size for path in self.home.rglob("checkpoints/*.db*")) / 1e6

    def close(self) -> None:
        if self.server:
            self.server.communicate()


def make_project(folder: Path, copies: int) -> Path:
    for number in range(copies):
        shutil.copytree(support.source_of("django", "5.2.7"), folder / f"copy{number}")
    time.sleep(1.1)  # Git reads a file again for as long as it is as young as the index.
    for command in ("init -q", "add --all", "-c gc.auto=0 commit -q -m Start", "status -s"):
        git(folder, *command.split())
    (folder / "notes.md").write_text("Unsaved work.\n")
    return folder


def call_costs(ours: Gate, baseline: Gate, command: str, rounds: int) -> tuple[float, float, float]:
    """The baseline's hook, ours before the call, and ours after it."""
    before: dict[Gate, list[float]] = {baseline: [], ours: []}
    start = ours.server_ms()
    for _ in range(rounds):
        call = ours.call(command)
        for gate, samples in before.items():
            samples.append(gate.hook("PreToolUse", call))
        ours.served("PostToolUse", call)
    return median(before[baseline]), median(before[ours]), (ours.server_ms() - start) / rounds


def small_edits(gate: Gate) -> None:
    chooser = random.Random(0)
    sources = sorted(gate.project.glob("copy0/django/**/*.py"))
    for gate.turn in range(1, TURNS + 1):
        call = gate.call(UNKNOWN)
        gate.served("PreToolUse", call, flags="")
        for path in chooser.sample(sources, 3):
            with path.open("a") as file:
                file.write(f"# Turn {gate.turn}\n")
        gate.served("PostToolUse", call)
        gate.served("Stop", {})


def measure(baseline_source: Path, copies: int, rounds: int) -> dict[str, str]:
    with support.scratch() as folder:
        project = make_project(folder / "project", copies)
        ours = Gate(support.ROOT, folder / "ours", project)
        baseline = Gate(baseline_source, folder / "baseline", project)
        first = ours.hook("PreToolUse", call := ours.call(UNKNOWN))
        ours.served("PostToolUse", call)
        status = median(support.child_cpu_ms(lambda: git(project, "status")) for _ in range(rounds))
        old, before, after = call_costs(ours, baseline, READING, rounds)
        figures = {
            "`git status`, ms": f"{status:.0f}",
            "The first checkpoint, ms": f"{first:.0f}",
            "A reading call, ms: baseline / ours": f"{old:.0f} / {before + after:.0f}",
            "as a ratio": f"{(before + after) / old:.2f}",
        }
        old, before, after = call_costs(ours, baseline, UNKNOWN, rounds)
        figures["An unknown program adds, ms: before / after"] = f"{before - old:.0f} / {after:.0f}"
        figures["as a ratio to `git status`"] = f"{(before - old + after) / status:.2f}"
        if copies == 1:
            small_edits(ours)
            figures[f"The store after {TURNS} turns, MB"] = f"{ours.store_mb():.1f}"
        ours.close()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path, help="a checkout of the first release")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--copies", type=int, default=10, help="the larger tree's size")
    options = parser.parse_args()
    support.print_machine()
    sizes = sorted({1, options.copies})
    columns = [measure(options.baseline, copies, options.rounds) for copies in sizes]
    rows = [[name, *(column.get(name, "") for column in columns)] for name in columns[0]]
    support.print_table(["Processor time", *(f"Django x{copies}" for copies in sizes)], rows)


if __name__ == "__main__":
    main()
