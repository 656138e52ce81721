"""The MCP tools, each a query or a family of the command line's queries."""

from __future__ import annotations

import os

from ._hookline.core import jobs
from ._hookline.core.errors import HooklineError
from ._hookline.core.mcp.tools import Tool
from .catalog import QUERIES
from .freshness import ask_in_server, auto_index_limit
from .index import Index, NotIndexed, find_root
from .queries.graph import BYTES_PER_TOKEN
from .queries.targets import TargetError
from .render import llm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from ._hookline.core.mcp.tools import Call
    from .catalog import Query

_UPDATE_SECONDS = 10
_BUILD_SECONDS = 30
# A model pays for each line, so it gets shorter pages than a terminal does.
_PAGE = 20

# Where a tool has one argument for options that the command line names differently.
_SYNONYMS = {"limit": ("top", "cap"), "edges": ("kind",)}

_TARGET = "A name, Class.method, module.name, file, file:line or file::name."
_PARAMETERS: dict[str, dict[str, Any]] = {
    "question": {"type": "string"},
    "target": {"type": "string", "description": _TARGET},
    "targets": {"type": "array", "items": {"type": "string"}, "description": _TARGET},
    "diff": {"type": "string", "description": "A git revision; HEAD for the uncommitted changes."},
    "to": {"type": "string", "description": "trace: find the shortest path to this symbol."},
    "upstream": {"type": "boolean", "description": "trace: only what leads to the target."},
    "downstream": {"type": "boolean", "description": "trace: only what the target leads to."},
    "edges": {"type": "string", "enum": ["calls", "imports", "depends", "contains"]},
    "by": {"type": "string", "enum": ["dependents", "callers", "importers", "members"]},
    "scores": {"type": "boolean", "description": "subsystems: each region's health instead."},
    "level": {
        "type": "integer",
        "description": "subsystems: 1 modules, 2 subsystems, 3 systems.",
    },
    "ignore_case": {"type": "boolean"},
    "include_tests": {"type": "boolean"},
    "kind": {"type": "string", "description": "Only this kind: file, class, function, method..."},
    "path": {"type": "string", "description": "Only where the path contains this text."},
    "pick": {"type": "integer", "description": "Take this candidate of an ambiguous target."},
    "depth": {"type": "integer"},
    "limit": {"type": "integer"},
    "offset": {"type": "integer"},
    "root": {"type": "string", "description": "Another worktree or indexed folder to ask about."},
    "max_tokens": {"type": "integer", "minimum": 200, "maximum": 8000, "default": 2000},
}


def _answer(call: Call) -> str:
    arguments = dict(call.arguments)
    name = arguments.pop("query", "explore" if "question" in arguments else "impact")
    budget = arguments["max_tokens"] * BYTES_PER_TOKEN
    if name != "explore":  # which fits its answer to the budget itself
        del arguments["max_tokens"]
    folder = os.path.abspath(arguments.pop("root", "") or ".")
    given, ignored = _for_query(name, QUERIES[name], arguments)
    index = _index_of(folder, call)
    try:
        answer = ask_in_server(
            index, lambda g: QUERIES[name].run(g, given), _UPDATE_SECONDS, folder
        )
    except TargetError as error:
        return llm.render("error", error.data, budget)
    except OSError as error:
        raise HooklineError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return llm.render(name, {**answer, "ignoredArguments": ignored}, budget)


