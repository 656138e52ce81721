"""The time that hooks add to a shell call in real Codex, and what the MCP servers cost.

usage: python bench/transports.py [--rounds N] [--code-mode]

docs/benchmarks/transports.md has the method and the figures. Linux only; needs npm.
"""

import argparse
import contextlib
import json
import random
import shlex
import shutil
import subprocess
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

import support

from rig import NEWEST, Codex, code, compaction, mcp, npm, patch, say, shell, wait_for
from rig.app_server import Session
from rig.checkout import PACKAGES

BASELINE = "no hooks"
PEER = "cc-safety-net"
# Quick to run, so that their own time adds little noise.
COMMANDS = (
    "git status --short",
    "ls src/flask && wc -l src/flask/app.py",
    "sed -n '1,20p' src/flask/ctx.py",
    "grep -n 'def url_for' src/flask/app.py | head -5",
    "mkdir -p build && rm -r build",
)
QUESTIONS = (
    mcp("graph-memory", "graph_find", {"query": "locate", "target": "make_response"}),
    mcp("graph-memory", "graph_describe", {"query": "explain", "target": "Flask.wsgi_app"}),
    mcp("graph-memory", "graph_relations", {"query": "callers", "target": "Flask.ensure_sync"}),
    mcp("graph-memory", "graph_impact", {"targets": ["src/flask/ctx.py"]}),
    mcp("graph-memory", "graph_architecture", {"query": "subsystems"}),
    mcp("agentmemory-bridge", "memory_save", {"content": "The request context lives in ctx.py."}),
    mcp("agentmemory-bridge", "memory_recall", {"query": "request context"}),
    mcp("advisor", "advisor"),
    mcp("safety-gate", "axme_context"),
    mcp("safety-gate", "knowledge_search", {"query": "request context"}),
)

Samples = dict[str, list[float]]


