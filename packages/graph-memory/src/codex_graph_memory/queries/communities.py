"""Louvain's method for finding groups in a weighted graph.

networkx has it too, but importing networkx would double the size of the MCP server.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .links import Links

    Weights = dict[str, dict[str, int]]


def communities(nodes: list[str], links: Links) -> list[list[str]]:
    """Groups with many links inside and few between. The same input gives the same groups."""
    groups = {node: [node] for node in sorted(nodes)}
    while True:
        leaders = _move_nodes(_between(groups, links))
        merged: dict[str, list[str]] = {}
        for name, members in groups.items():
            merged.setdefault(leaders[name], []).extend(members)
        if len(merged) == len(groups):
            return sorted(map(sorted, merged.values()))
        groups = merged


def _between(groups: dict[str, list[str]], links: Links) -> Weights:
    group_of = {node: name for name, members in groups.items() for node in members}
    weights: Weights = {name: {} for name in groups}
    for (source, target), count in links.items():
        if source in group_of and target in group_of:
            for one, other in ((source, target), (target, source)):
                row = weights[group_of[one]]
                row[group_of[other]] = row.get(group_of[other], 0) + count
    return weights


def _move_nodes(weights: Weights) -> dict[str, str]:
    """Move each node to the neighbouring group that gains most modularity, until none gains."""
    degrees = {node: sum(row.values()) for node, row in weights.items()}
    total = sum(degrees.values())
    leaders = {node: node for node in weights}
    sizes = dict(degrees)
    moved = True
    while moved:
        moved = False
        for node, row in weights.items():
            home = leaders[node]
            sizes[home] -= degrees[node]
            ties = {home: 0}
            for other, weight in row.items():
                if other != node:
                    ties[leaders[other]] = ties.get(leaders[other], 0) + weight
            gains = {
                group: tie * total - sizes[group] * degrees[node] for group, tie in ties.items()
            }
            leaders[node] = max(gains, key=gains.__getitem__)  # a tie keeps it at home
            sizes[leaders[node]] += degrees[node]
            moved = moved or leaders[node] != home
    return leaders
