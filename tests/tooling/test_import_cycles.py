"""No modules import each other as they load. import-linter cannot tell load time from later."""

import ast
import graphlib
from importlib.util import resolve_name

import pytest

from rig.checkout import ROOT

SOURCES = [ROOT / "shared/src", *sorted(ROOT.glob("*/*/src")), ROOT / "tests", ROOT / "bench"]


def imports_at_load(node):
    """The import statements outside functions and `if TYPE_CHECKING`."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        for statement in node.orelse:
            yield from imports_at_load(statement)
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from imports_at_load(child)


def imported_modules(path, package, modules):
    for node in imports_at_load(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
            continue
        base = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            yield f"{base}.{alias.name}" if f"{base}.{alias.name}" in modules else base


def find_cycle(source):
    modules = {}
    for path in source.rglob("*.py"):
        parts = path.relative_to(source).with_suffix("").parts
        if not {"_hookline", "fixtures"} & set(parts[:-1]):
            modules[".".join(parts).removesuffix(".__init__")] = path, ".".join(parts[:-1])
    graph = {name: set(imported_modules(*place, modules)) for name, place in modules.items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: str(source.relative_to(ROOT)))
def test_no_modules_import_each_other_as_they_load(source):
    assert find_cycle(source) is None


def test_a_cycle_counts_only_at_load_time(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "a.py").write_text("from . import b")
    (package / "b.py").write_text(
        "if TYPE_CHECKING:\n  from . import a\ndef f():\n  from . import a"
    )
    assert find_cycle(tmp_path) is None
    (package / "b.py").write_text("from .a import name")
    assert set(find_cycle(tmp_path)) == {"package.a", "package.b"}
