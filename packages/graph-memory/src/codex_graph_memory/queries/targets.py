"""From what a user or a model types to the symbol that they mean."""

from __future__ import annotations

import os

from .._hookline.core.errors import HooklineError
from .graph import CALLABLE_KINDS, IDS, TYPE_KINDS, Listing, Symbol, id_list, module_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .graph import Data, Graph

_CANDIDATES = 20
_SUGGESTIONS = 8
_PATHS_ARE_NAMESPACES = ("python", "javascript", "typescript", "go")
_HAS_SUFFIX = "SELECT 1 FROM files WHERE substr(path, -length(?1)) = ?1 LIMIT 1"
_LOCAL = f"""
    WITH RECURSIVE up (symbol, holder) AS (
        SELECT id, parent_id FROM symbols WHERE id IN {IDS}
        UNION ALL SELECT symbol, parent_id FROM up JOIN symbols ON id = holder
    ) SELECT symbol FROM up JOIN symbols ON id = holder WHERE kind IN {CALLABLE_KINDS}"""


class TargetError(HooklineError):
    """A target that is not exactly one symbol. `data` is the answer to show in its place."""

    def __init__(self, slug: str, message: str, **lists: Listing) -> None:
        super().__init__(message)
        self.slug = slug
        self.data: Data = {"error": slug, "message": message, **lists}


def resolve(
    graph: Graph,
    target: str,
    kind: str | None = None,
    path: str | None = None,
    pick: int | None = None,
) -> Symbol:
    """The one symbol that a target and its selectors name. Raises TargetError with the choices."""
    found = find(graph, target, kind, path)
    if not found:
        raise _unresolved(graph, target, find(graph, target))
    if pick is not None and pick <= len(found):
        return found[pick - 1]
    if pick is None and len(found) == 1:
        return found[0]
    has_overloads = len({(s.path, s.qualified_name) for s in found}) < len(found)
    candidates = [
        symbol.record(pick=number, signature=symbol.signature if has_overloads else None)
        for number, symbol in enumerate(found[:_CANDIDATES], 1)
    ]
    advice = f"pick one from 1 to {len(found)}, give its kind or path, or write FILE::NAME"
    message = f"{target!r} is not one symbol or file: {advice}."
    raise TargetError("ambiguous_target", message, candidates=Listing(candidates, len(found)))


def resolve_each(
    graph: Graph,
    targets: Sequence[str],
    kind: str | None = None,
    path: str | None = None,
    pick: int | None = None,
) -> list[Symbol]:
    """Several targets. The selectors serve those that are ambiguous without them."""
    symbols = []
    for target in targets:
        found = find(graph, target)
        symbols.append(found[0] if len(found) == 1 else resolve(graph, target, kind, path, pick))
    return symbols


def find(
    graph: Graph, target: str, kind: str | None = None, path: str | None = None
) -> list[Symbol]:
    """All that a target may mean: NAME, Class.NAME, module.NAME, FILE, FILE:LINE or FILE::NAME.

    A definition inside a function is meant only when there is no other.
    """
    named = _named(graph, _clean(target))
    found = [s for s in named if kind in (None, s.kind) and path_matches(s.path, path)]
    if len(found) < 2:
        return found
    local = set(graph.column(_LOCAL, id_list(symbol.id for symbol in found)))
    return [symbol for symbol in found if symbol.id not in local] or found


def _named(graph: Graph, target: str) -> list[Symbol]:
    place, _, line = target.rpartition(":")
    if is_line_number(line) and (files := find_files(graph, place)):
        return [[*graph.around(file.path, int(line)), file][0] for file in files]
    for separator in ("::", ":"):
        place, _, name = target.partition(separator)
        if name and (files := _files_named(graph, place)):
            return _within(files, _by_name(graph, name), name)
    if files := _files_named(graph, target) or _files_in_folder(graph, target):
        return files
    return _by_name(graph, target) or find_files(graph, target)


def find_files(graph: Graph, name: str) -> list[Symbol]:
    """The files with this path, or else with this module name."""
    if files := _files_named(graph, name):
        return files
    parts = _parts(name)
    if not parts:
        return []
    likely = graph.symbols("s.id = f.id << 32 AND instr(f.path, ?)", "/".join(parts))
    return [file for file in likely if _parts(module_path(file.path))[-len(parts) :] == parts]


def path_matches(path: str, wanted: str | None) -> bool:
    return not wanted or wanted.replace("\\", "/").removeprefix("./") in path


def is_line_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _clean(target: str) -> str:
    """Without what comes along when a name is copied from prose or from code."""
    target = target.encode(errors="replace").decode().replace("\0", "")
    return target.strip().strip("`").removesuffix("()")


def _files_named(graph: Graph, name: str) -> list[Symbol]:
    if "." not in name:
        return []
    name = name.replace("\\", "/")
    same_name = graph.symbols("s.name = ? AND s.kind = 'file'", name.rpartition("/")[2])
    if not same_name:
        return []
    for base in (graph.cwd, graph.root):
        path = graph.index.relative(os.path.join(base, name))
        if exact := [file for file in same_name if file.path == path]:
            return exact
    return [file for file in same_name if file.path.endswith(f"/{name}")]


