"""The regions of a project, and how they hang together."""

from __future__ import annotations

from .graph import Listing, first
from .links import neighbours
from .regions import MODULE, SUBSYSTEM, SYSTEM, Layout, Region
from .targets import TargetError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .graph import Data, Graph
    from .links import Links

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
    between: Links = {}
    for source, target in layout.links:
        pair = labels[source], labels[target]
        between[pair] = between.get(pair, 0) + 1
    return between


def _strongest(counts: dict[str, int], shown: int) -> Listing:
    return first(sorted(counts, key=lambda label: (-counts[label], label)), shown)


def _scores(graph: Graph, regions: list[Region], level: int) -> list[Data]:
    """Health is the share of a region's files that have no smell. The least healthy come first."""
    from .smells import definitions_per_file, find_smells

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