def install_peer(codex: Codex) -> None:
    program = npm.node_modules(PEER) / ".bin" / PEER
    command = shlex.join([shutil.which("node"), str(program), "hook", "--codex"])
    hook = {"type": "command", "command": command}
    codex.write_hooks({"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]})


def install_all(codex: Codex, *crosmos_flags: str) -> None:
    for name in PACKAGES:
        codex.install(name, *(crosmos_flags if name == "crosmos-recall" else ()))
    codex.command("graph-memory", "index")


SETUPS: dict[str, Callable[[Codex], object]] = {
    BASELINE: lambda codex: None,
    PEER: install_peer,
    "safety-gate, command": lambda codex: codex.install("safety-gate", "--transport", "command"),
    "safety-gate, mcp_tool": lambda codex: codex.install("safety-gate", "--transport", "mcp"),
    "all five, default": install_all,
    "all five, all served": lambda codex: install_all(codex, "--hooks", "--mcp", "--skills"),
}


def open_flask(home: Path) -> Codex:
    codex = Codex(NEWEST, home)
    shutil.copytree(support.source_of("flask", "3.1.2"), codex.project, dirs_exist_ok=True)
    codex.commit({})
    return codex


def take_turn(codex: Codex, session: Session, steps: list, prompt: str) -> list[float]:
    """Run one turn, and wait for its detached work, which would slow the next setup's turn."""
    run = session.run(*steps, say(f"Finished: {prompt}"), prompt=prompt)
    assert not run.failed_hooks, run.failed_hooks
    items = [note["params"].get("item", {}) for note in session.app.notifications]
    failed = [item for item in items if item.get("status") in ("failed", "declined")]
    assert not failed, failed
    assert not any("blocked by" in text or "unsupported call" in text for text in run.outputs)
    wait_for(lambda: not any("job" in process.argv for process in codex.processes()))
    return run.gaps


def check_guard(name: str, session: Session, codex: Codex) -> None:
    """A hook that is not running would look fast."""
    codex.write({"README.md": "unsaved work\n"})
    (output,) = session.run(shell("git reset --hard")).outputs
    assert ("blocked by" in output) == (name != BASELINE), f"{name}: {output}"


def time_calls(opened: dict[str, tuple[Codex, Session]], rounds: int, wrap: Callable) -> dict:
    """Milliseconds for each setup and command. The setups take turns, in a shuffled order."""
    shuffler = random.Random(0)
    samples: dict[str, Samples] = {name: defaultdict(list) for name in opened}
    for number in range(rounds + 1):
        commands = shuffler.sample(COMMANDS, len(COMMANDS))
        for name in shuffler.sample(list(opened), len(opened)):
            steps = [wrap(shell(command)) for command in commands]
            gaps = take_turn(*opened[name], steps, f"Look at how flask routes, part {number}.")
            for command, gap in zip(commands, gaps, strict=True):
                if number:  # the first round warms the caches
                    samples[name][command].append(gap * 1000)
    return samples


def added(samples: Samples, baseline: Samples, rounds: list[int]) -> float:
    """Each command's median difference from the baseline in the same round, averaged."""
    return mean(median(samples[c][i] - baseline[c][i] for i in rounds) for c in COMMANDS)


def report_calls(samples: dict[str, Samples], rounds: int) -> None:
    def ratio(name: str, chosen: list[int]) -> float:
        ours, peer = (added(samples[key], samples[BASELINE], chosen) for key in (name, PEER))
        return ours / peer

    every = list(range(rounds))
    resampler = random.Random(0)
    resamples = [resampler.choices(every, k=rounds) for _ in range(500)]
    rows = []
    for name in samples:
        spread = [ratio(name, chosen) for chosen in resamples]
        rows.append(
            [
                name,
                f"{mean(map(median, samples[name].values())):.1f}",
                f"{added(samples[name], samples[BASELINE], every):.1f}",
                f"{ratio(name, every):.2f}",
                f"{support.percentile(spread, 5):.2f} to {support.percentile(spread, 95):.2f}",
            ]
        )
    support.print_table(["Setup", "Call, ms", "Added, ms", f"Ratio to {PEER}", "90% range"], rows)


def work(codex: Codex, session: Session, wrap: Callable) -> None:
    """Edits, questions to every server and compactions, on top of the timed shell calls."""
    prefixes = [f"mcp__{name.replace('-', '_')}" for name in servers(codex)]
    questions = [step for step in QUESTIONS if step["namespace"] in prefixes]
    for number in range(10):
        function = f"+def helper_{number}():\n+    return has_app_context()"
        edit = patch(f"*** Update File: src/flask/ctx.py\n@@\n{function}")
        steps = [*map(wrap, [edit, *questions]), *[compaction()] * (number % 5 == 4)]
        take_turn(codex, session, steps, f"Add helper {number} to the request context.")


def servers(codex: Codex) -> dict[str, list[str]]:
    registered = tomllib.loads(codex.config.read_text(encoding="utf-8")).get("mcp_servers", {})
    return {name: [entry["command"], *entry.get("args", [])] for name, entry in registered.items()}


def initialize_ms(codex: Codex, argv: list[str]) -> float:
    """From starting the registered command to its answer."""
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    started = time.perf_counter()
    with subprocess.Popen(argv, cwd=codex.project, env=codex.env, text=True, **pipes) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        assert "serverInfo" in server.stdout.readline()
        return (time.perf_counter() - started) * 1000


def server_rows(setup: str, codex: Codex) -> list[list[str]]:
    running = [process for process in codex.processes() if process.argv[-1:] == ["serve"]]
    rows = []
    for name, argv in servers(codex).items():
        module = f"codex_{name.replace('-', '_')}"
        (process,) = (process for process in running if module in " ".join(process.argv))
        starts = [initialize_ms(codex, argv) for _ in range(20)]
        megabytes = process.resident_bytes / 1e6
        rows.append(
            [setup, name, f"{median(starts):.0f}", f"{max(starts):.0f}", f"{megabytes:.1f}"]
        )
    if len(rows) > 1:
        total = sum(process.resident_bytes for process in running) / 1e6
        rows.append([setup, "together", "", "", f"{total:.1f}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--code-mode", action="store_true", help="make each call from a cell")
    options = parser.parse_args()
    wrap = code if options.code_mode else lambda step: step
    with support.scratch() as folder, contextlib.ExitStack() as stack:
        opened = {}
        for number, (name, install) in enumerate(SETUPS.items()):
            codex = stack.enter_context(open_flask(folder / f"home{number}"))
            install(codex)
            opened[name] = codex, stack.enter_context(codex.session(code_mode=options.code_mode))
        samples = time_calls(opened, options.rounds, wrap)
        support.print_machine()
        report_calls(samples, options.rounds)
        rows = []
        for name, (codex, session) in opened.items():
            check_guard(name, session, codex)
            if servers(codex):
                work(codex, session, wrap)
                rows += server_rows(name, codex)
        header = ["Setup", "Server", "initialize, median ms", "slowest", "Resident MB"]
        support.print_table(header, rows)


if __name__ == "__main__":
    main()
