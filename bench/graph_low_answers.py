"""How often "low risk, no dependents" is said of a definition that has users, in applications.

usage: python bench/graph_low_answers.py

Prints each sampled answer that has no label yet, with every place that holds its name.
docs/benchmarks/graph.md has the method and the figures.
"""

import csv
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import support
from graph_tools import repository

from codex_graph_memory.index import Index
from codex_graph_memory.queries.graph import Graph, Symbol, is_vendored
from codex_graph_memory.queries.risk import assess

APPLICATIONS = {
    "pretalx": "2026.2.1",
    "quetz-server": "0.10.4",
    "flaskbb": "2.2.0",
    "django-oscar": "4.2.1",
    "bugsink": "2.6.2",
    "fractal-server": "2.26.0",
    "django-helpdesk": "2.6.1",
    "wiki": "0.13.0",
    "ihatemoney": "7.2.1",
}
LABELS = support.ROOT / "bench/data/graph/low-answers.tsv"
SAMPLE = 200
_NOT_SHOWN = [
    f":!*{end}" for end in ("tests.py", ".po", ".css", ".map", ".min.js", ".rst", ".md", "tests/*")
]


def low_answers(root: Path, levels: Counter[str]) -> list[Symbol]:
    index = Index(root)
    index.update()
    with Graph(index) as graph:
        kinds = "'function', 'method', 'property', 'class', 'variable', 'field'"
        symbols = graph.symbols(f"NOT f.is_test AND s.kind IN ({kinds})")
        symbols = [symbol for symbol in symbols if not is_vendored(symbol.path)]
        risks = assess(graph, symbols)
    found = []
    for symbol in symbols:
        level, counts = risks[symbol.id]["riskLevel"], risks[symbol.id]["summary"]
        has_dependents = counts["reach"] or counts["dependentFiles"]
        levels[f"{level}, {'with' if has_dependents else 'no'} dependents"] += 1
        if level == "low" and not has_dependents:
            found.append(symbol)
    return found


def show(root: Path, symbol: Symbol, key: tuple[str, str]) -> None:
    search = ["git", "grep", "--untracked", "-nIwF", "-e", symbol.name, *_NOT_SHOWN]
    lines = subprocess.run(search, cwd=root, capture_output=True, text=True, check=False).stdout
    others = [line for line in lines.splitlines() if f"{symbol.path}:{symbol.line}:" not in line]
    others.sort(key=lambda line: f".{symbol.name}" not in line and f"{symbol.name}(" not in line)
    print(*key, f"{symbol.signature[:80]} ({len(others)} other places)", sep="\t")
    for line in others[:3]:
        print("   ", " ".join(line.split())[:160])


def main() -> None:
    with LABELS.open(encoding="utf-8") as file:
        labels = {(row[0], row[1]): row[2] for row in csv.reader(file, delimiter="\t")}
    levels: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    with support.scratch() as folder:
        os.environ["HOOKLINE_HOME"] = str(folder / "home")
        answers = []
        for name, version in APPLICATIONS.items():
            root = repository(support.source_of(name, version), folder / name)
            answers += [(root, symbol) for symbol in low_answers(root, levels)]
        # By a hash of each name, so that a change to the engine keeps most of the sample.
        answers.sort(key=lambda answer: random.Random(answer[1].record()["id"]).random())
        for root, symbol in answers[:SAMPLE]:
            key = root.name, symbol.record()["id"]
            verdicts[labels.get(key, "no label")] += 1
            if key not in labels:
                show(root, symbol, key)
    support.print_table(["Answer", "Definitions"], sorted(levels.items()))
    support.print_table(["Sampled, low with no dependents", "Answers"], sorted(verdicts.items()))


if __name__ == "__main__":
    main()