def _for_query(
    name: str, query: Query, arguments: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The arguments under the query's own names, and those that it has no use for."""
    options = {option.name: option for option in query.options}
    given: dict[str, Any] = {}
    ignored = []
    for key, value in arguments.items():
        if value in ("", []) or value is False:  # a model's way of leaving an argument out
            continue
        own = next((own for own in (key, *_SYNONYMS.get(key, ())) if own in options), None)
        if key in ("target", "targets") and query.argument == "targets":
            given["targets"] = given.get("targets", []) + ([value] if key == "target" else value)
        elif key in ("target", "question") and query.argument:
            given[query.argument] = value
        elif own is None or (key, name == "trace") in (("kind", True), ("edges", False)):
            ignored.append(key)
        elif options[own].choices and value not in options[own].choices:
            raise HooklineError(f"{key} must be one of {', '.join(options[own].choices)}.")
        elif options[own].type is not int:
            given[own] = value
        elif value >= options[own].bounds[0]:
            given[own] = min(value, options[own].bounds[1] or value)
    if "offset" in options:
        given.setdefault("limit", _PAGE)
    if query.argument not in (None, "region", "url", *given) and name != "impact":
        raise HooklineError(f"{name} needs a {'question' if name == 'explore' else 'target'}.")
    return given, ignored


def _index_of(folder: str, call: Call) -> Index:
    """Builds a missing index, since the model's sandboxed shell cannot."""
    if not os.path.isdir(folder):
        raise HooklineError(f"{folder} is not a folder.")
    index = Index(find_root(folder))
    if index.exists():
        return index
    limit = auto_index_limit(index.root) if index.root in call.project.worktrees() else None
    if limit is None:
        raise NotIndexed(f"{index.root} has no index: ask the user to run `graph-memory index`.")
    _build(index, limit)
    return index


def _build(index: Index, max_files: int) -> None:
    """A build that takes too long for one call carries on alone."""
    from subprocess import PIPE, TimeoutExpired

    child = jobs.spawn(index.update_command(max_files), stderr=PIPE)
    try:
        complaint = child.communicate(timeout=_BUILD_SECONDS)[1].decode(errors="replace")
    except TimeoutExpired:
        raise NotIndexed("The index is still being built: try again in a minute.") from None
    if child.returncode:
        raise NotIndexed(complaint.strip().rpartition("\n")[2] or "The index could not be built.")


def _tool(name: str, description: str, queries: str, parameters: str, target: str = "") -> Tool:
    """`target` describes that argument where it is not always a symbol or a file."""
    schemas = {key: _PARAMETERS[key] for key in (*parameters.split(), "root", "max_tokens")}
    if target:
        schemas["target"] = {"type": "string", "description": target}
    if queries:
        schemas = {"query": {"type": "string", "enum": queries.split()}, **schemas}
    if "question" in schemas:
        schemas["max_tokens"] = {**schemas["max_tokens"], "default": 3000}
    required = [key for key in ("query", "question") if key in schemas]
    return Tool(name, description, _answer, parameters=schemas, required=required, read_only=True)


TOOLS = [
    _tool(
        "graph_explore",
        "Start here, in place of grep and reading files. From a question about this project's code "
        "in plain words: the definitions that matter, the call path between them, and their code.",
        "",
        "question path include_tests",
    ),
    _tool(
        "graph_find",
        "Find code. locate: where a symbol is defined. text: lines that match a regular "
        "expression, with their symbols. inventory: all symbols of a kind. routes: URLs with "
        "their handlers and tests.",
        "locate text inventory routes",
        "target kind path pick ignore_case limit offset",
        target=f"locate: {_TARGET} text: the expression. routes: a URL, or none for all.",
    ),
    _tool(
        "graph_describe",
        "Understand symbols or files. read: the source of several targets, or of file:start-end. "
        "explain: role, bases, callers and callees. overview, contains: members.",
        "explain overview contains read",
        "target targets kind path pick limit offset",
    ),
    _tool(
        "graph_relations",
        "Follow the code graph from a symbol or file: callers, callees, imports, imported-by. "
        "depends: the tree of dependents. trace: call chains, or the path `to` another symbol. "
        "tests-for: the tests that reach it, and their command.",
        "callers callees imports imported-by depends trace tests-for",
        "target kind path pick to upstream downstream edges depth include_tests limit offset",
    ),
    _tool(
        "graph_impact",
        "Judge a change: its risk, dependents and the tests to run. Give targets, or diff for all "
        "that changed since a git revision, with the callers that it broke.",
        "",
        "targets diff kind path pick depth limit",
    ),
    _tool(
        "graph_architecture",
        "See the whole project. briefing: subsystems, hotspots, the branch's files. subsystems: "
        "regions and their dependencies. rank: the most used symbols. smells: god modules, cycles, "
        "orphans. unused: definitions that nothing uses. stats: sizes, and files not read.",
        "briefing subsystems rank smells unused stats",
        "target by kind path pick level scores include_tests limit offset",
        target="subsystems: a folder or a region's label. The other queries take `path`.",
    ),
]
