"""How fast graph-memory answers on Django, from the command line and inside its MCP server.

Usage: python bench/graph_queries.py
"""

import contextlib
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from graph_tools import CodeGraph, GraphMemory, django, repository
from support import (
    child_cpu_ms,
    percentile,
    print_machine,
    print_table,
    scratch,
    source_of,
    wall_ms,
)

from codex_graph_memory.freshness import SCAN_SECONDS

# From a few callers to more than a thousand.
NAMES = ("get_object_or_404", "mark_safe", "override_settings")
# A name with hundreds of possible callers.
WORST = "QuerySet.filter"
OTHER_CALLS = [
    ("graph_find", {"query": "locate", "target": "mark_safe"}),
    ("graph_find", {"query": "text", "target": "mark_safe"}),
    ("graph_describe", {"query": "explain", "target": "mark_safe"}),
    ("graph_relations", {"query": "trace", "target": "mark_safe"}),
    ("graph_impact", {"targets": ["mark_safe"]}),
    ("graph_architecture", {"query": "briefing"}),
    ("graph_architecture", {"query": "subsystems"}),
    ("graph_architecture", {"query": "rank"}),
    ("graph_architecture", {"query": "smells"}),
]
PARTS_OF_DJANGO = ("django/db/models", "django/template", "django/forms", "django/contrib/admin")


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process

    def request(self, method: str, **params: object) -> dict:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()
        return json.loads(self._process.stdout.readline())["result"]

    def call(self, tool: str, arguments: dict) -> None:
        result = self.request("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        if result["isError"] or text.startswith(("error", "stale")):
            raise SystemExit(f"{tool} {arguments}: {text}")

    def cpu_ms(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> str:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        kilobytes = int(re.search(r"VmRSS:\s+(\d+)", status)[1])
        return f"{kilobytes / 1024:.0f}"


@contextlib.contextmanager
def serving(tool: GraphMemory) -> Iterator[Server]:
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([tool.program, "serve"], cwd=tool.root, env=tool.env, **streams) as child:
        server = Server(child)
        server.request("initialize")
        server.request("tools/list")
        yield server


def command_line_row(ours: GraphMemory, peer: CodeGraph, name: str) -> list[object]:
    """The two take turns, so that a change in the machine's load meets both."""
    callers = json.loads(ours.callers(name))["totals"]["results"]
    peer.callers(name)
    row: list[object] = [name, callers]
    for clock in (wall_ms, child_cpu_ms):
        pairs = [[clock(partial(tool.callers, name)) for tool in (ours, peer)] for _ in range(7)]
        own, theirs = (median(times) for times in zip(*pairs, strict=True))
        row += [f"{own:.0f}", f"{theirs:.0f}", f"{own / theirs:.2f}"]
    return row


def server_row(server: Server, name: str) -> list[object]:
    ask = partial(server.call, "graph_relations", {"query": "callers", "target": name})
    ask()
    before = server.cpu_ms()
    in_a_row = [wall_ms(ask) for _ in range(200)]
    cpu = (server.cpu_ms() - before) / len(in_a_row)
    after_a_pause = []
    for _ in range(3):
        time.sleep(SCAN_SECONDS)
        after_a_pause.append(wall_ms(ask))
    times = median(in_a_row), percentile(in_a_row, 95), cpu, median(after_a_pause)
    return [name, *(f"{ms:.1f}" for ms in times)]


def other_row(server: Server, tool: str, arguments: dict) -> list[object]:
    times = [wall_ms(partial(server.call, tool, arguments)) for _ in range(5)]
    return [arguments.get("query", "impact"), f"{median(times):.1f}"]


def footprint_row(name: str, tool: GraphMemory, symbol: str) -> list[object]:
    started = time.perf_counter()
    with serving(tool) as server:
        row = [name, f"{(time.perf_counter() - started) * 1000:.0f}", server.megabytes()]
        for called, arguments in OTHER_CALLS:
            server.call(called, json.loads(json.dumps(arguments).replace("mark_safe", symbol)))
        return [*row, server.megabytes()]


def check_subsystems(tool: GraphMemory) -> None:
    regions = json.loads(tool.run("subsystems", "--format", "json"))["regions"]
    files = {region["label"]: region["files"] for region in regions}
    if missing := set(PARTS_OF_DJANGO) - set(files):
        raise SystemExit(f"Not told apart as subsystems: {', '.join(missing)}")
    found = ", ".join(f"{part} ({files[part]} files)" for part in PARTS_OF_DJANGO)
    print(f"\nAmong Django's {len(files)} subsystems: {found}")


def main() -> None:
    with scratch() as folder:
        ours = GraphMemory(repository(django(), folder / "ours"), folder / "home")
        peer = CodeGraph(repository(django(), folder / "peer"), folder / "peer-home")
        flask = GraphMemory(repository(source_of("flask", "3.1.2"), folder / "flask"), ours.home)
        for tool in (ours, peer, flask):
            tool.run(*tool.index)
        print_machine()
        print_table(
            ["`callers` of", "Callers", "ms", "CodeGraph", "Ratio", "CPU ms", "CodeGraph", "Ratio"],
            [command_line_row(ours, peer, name) for name in NAMES],
        )
        with serving(ours) as server:
            print_table(
                ["`callers` of", "Median ms", "95th percentile", "Mean CPU ms", "With a full scan"],
                [server_row(server, name) for name in (*NAMES, WORST)],
            )
            print_table(["Query", "Median ms"], [other_row(server, *call) for call in OTHER_CALLS])
        print_table(
            ["Server on", "Start, ms", "Idle, MB", "After those queries, MB"],
            [
                footprint_row("flask", flask, "get_debug_flag"),
                footprint_row("Django", ours, "mark_safe"),
            ],
        )
        check_subsystems(ours)


if __name__ == "__main__":
    main()
