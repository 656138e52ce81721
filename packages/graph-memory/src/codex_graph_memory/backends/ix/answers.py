"""Ix's JSON as the lines of a note."""

from __future__ import annotations

import os

from .. import listed
from .client import Json, items, number, part, slug, text

TEXT_HITS = 15
_SHOWN = 5
_LEVELS = ("medium", "high", "critical")
_FEW_DEPENDENTS = 3
_COUNTS = {
    "callers": "callers",
    "directImporters": "importers",
    "directDependents": "direct dependents",
    "memberLevelCallers": "callers of its members",
}


def search(name: str, located: object, callers: object, hits: object) -> list[str]:
    if target := part(located, "resolvedTarget"):
        start = text(part(located, "lineRange"), "start")
        users = items(callers, "results") if text(callers, "resultSource") != "text" else []
        lines = [f"`{name}` is {_named({**target, 'line': start})}.", _names("Called by", users)]
    else:
        lines = [choices(name, located)]
    return [*lines, _text_hits(hits)] if lines[0] else []


def read(path: str, overview: object, impact: object) -> list[str]:
    if not part(overview, "resolvedTarget") and not text(impact, "riskLevel"):
        return [choices(path, overview)]
    kinds = part(overview, "childrenByKind")
    counts = ", ".join(f"{number(kinds, kind)} {kind}" for kind in kinds)
    level = text(impact, "riskLevel")
    return [
        f"{path}: {', '.join(filter(None, [counts, level and f'{level} risk to change']))}.",
        listed("Outline", [text(item, "name") for item in items(overview, "keyItems")[:10]]),
        listed("Dependents", _dependents(impact)),
    ]


def edit(target: str, impact: object) -> list[str]:
    """Nothing below medium risk. Ix rates by names too, so a few dependents are also asked for."""
    level, summary = text(impact, "riskLevel"), part(impact, "summary")
    most = max((number(summary, key) for key in summary if key in _COUNTS), default=0)
    if level not in _LEVELS or most < _FEW_DEPENDENTS:
        return [choices(target, impact)] if slug(impact) == "ambiguous_target" else []
    return [
        f"This edit affects {target}, {level} risk: {', '.join(_dependents(impact))}.",
        _names("Called by", items(impact, "callerList")),
        _names("Most used members", items(impact, "topImpactedMembers")),
    ]


def subsystems(body: object) -> str:
    regions = items(body, "regions")
    regions = [region for region in regions if number(region, "level") == 2] or regions
    labels = [f"{text(region, 'label')} ({number(region, 'files')})" for region in regions[:8]]
    return listed("Subsystems (files)", labels, len(regions))


def choices(target: str, body: object) -> str:
    if candidates := items(body, "candidates"):
        return _names(f"`{target}` may be", candidates, number(body, "total"))
    return _names(f"Ix knows no `{target}`. Near it", items(body, "suggestions"))


def _dependents(impact: object) -> list[str]:
    summary = part(impact, "summary")
    return [f"{count} {noun}" for key, noun in _COUNTS.items() if (count := number(summary, key))]


def _names(label: str, records: list[Json], total: int = 0) -> str:
    return listed(label, [_named(record) for record in records[:_SHOWN]], total or len(records))


def _named(record: Json) -> str:
    name = " ".join(filter(None, [text(record, "kind"), text(record, "name")]))
    place = ":".join(filter(None, [text(record, "path"), text(record, "line")]))
    return f"{name} ({place})" if text(record, "path") else name


def _text_hits(hits: object) -> str:
    if not isinstance(hits, list) or not hits:
        return ""
    files = list(dict.fromkeys(os.path.basename(text(hit, "path")) for hit in hits))
    count = f"At least {len(hits)}" if len(hits) >= TEXT_HITS else str(len(hits))
    return listed(f"{count} text hits", files[:4], len(files))
