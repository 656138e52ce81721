"""The project as a whole: its subsystems, its most used symbols, and files that deserve a look."""

from __future__ import annotations

from collections import Counter

from .blind_spots import blind_spots
from .graph import CALLABLE_KINDS, Listing, first, is_vendored
from .regions import MODULE, SUBSYSTEM, SYSTEM, Layout, Region, file_links, neighbours
from .targets import TargetError, path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .graph import Data, Graph
    from .regions import Links


_SHOWN = 3
_SHOWN_IN_DETAIL = 8


def subsystems(
    graph: Graph,
    region: str | None = None,
    level: int | None = None,
    explain: bool = False,
    scores: bool = False,
    pick: int | None = None,
    include_tests: bool = False,
    limit: int = 50,
) -> Data:
    """All regions of a level, or the one named in detail with the regions inside it."""
    layout = Layout(graph, include_tests)
    answer: Data = {"file_count": len(layout.lines)}
    if region:
        chosen, chosen_level = _find(layout, region, pick)
        answer["region"] = describe(layout, [chosen], chosen_level, _SHOWN_IN_DETAIL)[0]
        level = level or max(chosen_level - 1, MODULE)
        inside = set(chosen.paths)
        regions = [part for part in layout.regions(level) if inside > set(part.paths)]
    else:
        level = level or SUBSYSTEM
        regions = layout.regions(level)
    answer |= {"region_count": len(regions), "level": level}
    if scores:
        return {**answer, "scores": first(_scores(graph, regions, level), limit)}
    shown = _SHOWN_IN_DETAIL if explain else _SHOWN
    found = describe(layout, regions, level, shown)
    return {**answer, "explain": explain or None, "regions": first(found, limit)}


def describe(layout: Layout, regions: list[Region], level: int, shown: int) -> list[Data]:
    """Cohesion is the share of a region's links that stay inside it; coupling counts the rest."""
    between = region_links(layout, regions)
    uses_of: dict[str, dict[str, int]] = {}
    users_of: dict[str, dict[str, int]] = {}
    for (source, target), count in between.items():
        if source != target:
            uses_of.setdefault(source, {})[target] = count
            users_of.setdefault(target, {})[source] = count
    using = neighbours(layout.links)[1]
    found = []
    for region in regions:
        label = region.label
        within = between.get((label, label), 0)
        uses, used_by = uses_of.get(label, {}), users_of.get(label, {})
        crossing = sum(uses.values()) + sum(used_by.values())
        key_files = sorted(region.paths, key=lambda p: (-len(using.get(p, ())), -layout.lines[p]))
        found.append(
            {
                "label": label,
                "label_kind": region.kind,
                "level": level,
                "files": len(region.paths),
                "lines": layout.size(region.paths),
                "cohesion": round(within / (within + crossing), 2) if within else 0.0,
                "coupling": crossing,
                "dependsOn": _strongest(uses, shown),
                "usedBy": _strongest(used_by, shown),
                "keyFiles": first(key_files, shown),
            }
        )
    return found


def region_links(layout: Layout, regions: list[Region]) -> Links:
    """How many pairs of files link each region to each other one, and to itself.

    A file in none of these regions counts for its subsystem.
    """
    labels = {path: layout.label_of(path) for path in layout.lines}
    labels |= {path: region.label for region in regions for path in region.paths}
    return Counter((labels[source], labels[target]) for source, target in layout.links)


def _strongest(counts: dict[str, int], shown: int) -> Listing:
    return first(sorted(counts, key=lambda label: (-counts[label], label)), shown)


def _scores(graph: Graph, regions: list[Region], level: int) -> list[Data]:
    """Health is the share of a region's files that have no smell. The least healthy come first."""
    smelly = {smell["file"] for smell in find_smells(graph)}
    definitions = definitions_per_file(graph)
    scores = []
    for region in regions:
        files = len(region.paths)
        with_smells = len(smelly.intersection(region.paths))
        chunks = sum(definitions.get(path, 0) for path in region.paths)
        scores.append(
            {
                "name": region.label,
                "level": level,
                "health": round(1 - with_smells / files, 2),
                "files": files,
                "chunks_per_file": round(chunks / files, 1),
                "smell_files": with_smells,
            }
        )
    return sorted(scores, key=lambda score: score["health"])


