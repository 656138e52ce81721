"""What graph-memory's hooks cost a tool call on Django, through both transports.

usage: python bench/graph_hooks.py [--rounds N] [--instructions]

docs/benchmarks/graph.md has the method and the figures. Linux only.
"""

import argparse
import contextlib
import json
import random
import re
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import support
from graph_tools import GraphMemory, django, repository

from rig import processes, wait_for

BARE = "bare Python"
EVENTS = ("PreToolUse", "PostToolUse")
CLOCKS = ("wall", "cpu")
TURN_EVENTS = {
    "SessionStart": "SessionStart",
    "UserPromptSubmit, with the briefing": "UserPromptSubmit",
    "UserPromptSubmit, within 10 minutes of it": "UserPromptSubmit",
    "Stop": "Stop",
}


@dataclass(frozen=True)
class Call:
    """A shell command, or with `edit` a patch. `says` is what the hooks' answers must hold."""

    label: str
    command: str = ""
    says: str = ""
    edit: tuple[str, str, str] | None = None  # a path, an old line and a new one

    def tool(self) -> dict[str, object]:
        if self.edit is None:
            return {"tool_name": "Bash", "tool_input": {"command": self.command}}
        body = "*** Update File: {}\n@@\n-{}\n+{}".format(*self.edit)
        patch = f"*** Begin Patch\n{body}\n*** End Patch"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}


CALLS = (
    Call("ignored: `git status`", "git status --short"),
    Call("ignored: a test run into `tail`", "python tests/runtests.py basic 2>&1 | tail -20"),
    Call("search: text", "rg -n 'not found' django | head"),
    Call("search: `slugify`", "rg -n 'def slugify' django", "django/utils/text.py"),
    Call("search: `get_object_or_404`", "grep -rn get_object_or_404 . | head", "shortcuts.py"),
    Call("search: `reverse_lazy`, `QuerySet`", "rg 'reverse_lazy|class QuerySet'", "query.py"),
    Call("ignored: `cat`", "cat django/core/paginator.py"),
    Call("read: `paginator.py`", "head -60 django/core/paginator.py", "Outline"),
    Call("read: `forms.py`", "cd django/forms && sed -n 1,120p forms.py", "Outline"),
    Call("read: `query.py`", "nl -ba django/db/models/query.py | sed -n 280,400p", "Outline"),
    Call(
        "patch: low risk",
        edit=(
            "django/utils/text.py",
            '    return "".join(char2number.get(c, c) for c in phone.lower())',
            '    return "".join(char2number.get(c, c) for c in phone.casefold())',
        ),
    ),
    Call(
        "patch: `capfirst`",
        says="Tests to run",
        edit=("django/utils/text.py", "    return x[0].upper() + x[1:]", "    return x.title()"),
    ),
    Call(
        "patch: renaming `capfirst`",
        says="is no longer defined",
        edit=("django/utils/text.py", "def capfirst(x):", "def capital(x):"),
    ),
    Call(
        "patch: a new parameter of `compress_string`",
        says="fit",
        edit=(
            "django/utils/text.py",
            "def compress_string(s, *, max_random_bytes=None):",
            "def compress_string(s, level, *, max_random_bytes=None):",
        ),
    ),
)

Send = Callable[[dict[str, object]], str]
Samples = dict[tuple[str, str], list[float]]


