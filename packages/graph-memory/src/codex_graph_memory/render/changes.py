"""Answers about what a change reaches, for people."""

from __future__ import annotations

from . import joined
from .lines import (
    name,
    place,
    possible_row,
    section,
    symbol_row,
    test_sections,
    title,
    use_row,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..queries.graph import Data
    from .lines import Lines


def depends(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    yield from _walk("Depended on by", answer["tree"], answer["traversal"])


def trace(answer: Data) -> Lines:
    if answer["mode"] == "path":
        yield from _path(answer)
        return
    yield title(answer["target"])
    for direction in ("upstream", "downstream"):
        side = answer if answer.get("direction") == direction else answer.get(direction)
        if side:
            yield from _walk(direction.title(), side["tree"], side["summary"])


def tests_for(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    yield from test_sections(answer)


def impact(answer: Data) -> Lines:
    yield from _many(answer) if "changes" in answer else _one(answer)
    yield from test_sections(answer)


def _one(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    yield f"\nRisk: {answer['riskLevel']}"
    yield from (f"  {reason}" for reason in answer["reasons"])
    yield from section("Used by", answer["callerList"], use_row)
    yield from section("Possible callers", answer["possible"], possible_row)
    yield from section(
        "Farther dependents",
        answer["indirectDependents"],
        lambda user: (f"{user['distance']} steps", place(user), name(user)),
    )
    yield from section(
        "Members by their dependents",
        answer["topImpactedMembers"],
        lambda member: (member["callerCount"], member["qualifiedName"]),
    )
    yield from section(
        "Dependents by subsystem",
        answer["propagationBuckets"],
        lambda bucket: (bucket["count"], bucket["region"]),
    )


def _many(answer: Data) -> Lines:
    changes = answer["changes"]
    yield f"Risk: {answer['riskLevel']}"
    if "revision" in answer:
        yield f"Changed since {answer['revision']}: {joined(answer['changedFiles']) or 'nothing'}"
    for gone in answer.get("removed", ()):
        yield from section(f"{gone['name']} is gone, but still used", gone["callers"], use_row)
    for change in changes:
        yield f"\n{title(change)}"
        yield f"  {change['riskLevel']}: {'; '.join(change['reasons'])}"
        uses = section("Used by", change["callerList"], use_row)
        guesses = section("Possible callers", change["possible"], possible_row)
        yield from (f"  {line.lstrip(chr(10))}" for line in (*uses, *guesses))
    if changes.total > len(changes):
        yield f"\n{changes.total - len(changes):,} more changed symbols, of no higher risk."
    yield from section("Code that uses several of them", answer["sharedDependents"], symbol_row)


def _path(answer: Data) -> Lines:
    if answer["path"] is None:
        yield answer["diagnostics"][0]["message"]
        return
    yield title(answer["path"][0])
    yield from (f"  → {_step(node)}" for node in answer["path"][1:])


def _walk(heading: str, tree: list[Data], summary: Data) -> Lines:
    cut = ", cut there: raise --cap for more" if summary["truncated"] else ""
    yield f"\n{heading} ({_size(tree):,}{cut})"
    yield from _branches(tree, "  ")


def _size(tree: list[Data]) -> int:
    return sum(1 + _size(node.get("children", [])) for node in tree)


def _branches(nodes: list[Data], indent: str) -> Lines:
    for node in nodes:
        is_last = node is nodes[-1]
        yield f"{indent}{'└' if is_last else '├'} {_step(node)}"
        yield from _branches(node.get("children", []), indent + ("  " if is_last else "│ "))


def _step(node: Data) -> str:
    how = f"{node['rel']} at line {node['useLine']}" if node["useLine"] else node["rel"]
    where = place(node) if node["kind"] == "file" else f"{node['qualifiedName']}  {place(node)}"
    return f"{where}  ({how}{', cycle' if node.get('cycle') else ''})"