def _find(layout: Layout, name: str, pick: int | None) -> tuple[Region, int]:
    """The region with this label, else with this last part, else with this text in its label."""
    name = name.replace("\\", "/").removeprefix("./").rstrip("/") or "."
    by_label: dict[str, tuple[Region, int]] = {}
    for level in (SUBSYSTEM, SYSTEM, MODULE):
        for region in layout.regions(level):
            by_label.setdefault(region.label, (region, level))
    # A folder that was divided is a region too, when it is asked for.
    for label in {name, *(label for label, found in by_label.items() if found[0].kind == "rest")}:
        paths = [path for path in layout.lines if path.startswith(f"{label}/")]
        if len(paths) > (len(by_label[label][0].paths) if label in by_label else 0):
            is_divided = len({layout.label_of(path) for path in paths}) > 1
            by_label[label] = Region(label, "folder", paths), SYSTEM if is_divided else SUBSYSTEM
    ending = [label for label in by_label if label.lower().endswith(f"/{name.lower()}")]
    labels = (
        [label for label in by_label if label == name]
        or [label for label in ending if by_label[label][1] != MODULE]
        or ending
        or [label for label in by_label if name.lower() in label.lower()]
    )
    if len(labels) == 1 or 0 < (pick or 0) <= len(labels):
        return by_label[labels[min(pick or 1, len(labels)) - 1]]
    if not labels:
        largest = [{"name": region.label, "kind": "region"} for region in layout.regions()]
        message = f"No region has {name!r} in its name."
        raise TargetError("unresolved_target", message, suggestions=first(largest, 10))
    choices = [{"name": label, "kind": "region", "pick": n} for n, label in enumerate(labels, 1)]
    message = f"{name!r} matches {len(labels)} regions: pick one, or give more of its path."
    raise TargetError("ambiguous_target", message, candidates=first(choices, 20))


_EDGE_KINDS = {
    "dependents": "kind != 'imports'",
    "callers": "kind = 'calls'",
    "importers": "kind = 'imports'",
}
_IN_FILE = "BETWEEN f.id << 32 AND (f.id << 32) + 0xFFFFFFFF"


def rank(
    graph: Graph,
    by: str = "dependents",
    kind: str | None = None,
    top: int = 10,
    path: str | None = None,
    exclude_path: Sequence[str] = (),
    exclude_kind: Sequence[str] = (),
    include_tests: bool = False,
) -> Data:
    """Files, namespaces and constructors compete only when asked for, and locals never."""
    sql = f"""SELECT s.id, s.parent_id, s.kind, f.path, s.line FROM files f
              CROSS JOIN symbols s ON s.id {_IN_FILE} WHERE f.is_test <= ?"""
    rows = graph.rows(sql, include_tests)
    scores = _rank_scores(graph, by, {row[0]: row[1] for row in rows}, include_tests)
    left_out = {*exclude_kind, *(() if kind else ("file", "namespace", "constructor"))}
    functions = {row[0] for row in rows if row[2] in CALLABLE_KINDS}
    wants_vendored = is_vendored(f"{path}/")
    candidates = [
        (-scores.get(symbol, 0), place, line, symbol)
        for symbol, parent, its_kind, place, line in rows
        if kind in (None, its_kind) and its_kind not in left_out and parent not in functions
        if path_matches(place, path) and (wants_vendored or not is_vendored(place))
        if not any(part and path_matches(place, part) for part in exclude_path)
    ]
    best = [symbol for score, *_, symbol in sorted(candidates)[:top] if score]
    symbols = graph.by_id(best)
    return {
        "metric": by,
        "kind": kind,
        "scope": path,
        "results": Listing(symbols[symbol].record(score=scores[symbol]) for symbol in best),
        "summary": {"evaluated": len(candidates), "returned": len(best)},
    }


def _rank_scores(
    graph: Graph, by: str, parents: dict[int, int | None], tests: bool
) -> dict[int, int]:
    found: dict[int, set[int]] = {}
    if by == "members":
        for child, parent in parents.items():
            found.setdefault(parent or 0, set()).add(child)
        return {symbol: len(members) for symbol, members in found.items()}
    sql = f"""SELECT DISTINCT source_id, target_id FROM files f CROSS JOIN edges
              ON source_id {_IN_FILE} WHERE f.is_test <= ? AND known AND {_EDGE_KINDS[by]}"""
    for source, target in graph.rows(sql, tests):
        for symbol in _credited(by, source, target, parents):
            found.setdefault(symbol, set()).add(source)
    if by == "importers":
        sql = """SELECT file_id << 32, target_file_id << 32 FROM imports JOIN files ON id = file_id
                 WHERE is_test <= ? AND target_file_id NOT NULL"""
        for source, target in graph.rows(sql, tests):
            found.setdefault(target, set()).add(source)
    return {symbol: len(users) for symbol, users in found.items()}