class Bench:
    def __init__(self, folder: Path) -> None:
        self.tool = GraphMemory(repository(django(), folder / "django"), folder / "home")
        self.tool.run(*self.tool.index)
        self.tool.run("install", "--yes", "--transport", "command")
        hooks = json.loads((self.tool.home / ".codex/hooks.json").read_text())["hooks"]
        self.launcher = hooks["PreToolUse"][0]["hooks"][0]["command"].removesuffix(" hook")

    def run(self, argv: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
        place = {"cwd": self.tool.root, "env": self.tool.env}
        return subprocess.run(argv, input=text, capture_output=True, text=True, check=True, **place)

    def command_hook(self, payload: dict[str, object]) -> str:
        return self.run([self.launcher, "hook"], json.dumps(payload)).stdout

    @contextlib.contextmanager
    def server(self) -> Iterator[tuple[Send, int]]:
        """A way to send it events, and its process id."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        place = {"cwd": self.tool.root, "env": self.tool.env}
        with subprocess.Popen([self.launcher, "serve"], **pipes, **place) as server:

            def send(payload: dict[str, object]) -> str:
                meta = {"threadId": payload["session_id"]}
                params = {"name": "hook", "arguments": payload, "_meta": meta}
                request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                return json.loads(server.stdout.readline())["result"]["content"][0]["text"]

            yield send, server.pid

    def play(self, call: Call, send: Send) -> list[float]:
        """The milliseconds of both events, in a thread that has been told nothing yet."""
        common = {"session_id": str(uuid.uuid4()), "turn_id": "1", "tool_use_id": "1"}
        common |= {"cwd": str(self.tool.root), **call.tool()}
        answers: list[str] = []

        def timed(event: str) -> float:
            payload = {"hook_event_name": event, **common}
            return support.wall_ms(lambda: answers.append(send(payload)))

        before = timed("PreToolUse")
        with self.edited(call):
            after = timed("PostToolUse")
        said = "".join(answers)
        assert call.says in said and bool(said) == bool(call.says), (call, said)
        return [before, after]

    @contextlib.contextmanager
    def edited(self, call: Call) -> Iterator[None]:
        if call.edit is None:
            yield
            return
        name, old, new = call.edit
        path = self.tool.root / name
        original = path.read_text()
        assert original.count(old) == 1
        path.write_text(original.replace(old, new))
        yield
        running = processes.working_in
        wait_for(lambda: not any("job" in process.argv for process in running(self.tool.root)))
        path.write_text(original)
        self.tool.run(*self.tool.update)


def cpu_ms(pid: int) -> float:
    """Python has no clock_getcpuclockid, and this is the number that it gives on Linux."""
    return time.clock_gettime(~pid << 3 | 2) * 1000


def time_calls(bench: Bench, rounds: int) -> None:
    served: Samples = defaultdict(list)
    ratios: Samples = defaultdict(list)
    bare: list[float] = []
    shuffler = random.Random(0)
    with bench.server() as (server, pid):
        for call in CALLS:  # warms the server and the page cache
            bench.play(call, server)
        for call in shuffler.sample(CALLS * rounds, len(CALLS) * rounds):
            used = cpu_ms(pid)
            served[call.label, "wall"].append(sum(bench.play(call, server)))
            served[call.label, "cpu"].append(cpu_ms(pid) - used)
            start = [sys.executable, "-I", "-S", "-c", "pass"]
            bare.append(support.wall_ms(lambda start=start: bench.run(start)))
            for event, ms in zip(EVENTS, bench.play(call, bench.command_hook), strict=True):
                ratios[call.label, event].append(ms / bare[-1])
    rows = [
        [
            call.label,
            *(f"{median(served[call.label, clock]):.1f}" for clock in CLOCKS),
            *(f"{median(ratios[call.label, event]):.1f}" for event in EVENTS),
        ]
        for call in CALLS
    ]
    header = ["Call", "mcp_tool, ms", "CPU ms", *(f"{event}, times bare" for event in EVENTS)]
    support.print_table(header, rows)
    wall, cpu = (median(ms for c in CALLS for ms in served[c.label, clock]) for clock in CLOCKS)
    print(f"\nmcp_tool, median of all calls: {wall:.1f} ms, {cpu:.1f} ms of CPU time")
    print(f"{BARE}: {median(bare):.1f} ms")


def count_instructions(bench: Bench) -> None:
    """The same ratios in instructions, which load does not disturb. Needs valgrind."""
    counts: list[int] = []
    session = str(uuid.uuid4())

    def counted(argv: list[str], text: str = "") -> str:
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes"]
        valgrind += ["--cachegrind-out-file=/dev/null", "--trace-children-skip-by-arg=job"]
        valgrind += ["--trace-children-skip=*/git"]
        done = bench.run([*valgrind, *argv], text)
        counts.append(int(re.findall(r"I +refs: +([\d,]+)", done.stderr)[-1].replace(",", "")))
        return done.stdout

    for call in CALLS:  # compiles what has no bytecode yet
        bench.play(call, bench.command_hook)
    counted([sys.executable, "-I", "-S", "-c", "pass"])
    rows = []
    for call in CALLS:
        bench.play(call, lambda payload: counted([bench.launcher, "hook"], json.dumps(payload)))
        rows.append([call.label, *(f"{count / counts[0]:.1f}" for count in counts[-2:])])
    support.print_table(["Call", *(f"{event}, times bare" for event in EVENTS)], rows)
    rows = []
    for number, (label, event) in enumerate(TURN_EVENTS.items()):
        payload = {"hook_event_name": event, "session_id": session, "turn_id": str(number)}
        counted([bench.launcher, "hook"], json.dumps(payload))
        rows.append([label, f"{counts[-1] / counts[0]:.1f}"])
    support.print_table(["Event", "Times bare"], rows)
    print(f"\n{BARE}: {counts[0] / 1e6:.1f} million instructions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--instructions", action="store_true", help="count them with valgrind")
    options = parser.parse_args()
    with support.scratch() as folder:
        bench = Bench(folder)
        support.print_machine()
        if options.instructions:
            count_instructions(bench)
        else:
            time_calls(bench, options.rounds)


if __name__ == "__main__":
    main()
