"""Dividing a project into systems, subsystems and modules.

Folders are the authors' own statement of the structure, and give names that people know, so
regions follow them. Where one folder holds too many files to say anything, Louvain's method divides
it. networkx has that too, but importing it would double the size of the MCP server.
"""

from __future__ import annotations

import posixpath

from .graph import is_vendored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .graph import Graph

    # How often the first file imports or uses something of the second.
    Links = dict[tuple[str, str], int]
    Weights = dict[str, dict[str, int]]

MODULE, SUBSYSTEM, SYSTEM = 1, 2, 3

# A folder with more than this share of the lines is divided into its subfolders.
_LARGEST_SHARE = 0.2
# A subfolder stays with its parent's own files if it is under both of these.
_SMALLEST_SHARE, _SMALLEST_LINES = 0.005, 500
# From how many files the graph divides a folder: any module, or a subsystem that is most of all.
_FLAT_FILES = {MODULE: 12, SUBSYSTEM: 30}
_FLAT_SHARE = 0.6


class Region:
    """`kind` is "folder", "rest" for what is left of a divided folder, or "cluster"."""

    def __init__(self, label: str, kind: str, paths: list[str]) -> None:
        self.label = label
        self.kind = kind
        self.paths = paths


class Layout:
    def __init__(
        self, graph: Graph, include_tests: bool = False, include_vendored: bool = False
    ) -> None:
        self._graph = graph
        self.has_tests = include_tests or not graph.rows(
            "SELECT 1 FROM files WHERE NOT is_test LIMIT 1"
        )
        sql = "SELECT path, lines FROM files WHERE is_test <= ? ORDER BY path"
        every: dict[str, int] = dict(graph.rows(sql, self.has_tests))
        own = {path: n for path, n in every.items() if include_vendored or not is_vendored(path)}
        self.lines = own or every
        self.vendored_files = len(every) - len(self.lines)
        self._total = sum(self.lines.values())
        self._links: Links | None = None
        self._labels: dict[str, str] = {}

    @property
    def links(self) -> Links:
        if self._links is None:
            links = file_links(self._graph, self.has_tests)
            self._links = {p: n for p, n in links.items() if all(end in self.lines for end in p)}
        return self._links

    def size(self, paths: list[str]) -> int:
        return sum(self.lines[path] for path in paths)

    def regions(self, level: int = SUBSYSTEM) -> list[Region]:
        """The largest first. Each lies within one region of the level above."""
        paths = list(self.lines)
        if not paths:
            return []
        if level == SYSTEM:
            found = self._systems(paths)
        else:
            found = [part for top in self._systems(paths) for part in self._subsystems(top)]
        if level == MODULE:
            found = [part for region in found for part in self._modules(region)]
        return sorted(found, key=lambda region: (-self.size(region.paths), region.label))

    def label_of(self, path: str) -> str:
        """The subsystem of a file."""
        if not self._labels:
            self._labels = {path: part.label for part in self.regions() for path in part.paths}
        return self._labels.get(path, "vendored" if is_vendored(path) else "tests")

    def _systems(self, paths: list[str]) -> list[Region]:
        own, subfolders = _divide(paths)
        regions = [Region(_folder_of(inside), "folder", inside) for inside in subfolders]
        if own:
            regions.append(Region(_folder_of(paths), "rest" if subfolders else "folder", own))
        return regions

    def _subsystems(self, region: Region) -> list[Region]:
        if self.size(region.paths) <= _LARGEST_SHARE * self._total:
            return [region]
        own, subfolders = _divide(region.paths)
        found = []
        for inside in subfolders:
            if self.size(inside) < min(_SMALLEST_SHARE * self._total, _SMALLEST_LINES):
                own += inside
            else:
                found += self._subsystems(Region(_folder_of(inside), "folder", inside))
        if not own:
            return found
        rest = Region(region.label, "rest" if found else region.kind, sorted(own))
        is_flat = len(own) > _FLAT_FILES[SUBSYSTEM] and self.size(own) > _FLAT_SHARE * self._total
        return found + (self._clusters(rest) if is_flat else [rest])

    def _modules(self, region: Region) -> list[Region]:
        if region.kind == "cluster":
            return [region]
        folders: dict[str, list[str]] = {}
        for path in region.paths:
            folders.setdefault(_folder_of([path]), []).append(path)
        found = []
        for label, paths in folders.items():
            module = Region(label, "folder", paths)
            found += self._clusters(module) if len(paths) > _FLAT_FILES[MODULE] else [module]
        return found

    def _clusters(self, region: Region) -> list[Region]:
        """Each cluster is named after its largest file. Files with no links stay together."""
        inside = set(region.paths)
        # Damped, so that one pair of files with hundreds of calls does not decide alone.
        links = {
            (source, target): count.bit_length()
            for (source, target), count in self.links.items()
            if source in inside and target in inside
        }
        groups = [group for group in communities(region.paths, links) if len(group) > 1]
        if len(groups) < 2:
            return [region]
        found = [Region(f"{max(g, key=self.lines.__getitem__)}+", "cluster", g) for g in groups]
        if loose := inside.difference(*groups):
            found.append(Region(region.label, "rest", sorted(loose)))
        return found


def _folder_of(paths: list[str]) -> str:
    """The deepest folder that holds all the paths."""
    extremes = [posixpath.dirname(min(paths)), posixpath.dirname(max(paths))]
    return posixpath.commonpath(extremes) or "."


def _divide(paths: list[str]) -> tuple[list[str], list[list[str]]]:
    """The files that lie directly in their common folder, and those of each subfolder."""
    common = _folder_of(paths)
    start = 0 if common == "." else len(common) + 1
    groups: dict[str, list[str]] = {}
    for path in paths:
        folder, slash, _ = path[start:].partition("/")
        groups.setdefault(folder if slash else "", []).append(path)
    return groups.pop("", []), list(groups.values())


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
            weight_to = {home: 0}
            for other, weight in row.items():
                if other != node:
                    weight_to[leaders[other]] = weight_to.get(leaders[other], 0) + weight
            gains = {
                group: shared * total - sizes[group] * degrees[node]
                for group, shared in weight_to.items()
            }
            leaders[node] = max(gains, key=gains.__getitem__)  # a tie keeps it at home
            sizes[leaders[node]] += degrees[node]
            moved = moved or leaders[node] != home
    return leaders