def _credited(by: str, source: int, target: int, parents: dict[int, int | None]) -> set[int]:
    """A use from outside also counts for what holds its target, as it does in `impact`."""
    if by == "importers":
        return {target}
    if by == "callers":
        return {target} if source >> 32 == target >> 32 else {target, target >> 32 << 32}
    return _holders(target, parents) - _holders(source, parents)


def _holders(symbol: int | None, parents: dict[int, int | None]) -> set[int]:
    found = set()
    while symbol is not None:
        found.add(symbol)
        symbol = parents.get(symbol)
    return found


_SMELLS = ("god_module", "mutual_dependency", "orphan_file", "weak_component_member")
# An import that serves only annotations ties nothing together at run time.
_RUNTIME_IMPORTS = """
    SELECT DISTINCT a.path, b.path FROM imports
    JOIN files a ON a.id = file_id JOIN files b ON b.id = target_file_id
    WHERE NOT a.is_test AND EXISTS (
        SELECT 1 FROM edges WHERE source_id BETWEEN a.id << 32 AND (a.id << 32) + 0xFFFFFFFF
        AND target_id >> 32 = b.id AND kind IN ('calls', 'inherits') AND known)"""


def smells(
    graph: Graph, path: str | None = None, stored: bool = False, limit: int = 50, **thresholds: int
) -> Data:
    found = [s for s in find_smells(graph, **thresholds) if path_matches(s["file"], path)]
    counts = {name: sum(s["smell"] == f"has_smell.{name}" for s in found) for name in _SMELLS}
    key = "smells" if stored else "candidates"
    return {"count": len(found), "bySmell": counts, key: first(found, limit)}


def find_smells(
    graph: Graph,
    god_module_chunks: int = 20,
    god_module_fan: int = 15,
    orphan_max_connections: int = 0,
    weak_max_neighbors: int = 1,
) -> list[Data]:
    """The worst first. Tests are not judged, and count only as a link for a loose file."""
    definitions = definitions_per_file(graph)
    used, using = neighbours(file_links(graph, include_tests=True))
    tests = set(graph.column("SELECT path FROM files WHERE is_test"))
    imports = set(graph.rows(_RUNTIME_IMPORTS))
    # What a framework loads needs no link to belong.
    loaded = set(graph.column("SELECT path FROM entry_points JOIN files ON id = symbol_id >> 32"))
    found: list[tuple[str, int, str, Data]] = []
    for path, chunks in definitions.items():
        uses, users = used.get(path, set()), using.get(path, set())
        degree, fan = len(uses | users), len((uses | users) - tests)
        if path in tests or is_vendored(path):
            continue
        if chunks >= god_module_chunks and fan >= god_module_fan:
            signals = {"chunks": chunks, "fan_in": len(users - tests), "fan_out": len(uses - tests)}
            found.append(("god_module", chunks * fan, path, signals))
        if mutual := sorted(p for p in uses if (path, p) in imports and (p, path) in imports):
            found.append(("mutual_dependency", len(mutual), path, {"with": first(mutual, 5)}))
        if path in loaded:
            continue
        if degree <= orphan_max_connections:
            found.append(("orphan_file", chunks, path, {"connections": degree, "chunks": chunks}))
        elif degree <= weak_max_neighbors:
            found.append(("weak_component_member", chunks, path, {"neighbors": degree}))
    # Nor is it an orphan if a page, a setting or a file that is not read names it.
    orphans = [
        file for name, _, path, _ in found if name == "orphan_file" and (file := graph.file(path))
    ]
    reasons = blind_spots(graph, orphans)
    named = {file.path for file in orphans if reasons[file.id]}
    found = [smell for smell in found if smell[0] != "orphan_file" or smell[2] not in named]
    found.sort(key=lambda smell: (_SMELLS.index(smell[0]), -smell[1], smell[2]))
    return [
        {"file": path, "smell": f"has_smell.{name}", "signals": signals}
        for name, _, path, signals in found
    ]


def definitions_per_file(graph: Graph) -> dict[str, int]:
    """Functions, methods and types. A file with none, such as a list of settings, is left out."""
    sql = """SELECT path, count(*) FROM files JOIN symbols ON file_id = files.id
             WHERE kind NOT IN ('file', 'namespace', 'variable', 'field') GROUP BY path"""
    return dict(graph.rows(sql))
