"""One HTML file with a map of the project. It loads nothing, and its policy forbids it to."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

from .._hookline.core.project import find_project
from ..queries.architecture import find_smells
from ..queries.graph import CALLABLE_KINDS, Graph
from ..queries.regions import Layout

# Every definition that other code can name, with how many others use it.
_SYMBOLS = f"""
    SELECT f.path, s.qualified_name, s.line, (
        SELECT count(DISTINCT source_id) FROM edges JOIN files ON files.id = source_id >> 32
        WHERE target_id = s.id AND known AND kind != 'imports' AND is_test <= ?1)
    FROM symbols s JOIN files f ON f.id = s.file_id JOIN symbols p ON p.id = s.parent_id
    WHERE f.is_test <= ?1 AND p.kind NOT IN {CALLABLE_KINDS} ORDER BY f.path, s.line"""


def page(graph: Graph, include_tests: bool = False, include_vendored: bool = False) -> str:
    layout = Layout(graph, include_tests, include_vendored)
    style = _asset("map.css")
    script = "\n".join(map(_asset, ("model.js", "treemap.js", "matrix.js", "panel.js", "map.js")))
    # Nothing in the data can end its script element once it has no "<".
    data = json.dumps(_data(graph, layout), separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    template = Template(_asset("map.html"))
    return template.substitute(policy=policy, style=style, script=script, data=data)


def _data(graph: Graph, layout: Layout) -> dict[str, Any]:
    regions = layout.regions()
    entries: dict[str, dict[str, Any]] = {
        path: {"path": path, "lines": layout.lines[path], "region": n, "symbols": [], "smells": []}
        for n, region in enumerate(regions)
        for path in region.paths
    }
    for path, *symbol in graph.rows(_SYMBOLS, layout.has_tests):
        if path in entries:
            entries[path]["symbols"].append(symbol)
    for smell in find_smells(graph):
        entries[smell["file"]]["smells"].append(smell["smell"].removeprefix("has_smell."))
    number = {path: position for position, path in enumerate(entries)}
    return {
        "project": find_project(graph.root).name,
        "vendored": layout.vendored_files,
        "regions": [{"label": region.label, "kind": region.kind} for region in regions],
        "files": list(entries.values()),
        "links": [[number[a], number[b], uses] for (a, b), uses in layout.links.items()],
    }


def _asset(name: str) -> str:
    return files(__package__).joinpath("map", name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
