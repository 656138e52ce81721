"""Ix's JSON as the lines of a note.

Ix settles for a similar name, and cuts lists without saying so. So what it found is compared with
what was asked for, and a list as long as its limit is taken to be longer.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from .. import listed
from .client import AMBIGUOUS, Json, error_code, items, number, part, text

MOST_TEXT_HITS = 15
MOST_CALLERS = 1000
# Ix adds up the callers of only so many of a file's members.
_COUNTED_MEMBERS = 20
_SHOWN = 5
_LEVELS = ("medium", "high", "critical")
_FEW_DEPENDENTS = 3
_COUNTS = {
    "callers": "callers",
    "directImporters": "importers",
    "directDependents": "direct dependents",
    "memberLevelCallers": "callers of its members",
}


def is_about(body: object, root: str, path: str, name: str = "") -> bool:
    """Whether `locate` or `overview` found this file, or the symbol of this name in it."""
    target = part(body, "resolvedTarget")
    if text(target, "name") != (name or os.path.basename(path)):
        return False
    found = (text(target, "path") or text(body, "path") or path).replace("\\", "/")
    if os.path.exists(place := os.path.join(root, found)):
        return os.path.samefile(place, os.path.join(root, path))
    # A workspace of several repositories puts the repository's folder in front.
    return f"/{found}".endswith(f"/{path}")


def search(name: str, located: object, callers: object, hits: object) -> list[str]:
    target = part(located, "resolvedTarget")
    if text(target, "name") != name:
        choices = _choices(name, located)
        return [choices, _text_hits(hits)] if choices else []
    place = _named({**target, "line": text(part(located, "lineRange"), "start")})
    is_sure = text(located, "resolutionMode") in ("", "exact")
    is_guess = not is_sure or items(located, "resolutionNotices")
    subject = f"Ix's best guess at `{name}`" if is_guess else f"`{name}`"
    return [f"{subject} is {place}.", _callers(callers), _text_hits(hits)]


def read(path: str, overview: object, impact: object) -> list[str]:
    kinds = part(overview, "childrenByKind")
    counts = ", ".join(f"{number(kinds, kind)} {kind}" for kind in kinds)
    level = text(impact, "riskLevel")
    summary = ", ".join(filter(None, [counts, level and f"{level} risk to change"]))
    outline = [text(item, "name") for item in items(overview, "keyItems")[:10]]
    return [
        summary and f"{path}: {summary}.",
        listed("Outline", outline, sum(number(kinds, kind) for kind in kinds)),
        listed("Dependents", _dependents(impact)),
    ]


def edit(target: str, impact: object) -> list[str]:
    """Nothing below medium risk. Ix rates by names too, so a few dependents are also asked for."""
    level, summary = text(impact, "riskLevel"), part(impact, "summary")
    most = max(number(summary, key) for key in _COUNTS)
    if level not in _LEVELS or most < _FEW_DEPENDENTS:
        return [_choices(target, impact)] if error_code(impact) == AMBIGUOUS else []
    return [
        f"This edit affects {target}, {level} risk: {', '.join(_dependents(impact))}.",
        listed("Called by", _first(items(impact, "callerList")), number(summary, "callers")),
        listed("Used members include", _first(items(impact, "topImpactedMembers"))),
    ]


def subsystems(body: object) -> str:
    regions = items(body, "regions")
    regions = [region for region in regions if number(region, "level") == 2] or regions
    labels = [f"{text(region, 'label')} ({number(region, 'files')})" for region in regions[:8]]
    return listed("Subsystems (files)", labels, len(regions))


def _choices(target: str, body: object) -> str:
    """What Ix offers in place of a single exact match."""
    candidates = items(body, "candidates")
    if exact := [each for each in candidates if text(each, "name") == os.path.basename(target)]:
        # Ix lists a few, and its own count takes in similar names.
        return _at_least(f"`{target}` may be", _first(exact), len(exact))
    near = candidates or items(body, "suggestions") or [part(body, "resolvedTarget")]
    return listed(f"Ix has no exact match for `{target}`. Near it", _first(near))


def _callers(body: object) -> str:
    """Where it has no edges, Ix sends text matches, which are no callers."""
    callers = items(body, "results") if text(body, "resultSource") != "text" else []
    line = _at_least if len(callers) >= MOST_CALLERS else listed
    return line("Called by", _first(callers), len(callers))


def _dependents(impact: object) -> list[str]:
    summary = part(impact, "summary")
    is_partial = {"memberLevelCallers": number(summary, "members") > _COUNTED_MEMBERS}
    return [
        f"{'at least ' if is_partial.get(key) else ''}{count} {noun}"
        for key, noun in _COUNTS.items()
        if (count := number(summary, key))
    ]


def _text_hits(hits: object) -> str:
    if not isinstance(hits, list) or not hits:
        return ""
    paths = list(dict.fromkeys(text(hit, "path") for hit in hits))
    names = [os.path.basename(path) for path in paths[:4]]
    if len(hits) >= MOST_TEXT_HITS:
        return _at_least(f"At least {len(hits)} text hits", names, len(paths))
    return listed(f"{len(hits)} text hits", names, len(paths))


def _at_least(label: str, shown: Sequence[str], known: int) -> str:
    """`listed`, for a list of which Ix may have sent only the start."""
    hidden = known - len(shown)
    return listed(label, shown) + (f" (+{hidden:,} or more)" if shown and hidden else "")


def _first(records: Sequence[Json]) -> list[str]:
    return [_named(record) for record in records if text(record, "name")][:_SHOWN]


def _named(record: Json) -> str:
    name = " ".join(filter(None, [text(record, "kind"), text(record, "name")]))
    place = ":".join(filter(None, [text(record, "path"), text(record, "line")]))
    return f"{name} ({place})" if text(record, "path") else name
