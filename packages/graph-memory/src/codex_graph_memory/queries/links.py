"""The graph between files."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .graph import Graph

    # How often the first file imports or uses something of the second.
    Links = dict[tuple[str, str], int]

_USES = """
    SELECT f.id, target_id >> 32, count(*) FROM files f
    CROSS JOIN edges ON source_id BETWEEN f.id << 32 AND (f.id << 32) + 0xFFFFFFFF
    WHERE f.is_test <= ? AND known AND kind != 'imports' GROUP BY 1, 2"""
_IMPORTS = """
    SELECT file_id, target_file_id, 1 FROM files JOIN imports ON file_id = id
    WHERE is_test <= ? AND target_file_id NOT NULL GROUP BY 1, 2"""


def file_links(graph: Graph, include_tests: bool = False) -> Links:
    paths = dict(graph.rows("SELECT id, path FROM files WHERE is_test <= ?", include_tests))
    links: Links = {}
    for sql in (_USES, _IMPORTS):
        for source, target, count in graph.rows(sql, include_tests):
            if source != target and target in paths:
                pair = paths[source], paths[target]
                links[pair] = links.get(pair, 0) + count
    return dict(sorted(links.items()))


def neighbours(links: Links) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """For each file, the files that it uses, and those that use it."""
    used: dict[str, set[str]] = {}
    using: dict[str, set[str]] = {}
    for source, target in links:
        used.setdefault(source, set()).add(target)
        using.setdefault(target, set()).add(source)
    return used, using
