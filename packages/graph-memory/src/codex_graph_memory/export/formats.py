"""The graph as call edges in JSON, and as diagrams in Mermaid and Graphviz.

A diagram's nodes have made-up ids, and names stand only in labels.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ..queries.architecture import region_links
from ..queries.graph import Graph
from ..queries.regions import Layout
from ..queries.targets import path_matches

_KEYS = ("file", "line", "caller", "callee_file", "callee_line", "callee", "resolution")
_CALL_SITES = """
    SELECT source_file.path, edges.line, source.qualified_name,
           target_file.path, target.line, target.qualified_name, resolution
    FROM edges
    JOIN symbols source ON source.id = source_id
    JOIN symbols target ON target.id = target_id
    JOIN files source_file ON source_file.id = source.file_id
    JOIN files target_file ON target_file.id = target.file_id
    WHERE edges.kind = 'calls' AND known ORDER BY 1, 2, 4, 5, 3, 6"""


def call_edges(graph: Graph, path: str | None = None) -> Iterator[str]:
    for row in graph.db.execute(_CALL_SITES):
        if path_matches(row[0], path):
            yield json.dumps(dict(zip(_KEYS, row, strict=True)))


SUBJECTS = ("subsystems", "files", "calls")

_CALLS = """
    SELECT source_id, target_id, count(*) FROM edges JOIN files ON files.id = source_id >> 32
    WHERE kind = 'calls' AND known AND is_test <= ? GROUP BY 1, 2"""


@dataclass
class Diagram:
    """`arrows` hold two positions in `labels` and a weight. They are the heaviest of `total`."""

    labels: list[str]
    arrows: list[tuple[int, int, int]]
    total: int

    @property
    def note(self) -> str:
        return f"the {len(self.arrows):,} heaviest of {self.total:,} edges"


def diagram(graph: Graph, subject: str, path: str | None, tests: bool, limit: int) -> Diagram:
    """With `path`, only the edges that start and end where the path contains it."""
    layout = Layout(graph, tests)
    loose = []
    if subject == "subsystems":
        regions = layout.regions()
        loose = [region.label for region in regions if path_matches(region.label, path)]
        links = {pair: n for pair, n in region_links(layout, regions).items() if pair[0] != pair[1]}
    else:
        links = layout.links if subject == "files" else _calls(graph, layout.has_tests)
    inside = [pair for pair in links if all(path_matches(end, path) for end in pair)]
    heaviest = sorted(inside, key=lambda pair: (-links[pair], pair))[:limit]
    labels = sorted({*loose, *(end for pair in heaviest for end in pair)})
    number = {label: position for position, label in enumerate(labels)}
    arrows = sorted((number[a], number[b], links[a, b]) for a, b in heaviest)
    return Diagram(labels, arrows, len(inside))


def mermaid(drawn: Diagram) -> Iterator[str]:
    yield "flowchart LR"
    if drawn.total > len(drawn.arrows):
        yield f"  %% {drawn.note}"
    for number, label in enumerate(drawn.labels):
        text = "".join(c if c.isalnum() or c in " ./-" else f"#{ord(c)};" for c in label)
        yield f'  n{number}["{text}"]'
    for source, target, weight in drawn.arrows:
        yield f"  n{source} -->|{weight}| n{target}"


def dot(drawn: Diagram) -> Iterator[str]:
    yield "digraph code {"
    if drawn.total > len(drawn.arrows):
        yield f"  // {drawn.note}"
    yield '  rankdir=LR; node [shape=box, style=rounded, fontname="sans-serif"];'
    for number, label in enumerate(drawn.labels):
        text = "".join(c if c.isprintable() else "\ufffd" for c in label)
        text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        yield f'  n{number} [label="{text}"];'
    for source, target, weight in drawn.arrows:
        yield f'  n{source} -> n{target} [label="{weight}"];'
    yield "}"


def _calls(graph: Graph, tests: bool) -> dict[tuple[str, str], int]:
    rows = graph.rows(_CALLS, tests)
    symbols = graph.by_id({end for row in rows for end in row[:2]})
    names = {number: symbol.record()["id"] for number, symbol in symbols.items()}
    links: dict[tuple[str, str], int] = {}
    for source, target, count in rows:
        pair = names[source], names[target]
        links[pair] = links.get(pair, 0) + count
    return links
