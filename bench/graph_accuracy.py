"""Precision and recall of call edges, for graph-memory and CodeGraph.

Usage: python bench/graph_accuracy.py [PROJECT...]
       python bench/graph_accuracy.py --check [PROJECT...]

--check fails if a project scores below its published figures. By default, flask and rxjs.
"""

import json
import subprocess
import sys
from pathlib import Path

from graph_score import score
from graph_tools import CodeGraph, GraphMemory, debian_source, npm_install, npm_source, repository
from support import CACHE, ROOT, print_table, scratch, source_of

HERE = Path(__file__).parent
PYTHON = {"flask": "3.1.2", "click": "8.2.1", "httpx": "0.28.1", "rich": "14.1.0"}
PYTHON |= {"jinja2": "3.1.6", "werkzeug": "3.1.3", "requests": "2.32.5"}
TYPESCRIPT = {"rxjs": "7.8.2", "zod": "3.25.76", "mobx": "6.13.7", "@tanstack/query-core": "5.85.5"}
TYPESCRIPT |= {"@apollo/server": "4.12.2", "@reduxjs/toolkit": "2.8.2"}
# The answers of compilers, for Debian 12's packages.
COMPILED = {"collections4": "4.2", "goldmark": "1.5.4", "yaml-cpp": "0.7.0", "xml-rs": "0.8.3"}
DEBIAN = {"collections4": "libcommons-collections4-java", "yaml-cpp": "yaml-cpp"}
DEBIAN |= {"goldmark": "golang-github-yuin-goldmark", "xml-rs": "librust-xml-rs-dev"}
VERSIONS = PYTHON | TYPESCRIPT | COMPILED


def truth_of(project: str, version: str, source: Path) -> dict:
    """The committed answers if there are any, else a type checker's, worked out once."""
    name = f"{project.replace('/', '-')}-{version}.json"
    if (committed := HERE / "data" / "graph" / name).exists():
        return json.loads(committed.read_bytes())
    if not (CACHE / name).exists():
        if project in PYTHON:
            checker = npm_install("pyright", "1.1.414") / ".bin" / "pyright-langserver"
            command = [sys.executable, HERE / "graph_truth" / "python.py"]
        else:
            checker = npm_install("typescript", "5.9.3") / "typescript"
            command = ["node", HERE / "graph_truth" / "typescript.js"]
        (CACHE / name).write_bytes(subprocess.check_output([*command, checker, source]))
    return {"package": project, "version": version, **json.loads((CACHE / name).read_bytes())}


def figures_of(project: str, kind: type[GraphMemory | CodeGraph]) -> dict:
    version = VERSIONS[project]
    if project in DEBIAN:
        source = debian_source(DEBIAN[project], version)
    else:
        source = source_of(project, version) if project in PYTHON else npm_source(project, version)
    truth = truth_of(project, version, source)
    with scratch() as folder:
        tool = kind(repository(source, folder / "project"), folder / "home")
        tool.run(*tool.index)
        return score(truth, tool.edges())[0]


def rows_for(project: str) -> list[list[object]]:
    rows = []
    for kind in (GraphMemory, CodeGraph):
        figures = figures_of(project, kind)
        ratios = [
            f"{figures[key]:.3f}" for key in ("precision", "recall", "f1", "strict_precision")
        ]
        counts = [figures["edges"][key] for key in ("override", "unjudged", "no_definition")]
        rows.append([figures["project"], figures["true_edges"], kind.name, *ratios, *counts])
    return rows


def check(project: str) -> None:
    figures = figures_of(project, GraphMemory)
    page = (ROOT / "docs" / "benchmarks" / "graph.md").read_text("utf-8")
    start = f"| {figures['project']} | {figures['true_edges']} | {GraphMemory.name} |"
    (row,) = [line for line in page.splitlines() if line.startswith(start)]
    for key, published in zip(("precision", "recall"), row.split("|")[4:6], strict=True):
        print(f"{figures['project']}: {key} {figures[key]:.3f}, published {published.strip()}")
        if round(figures[key], 3) < float(published):
            sys.exit(f"The {key} of call edges has fallen. graph_score.py --explain lists them.")


def main() -> None:
    if sys.argv[1:2] == ["--check"]:
        for project in sys.argv[2:] or ("flask", "rxjs"):
            check(project)
        return
    header = ["Project", "True edges", "Tool", "Precision", "Recall", "F1", "Strict precision"]
    rows = [row for name in sys.argv[1:] or VERSIONS for row in rows_for(name)]
    print_table([*header, "Override", "Unjudged", "No definition"], rows)


if __name__ == "__main__":
    main()