def _files_in_folder(graph: Graph, name: str) -> list[Symbol]:
    """A folder is not its `__init__.py`, whose answers would pass for those of all its files."""
    if "/" not in name or not (folder := graph.index.relative(os.path.join(graph.cwd, name))):
        return []
    return graph.symbols(
        "f.path > ? AND f.path < ? AND s.id = f.id << 32", f"{folder}/", f"{folder}0"
    )


def _by_name(graph: Graph, name: str) -> list[Symbol]:
    parts = _parts(name)
    if not parts:
        return []
    named = graph.symbols("s.name IN (?, ?) AND s.kind != 'file'", parts[-1], name)
    if len(parts) > 1:
        exact = [s for s in named if s.name == name or _full_name(s)[-len(parts) :] == parts]
        named = exact or _exported(named, parts) or _inherited(graph, named, parts)
    # Where a constructor bears its class's name, the name means the class.
    ids = {symbol.id for symbol in named}
    return [s for s in named if not (s.kind == "constructor" and s.parent_id in ids)]


def _exported(named: list[Symbol], parts: list[str]) -> list[Symbol]:
    """`flask.Flask.run` for a class that lies deeper in the package `flask`.

    Where code declares its namespace, the index does not hold it, so a type's is taken on trust.
    """
    found = []
    for symbol in named:
        own = _parts(symbol.qualified_name)
        package = "/".join(parts[: -len(own)])
        is_typed = len(own) > 1 or symbol.kind in TYPE_KINDS
        is_trusted = is_typed and symbol.language not in _PATHS_ARE_NAMESPACES
        if parts[-len(own) :] == own and (is_trusted or f"/{package}/" in f"/{symbol.path}"):
            found.append(symbol)
    return found


def _inherited(graph: Graph, named: list[Symbol], parts: list[str]) -> list[Symbol]:
    """`Flask.route` for a method that the class has from its nearest base."""
    if not named:
        return []
    owners = {owner.id for owner in _by_name(graph, ".".join(parts[:-1]))}
    seen: set[int] = set()
    while owners:
        if found := [symbol for symbol in named if symbol.parent_id in owners]:
            return found
        seen |= owners
        sql = "SELECT target_id FROM edges WHERE source_id = ? AND kind = 'inherits'"
        owners = {base for owner in owners for base in graph.column(sql, owner)} - seen
    return []


def _within(files: list[Symbol], named: list[Symbol], name: str) -> list[Symbol]:
    paths = {file.path for file in files}
    inside = [symbol for symbol in named if symbol.path in paths]
    return [symbol for symbol in inside if _parts(symbol.qualified_name) == _parts(name)] or inside


def _parts(name: str) -> list[str]:
    is_private = name.startswith("#") or ".#" in name  # JavaScript's `#b`, not Ruby's `A#b`
    for separator in ("::", "->", "\\", "/") + (() if is_private else ("#",)):
        name = name.replace(separator, ".")
    return [part for part in name.split(".") if part]


def _full_name(symbol: Symbol) -> list[str]:
    return [*_parts(module_path(symbol.path)), *_parts(symbol.qualified_name)]


def _unresolved(graph: Graph, target: str, named: list[Symbol]) -> TargetError:
    if named:
        message = f"No definition of {target!r} has that kind and path."
    else:
        message = f"The graph has no definition or file named {target!r}."
    close = named or _similar(graph, _clean(target))
    suggestions = Listing(symbol.record() for symbol in close[:_SUGGESTIONS])
    return TargetError("unresolved_target", message, suggestions=suggestions)


def _similar(graph: Graph, target: str) -> list[Symbol]:
    """Symbols whose name holds the target, or is spelt nearly like it."""
    from difflib import get_close_matches

    if not (parts := _parts(target[:200])):
        return []
    base = target.rpartition("/")[2].partition(":")[0]
    is_path = "/" in target or bool(graph.rows(_HAS_SUFFIX, f".{base.rpartition('.')[2]}"))
    word = (base if is_path else parts[-1]).lower()
    spellings: dict[str, list[str]] = {}
    among = "WHERE id IN (SELECT id << 32 FROM files)" if is_path else ""
    for name in graph.column(f"SELECT DISTINCT name FROM symbols {among} ORDER BY name"):
        spellings.setdefault(name.lower(), []).append(name)
    holding = sorted((name for name in spellings if word in name), key=len)
    # Comparing is slow, and a slip of the finger spares at least one end of a word.
    alike = [name for name in spellings if name.startswith(word[:2]) or name.endswith(word[-2:])]
    near = [*holding[:4], *get_close_matches(word, alike, 4, 0.75)]
    names = [name for lowered in dict.fromkeys(near) for name in spellings[lowered]]
    found = [symbol for name in names for symbol in graph.symbols("s.name = ?", name)[:3]]
    return sorted(found, key=lambda symbol: symbol.is_test)
