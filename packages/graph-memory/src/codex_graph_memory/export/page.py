"""One HTML file with a map of the project. It loads nothing, and its policy forbids it to."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

from .._hookline.core.project import find_project
from ..queries.architecture import find_smells, rank
from ..queries.graph import Graph
from ..queries.regions import Layout

_SYMBOLS_PER_FILE = 8
_RANKED_SYMBOLS = 20_000


def page(graph: Graph, include_tests: bool = False) -> str:
    style = _asset("map.css")
    script = "\n".join(map(_asset, ("model.js", "treemap.js", "matrix.js", "panel.js", "map.js")))
    # Nothing in the data can end its script element once it has no "<".
    data = json.dumps(_data(graph, include_tests), separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    template = Template(_asset("map.html"))
    return template.substitute(policy=policy, style=style, script=script, data=data)


def _data(graph: Graph, include_tests: bool) -> dict[str, Any]:
    layout = Layout(graph, include_tests)
    regions = layout.regions()
    entries: dict[str, dict[str, Any]] = {
        path: {"path": path, "lines": layout.lines[path], "region": n, "symbols": [], "smells": []}
        for n, region in enumerate(regions)
        for path in region.paths
    }
    for symbol in rank(graph, top=_RANKED_SYMBOLS, include_tests=layout.has_tests)["results"]:
        if len(listed := entries[symbol["path"]]["symbols"]) < _SYMBOLS_PER_FILE:
            listed.append([symbol["qualifiedName"], symbol["line"], symbol["score"]])
    for smell in find_smells(graph):
        entries[smell["file"]]["smells"].append(smell["smell"].removeprefix("has_smell."))
    number = {path: position for position, path in enumerate(entries)}
    return {
        "project": find_project(graph.root).name,
        "regions": [{"label": region.label, "kind": region.kind} for region in regions],
        "files": list(entries.values()),
        "links": [[number[source], number[target]] for source, target in layout.links],
    }


def _asset(name: str) -> str:
    return files(__package__).joinpath("map", name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
