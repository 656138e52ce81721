"""How many of the definitions that a question needs `explore` shows, beside CodeGraph's.

usage: python bench/graph_explore.py [--no-peer] [--explain]

docs/benchmarks/graph.md has the method and the figures.
"""

import argparse
import csv
import json
from collections import defaultdict
from statistics import mean

import support
from graph_tools import CodeGraph, GraphMemory, Tool, npm_source, repository

QUESTIONS = support.ROOT / "bench/data/graph/explore-questions.tsv"
PROJECTS = {
    "flask": lambda: support.source_of("flask", "3.1.2"),
    "bugsink": lambda: support.source_of("bugsink", "2.6.2"),
    "rxjs": lambda: npm_source("rxjs", "7.8.2"),
    "click": lambda: support.source_of("click", "8.2.1"),
}
HELD_OUT = "click"


def is_shown(source: str, answer: str) -> bool:
    """Whether the answer holds a definition's first line and its code: half of it, or 10 lines."""
    lines, in_docstring = [], False
    for line in map(str.strip, source.splitlines()):
        quotes = line.count('"""')
        if not (in_docstring or quotes or line.startswith(("#", "//", "/*", "*", "@"))):
            lines.append(line)
        in_docstring ^= quotes == 1
    body = {line for line in lines[1:] if len(line) > 12}
    return lines[0] in answer and sum(line in answer for line in body) >= min(len(body) / 2, 10)


def explore(tool: Tool, question: str) -> str:
    options = ["--format", "llm"] if isinstance(tool, GraphMemory) else []
    return tool.run("explore", question, *options).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--explain", action="store_true", help="name each miss")
    options = parser.parse_args()
    with QUESTIONS.open(encoding="utf-8") as file:
        questions = list(csv.reader(file, delimiter="\t"))[1:]
    shown, tokens = defaultdict(list), defaultdict(list)
    with support.scratch() as folder:
        for project, source in PROJECTS.items():
            root = repository(source(), folder / project)
            ours = GraphMemory(root, folder / "home")
            tools = [ours] if options.no_peer else [ours, CodeGraph(root, folder / "home")]
            for tool in tools:
                tool.run(*tool.index)
            for _, question, needed in (row for row in questions if row[0] == project):
                read = json.loads(ours.run("read", *needed.split(), "--format", "json"))
                sources = [found["content"] for found in read.get("sources", [read])]
                for tool in tools:
                    answer = explore(tool, question)
                    hits = [is_shown(source, answer) for source in sources]
                    for group in [project] if project == HELD_OUT else [project, "the 30"]:
                        shown[group, tool.name] += hits
                        tokens[group, tool.name].append(len(answer.encode()) / 4)
                    for name, hit in zip(needed.split(), hits, strict=True):
                        if options.explain and not hit:
                            print(f"{tool.name} misses {name}: {question}")
    rows = [
        [*key, f"{sum(hits)} of {len(hits)}", f"{mean(hits):.0%}"]
        + [f"{summary(tokens[key]):,.0f}" for summary in (mean, max)]
        for key, hits in sorted(shown.items())
    ]
    support.print_table(["Questions", "Tool", "Shown", "Share", "Mean tokens", "Most"], rows)


if __name__ == "__main__":
    main()
