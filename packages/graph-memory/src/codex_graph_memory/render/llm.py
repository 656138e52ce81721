"""Ix's format for models: one record a line, a kind word and then key=value pairs."""

from __future__ import annotations

import json

from . import joined, stale_notice, total_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..queries.graph import Data

# The kind word of each key's records. Any other key is its own word.
_WORDS = {
    "byFile": "file",
    "bases": "base",
    "calleeList": "callee",
    "callerList": "dependent",
    "callers": "caller",
    "candidates": "candidate",
    "callPaths": "path",
    "changes": "change",
    "children": "node",
    "containedIn": "container",
    "definitions": "definition",
    "diagnostics": "diagnostic",
    "errors": "error",
    "hits": "hit",
    "hotspots": "hotspot",
    "indirectDependents": "indirect",
    "keyItems": "member",
    "keySiblings": "sibling",
    "mismatches": "mismatch",
    "path": "step",
    "possibleTests": "possible_test",
    "propagationBuckets": "region",
    "references": "reference",
    "regions": "region",
    "removedButNamed": "still_named",
    "resolvedTarget": "target",
    "routes": "route",
    "scores": "score",
    "sharedDependents": "shared_dependent",
    "smells": "smell",
    "sources": "source",
    "subsystems": "subsystem",
    "subtypes": "subtype",
    "suggestions": "suggestion",
    "testCommands": "run",
    "tests": "test",
    "topImpactedMembers": "member",
    "tree": "node",
    "usedOnlyByTests": "tests_only",
}
_WORDS_IN_QUERY = {
    ("callees", "results"): "callee",
    ("callers", "results"): "caller",
    ("contains", "results"): "member",
    ("explain", "callerList"): "caller",
    ("imported-by", "results"): "importer",
    ("imports", "results"): "import",
    ("rank", "results"): "ranked",
    ("smells", "candidates"): "smell",
    ("unused", "unused"): "definition",
}
# What another key already says, and what is written apart from the records.
_LEFT_OUT = frozenset(
    {"id", "qualifiedName", "line_end", "language", "resultSource", "resolutionMode"}
    | {"riskSummary", "isTest", "content", "stale", "staleFiles", "sites"}
)
_NEEDS_QUOTES = frozenset(' ="\\')
_LONGEST_LIST = 10_000


def render(query: str, answer: Data, budget: int | None = None) -> str:
    """Within a budget of bytes, all lists shrink alike, so that no part of the answer is lost."""
    most = _LONGEST_LIST if budget else None
    while True:
        writer = _Writer(query, most)
        text = "\n".join(writer.lines(answer))
        size = len(text.encode(errors="replace"))
        if budget is None or size <= budget:
            return text
        most = min(writer.longest - 1, int(writer.longest * max(budget / size, 0.5)))
        if most < 1:
            note = '\ncut message="The rest is over the token budget."'
            kept = text.encode(errors="replace")[: budget - len(note)].decode(errors="ignore")
            return (kept.rpartition("\n")[0] or kept) + note


class _Writer:
    def __init__(self, query: str, most: int | None) -> None:
        self._query = query
        self._most = most
        self.longest = 0

    def lines(self, answer: Data) -> Iterator[str]:
        if answer.get("stale"):
            yield _record("stale", {"message": stale_notice(answer)})
        if "error" in answer:
            answer = {"code": answer["error"], **answer, "error": None}
        yield from self._object(self._query, answer, {})

    def _source(self, data: Data) -> Iterator[str]:
        source = data["content"].split("\n")
        # An excerpt is cut to the budget already, and its lines do not follow each other.
        shown = source if "omittedLines" in data else self._cut(source)
        yield from shown
        if len(shown) < len(source):
            rest = f"{data['path']}:{data['lineStart'] + len(shown)}-{data['lineEnd']}"
            yield _record("more", {"shown": len(shown), "total": len(source), "read": rest})

    def _object(self, word: str, data: Data, context: Data) -> Iterator[str]:
        fields: Data = {}
        nested: Data = {}
        for key, value in _flattened(data).items():
            is_nested = isinstance(value, dict) or _holds_records(key, value)
            (nested if is_nested else fields)[key] = value
        if fields or word == self._query or not nested:
            yield _record(word, {**fields, **context})
        elif word in ("upstream", "downstream"):
            yield word
        if "content" in data:
            yield from self._source(data)
        inner = {"parent": fields["name"]} if "name" in fields else {}
        if word == "node":
            inner["depth"] = context.get("depth", 1) + 1
        for key, value in nested.items():
            inner_word = _WORDS_IN_QUERY.get((self._query, key)) or _WORDS.get(key, key)
            if isinstance(value, dict):
                yield from self._object(inner_word, value, inner) if value else ()
            else:
                yield from self._list(inner_word, value, inner)

    def _list(self, word: str, items: list[Data], context: Data) -> Iterator[str]:
        shown = items if word in ("step", "source") else self._cut(items)
        for item in shown:
            yield from self._object(word, item, context)
        counts = {"of": word, "shown": len(shown), "total": total_of(items)}
        if len(shown) < total_of(items):
            yield _record("more", {**counts, **context})
        elif not items:
            yield _record("none", {"of": word, **context})

    def _cut(self, items: list[Any]) -> list[Any]:
        shown = items[: self._most]
        self.longest = max(self.longest, len(shown))
        return shown


def _holds_records(key: str, value: object) -> bool:
    """An empty list is left out, unless its being empty is the answer."""
    if not isinstance(value, list):
        return False
    if value:
        return isinstance(value[0], dict)
    return (
        key in ("results", "tests", "hits", "tree", "definitions", "routes", "unused")
        or total_of(value) > 0
    )


def _flattened(data: Data) -> Data:
    flat = {key: value for key, value in data.items() if key not in _LEFT_OUT}
    if "qualifiedName" in data:
        flat["name"] = data["name"] if data["kind"] == "file" else data["qualifiedName"]
    if lines := flat.pop("lineRange", None):
        flat["lines"] = f"{lines['start']}-{lines['end']}"
    if "unread" in flat:  # A suffix is no key.
        flat["unread"] = [f"{label}:{count}" for label, count in flat["unread"].items()]
    if "omittedLines" in flat:
        del flat["line"], flat["omittedLines"]
        flat["lines"] = f"{flat.pop('lineStart')}-{flat.pop('lineEnd')}"
    if sites := data.get("sites"):
        flat["at"] = ",".join(str(site["line"]) for site in sites)
        flat["via"] = ",".join(dict.fromkeys(site["resolution"] for site in sites))
    if data.get("kind") == "file":
        flat.pop("line", None)
    if "reasons" in flat:
        flat.pop("summary", None)
        flat["reasons"] = "; ".join(flat["reasons"])
    signals: Data = flat.pop("signals", {})
    return flat | signals


def _record(word: str, fields: Data) -> str:
    pairs = ((key, _text(value)) for key, value in fields.items())
    return " ".join([word, *(f"{key}={text}" for key, text in pairs if text)])


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    text = joined(value, ",") if isinstance(value, list) else str(value)
    if text.isprintable() and _NEEDS_QUOTES.isdisjoint(text):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
