"""Time, memory and size of indexing Django, for graph-memory and CodeGraph. Needs Linux.

Usage: python bench/graph_speed.py [--runs N] [--scale]
"""

import argparse
import os
import resource
import shutil
import statistics
import time
from pathlib import Path
from typing import NamedTuple

from graph_tools import CodeGraph, GraphMemory, Tool, django, repository
from support import child_cpu_ms, print_machine, print_table, scratch, wall_ms

EDITED = "django/db/models/query.py"
# Some 90 files import this class.
RENAMED = ("django/utils/functional.py", "class cached_property", "class kept_property")


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float = 0


def resident_mb(pid: int) -> float:
    """The resident memory of a process and all its descendants."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    children = map(int, " ".join(lists).split())
    return pages * resource.getpagesize() / 1e6 + sum(map(resident_mb, children))


def cold_index(tool: Tool) -> Cost:
    started, peak = time.perf_counter(), 0.0
    with tool.start(*tool.index) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, resident_mb(process.pid))
            time.sleep(0.05)
    if ended[1]:
        raise SystemExit(f"{tool.name} failed to index {tool.root}")
    return Cost(time.perf_counter() - started, ended[2].ru_utime + ended[2].ru_stime, peak)


def update_after(tool: Tool, name: str, text: str) -> Cost:
    (tool.root / name).write_text(text, "utf-8")
    walls = []
    cpu = child_cpu_ms(lambda: walls.append(wall_ms(lambda: tool.run(*tool.update))))
    return Cost(walls[0] / 1000, cpu / 1000)


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def measure(kind: type[Tool]) -> dict[str, float]:
    with scratch() as folder:
        tool = kind(repository(django(), folder / "django"), folder / "home")
        cold = cold_index(tool)
        size = tool.index_bytes() / 1e6
        text = (tool.root / EDITED).read_text("utf-8")
        edits = [f"{text}\n\ndef added_{n}():\n    return QuerySet()\n" for n in range(3)]
        edit = median([update_after(tool, EDITED, edited) for edited in edits])
        name, old, new = RENAMED
        text = (tool.root / name).read_text("utf-8")
        rename = median([update_after(tool, name, t) for t in (text.replace(old, new), text)])
    return {
        "cold index, s": cold.wall,
        "cold index, CPU s": cold.cpu,
        "peak memory of all processes, MB": cold.peak_mb,
        "index size, MB": size,
        "one-file update, s": edit.wall,
        "one-file update, CPU s": edit.cpu,
        "rename in a widely imported file, s": rename.wall,
        "rename in a widely imported file, CPU s": rename.cpu,
    }


def compare(runs: int) -> None:
    pairs = [(measure(CodeGraph), measure(GraphMemory)) for _ in range(runs)]
    rows = []
    for label in pairs[0][0]:
        theirs, ours = (statistics.median(pair[side][label] for pair in pairs) for side in (0, 1))
        rows.append([label, f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.2f}"])
    print_table(["Measure", "CodeGraph", "graph-memory", "Ratio"], rows)


def copies(count: int) -> list[float]:
    """Index copies of Django side by side. Each one's imports resolve within itself."""
    with scratch() as folder:
        for number in range(count):
            shutil.copytree(django(), folder / "project" / f"copy{number}", symlinks=True)
        tool = GraphMemory(folder / "project", folder / "home")
        cold = cold_index(tool)
        size = tool.index_bytes() / 1e6
        text = (tool.root / "copy0" / EDITED).read_text("utf-8")
        edit = update_after(tool, f"copy0/{EDITED}", f"{text}\n\ndef added():\n    pass\n")
    return [cold.wall, cold.cpu, cold.peak_mb, size, edit.wall]


def scale() -> None:
    labels = ["cold index, s", "cold index, CPU s", "peak memory, MB", "index size, MB"]
    figures = zip([*labels, "one-file update, s"], copies(1), copies(10), strict=True)
    rows = [[label, f"{one:.2f}", f"{ten:.2f}", f"{ten / one:.1f}"] for label, one, ten in figures]
    print_table(["Measure", "Django", "10 copies", "Growth"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1, help="report the median of this many")
    parser.add_argument("--scale", action="store_true", help="compare Django with ten copies")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print_machine()
    if options.scale:
        scale()
    else:
        compare(options.runs)


if __name__ == "__main__":
    main()
