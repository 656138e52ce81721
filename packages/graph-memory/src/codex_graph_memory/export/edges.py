"""The known call edges, one JSON object a line."""

import json
from collections.abc import Iterator

from ..queries.graph import Graph
from ..queries.targets import path_matches

_KEYS = ("file", "line", "caller", "callee_file", "callee_line", "callee", "resolution")
_CALLS = """
    SELECT source_file.path, edges.line, source.qualified_name,
           target_file.path, target.line, target.qualified_name, resolution
    FROM edges
    JOIN symbols source ON source.id = source_id
    JOIN symbols target ON target.id = target_id
    JOIN files source_file ON source_file.id = source.file_id
    JOIN files target_file ON target_file.id = target.file_id
    WHERE edges.kind = 'calls' AND known ORDER BY 1, 2, 4, 5, 3, 6"""


def call_edges(graph: Graph, path: str | None = None) -> Iterator[str]:
    for row in graph.db.execute(_CALLS):
        if path_matches(row[0], path):
            yield json.dumps(dict(zip(_KEYS, row, strict=True)))
