"""How risky a change is, from what depends on the symbol. Names play no part."""

from __future__ import annotations

from .._hookline.core.text import plural
from .graph import IDS, id_list
from .uses import calls_by_name, imports_of, possible_calls, variables_holding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .graph import Data, Graph, Symbol

# The counts give any level but `unknown`, which `assess` puts in the place of a blind `low`.
LEVELS = ("low", "unknown", "medium", "high", "critical")
USES = ("calls", "references", "inherits", "overrides")

# The count outside tests from which a change is medium, high and critical. The highest one wins.
THRESHOLDS = {"dependents": (3, 10, 50), "files": (3, 5, 20), "reach": (25, 100)}
REACH_STEPS = 3

_CODE_USING = f"""
    SELECT DISTINCT source_id FROM edges JOIN files ON files.id = source_id >> 32
    WHERE target_id IN {IDS} AND kind != 'imports' AND known AND NOT is_test"""


def risk(graph: Graph, symbol: Symbol) -> Data:
    """`riskLevel`, the `reasons` for it, and their counts in `summary`. Tests are not counted."""
    inside = set(graph.subtree(symbol))
    direct = set(graph.column(_CODE_USING, id_list(inside))) - inside
    indirect = _in_code(graph, *possible_calls(graph, symbol, by_name=False)) - inside - direct
    holders = variables_holding(graph, [*inside]) if direct else []
    behind = set(graph.column(_CODE_USING, id_list(holders))) - inside - direct - indirect
    importers = _in_code(graph, *imports_of(symbol))
    files = {user >> 32 for user in (*direct, *behind, *importers)} - {symbol.file_id}
    summary = {
        "directDependents": len(direct),
        "dependentsThroughVariables": len(behind),
        "possibleDependents": len(indirect),
        "callersByNameOnly": _calls_by_name(graph, symbol),
        "directImporters": len(importers),
        "dependentFiles": len(files),
        "subtypes": _subtypes(graph, symbol),
        "reach": _reach(graph, direct | indirect, inside),
    }
    counts = {
        "dependents": len(direct) + len(behind) + len(indirect),
        "files": len(files),
        "reach": summary["reach"],
    }
    passed = max(sum(counts[name] >= n for n in numbers) for name, numbers in THRESHOLDS.items())
    return {
        "riskLevel": ("low", "medium", "high", "critical")[passed],
        "reasons": _reasons(summary),
        "summary": summary,
    }


def assess(graph: Graph, symbols: Sequence[Symbol]) -> dict[int, Data]:
    """The risk of each symbol by its id, and never `low` where the graph may miss its users."""
    from .blind_spots import blind_spots

    risks = {symbol.id: risk(graph, symbol) for symbol in symbols}
    low = [s for s in symbols if risks[s.id]["riskLevel"] == "low" and not _is_test_code(s)]
    for number, reasons in blind_spots(graph, low).items() if low else ():
        if reasons:
            risks[number] |= {"riskLevel": "unknown", "reasons": reasons + risks[number]["reasons"]}
    return risks


def _is_test_code(symbol: Symbol) -> bool:
    return symbol.is_test or (symbol.language == "rust" and symbol.qualified_name[:6] == "tests.")


def highest(levels: Iterable[str]) -> str:
    return max(levels, key=LEVELS.index, default=LEVELS[0])


def _in_code(graph: Graph, uses: str, parameters: Iterable[object]) -> set[int]:
    sql = f"""WITH uses (other, line, how) AS ({uses})
              SELECT other FROM uses JOIN files ON id = other >> 32 WHERE NOT is_test"""
    return set(graph.column(sql, *parameters))


def _calls_by_name(graph: Graph, symbol: Symbol) -> int:
    """These are reported but not weighed: most calls of an unknown `x.get()` are a dictionary's."""
    return len(_in_code(graph, *calls_by_name(symbol)))


def _subtypes(graph: Graph, symbol: Symbol) -> int:
    sql = """SELECT source_id, line, kind FROM edges
             WHERE target_id = ? AND kind IN ('inherits', 'overrides')"""
    return len(_in_code(graph, sql, [symbol.id]))


def _reach(graph: Graph, nearest: set[int], inside: set[int]) -> int:
    """How many definitions are a few steps away, counted as far as the last threshold."""
    enough = THRESHOLDS["reach"][-1]
    reached = frontier = nearest
    for _ in range(REACH_STEPS - 1):
        if not frontier or len(reached) >= enough:
            break
        most = enough + len(inside)
        found = graph.column(f"{_CODE_USING} LIMIT ?", id_list(frontier), most)
        frontier = set(found) - reached - inside
        reached = reached | frontier
    return min(len(reached), enough)


def _reasons(summary: dict[str, int]) -> list[str]:
    direct, possible = summary["directDependents"], summary["possibleDependents"]
    reasons = [f"{plural(direct, 'direct dependent')} outside tests"]
    if behind := summary["dependentsThroughVariables"]:
        reasons.append(f"{behind:,} more through a variable")
    if files := summary["dependentFiles"]:
        reasons.append(f"used or imported by {plural(files, 'other file')}")
    if possible:
        reasons.append(f"{plural(possible, 'possible caller')} through a base or an overload")
    if guesses := summary["callersByNameOnly"]:
        reasons.append(f"not weighed: {plural(guesses, 'possible caller')} by name alone")
    if subtypes := summary["subtypes"]:
        reasons.append(f"extended or overridden {plural(subtypes, 'time')}")
    if (reach := summary["reach"]) > direct + behind + possible:
        at_least = "at least " if reach == THRESHOLDS["reach"][-1] else ""
        reasons.append(f"{at_least}{reach} dependents within {REACH_STEPS} steps")
    return reasons
