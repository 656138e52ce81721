"""Inline Python: notes the calls that have an effect."""

from __future__ import annotations

import ast
import os
import warnings
from collections.abc import Iterable

from ..call import Call
from ..effects import Operation
from ..interpreter import run_text
from ..markers import CHECKED, is_download
from ..queries import judge_sql
from ..registry import run_program
from .python_calls import COMMANDS, DATABASE_METHODS, FILE_FUNCTIONS, PATH_METHODS
from .python_values import MAX_CODE, Evaluator, Value, as_texts

_MODES = {"w": "write", "a": "append", "x": "create", "+": "edit"}


def run_python(call: Call, code: str, arguments: list[str]) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code) if len(code) <= MAX_CODE else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Python would not run it either.
    if tree is None:
        from .scripts import run_script

        run_script(call, code)
    else:
        _Reader(call, arguments).visit(tree)


def _file_effects(name: str, owner: str, texts: list[str], mode: str) -> Iterable[tuple[str, str]]:
    """Pairs of an action and a path. `owner` is the value in front of the dot."""
    method = name.rpartition(".")[2]
    if name in FILE_FUNCTIONS:
        return zip(FILE_FUNCTIONS[name], texts, strict=False)
    if method == "open" and name != "os.open":
        path, *rest = texts if owner == CHECKED else [owner, *texts]
        mode += "".join(rest[:1])
        return [(next((action for key, action in _MODES.items() if key in mode), "read"), path)]
    # A string's `replace` takes two arguments, and a path's takes one.
    if method in PATH_METHODS and owner != CHECKED and (method != "replace" or len(texts) == 1):
        return zip(PATH_METHODS[method], [owner, *texts], strict=False)
    return [("read", texts[0])] if method in ("read", "read_csv", "read_json") else []


class _Reader(Evaluator):
    database = ""  # The file of the last SQLite connection.

    def visit_Call(self, node: ast.Call) -> Value:
        name = self.name(node.func)
        args = [self.value(arg) for arg in node.args]
        keywords = {keyword.arg: self.value(keyword.value) for keyword in node.keywords}
        owner = self.text(node.func.value) if isinstance(node.func, ast.Attribute) else CHECKED
        texts = as_texts(args)
        if name in self.functions:
            self._call_function(name, args)
        elif name in COMMANDS:
            self._run(args[0] if args else keywords.get("args", ""), keywords.get("cwd"))
        elif name in ("exec", "eval") and is_download(texts[0]):
            self.shell.operate("run-download", "a download that Python would run")
        elif name == "os.chdir":
            self.shell.cwd = self.shell.path(texts[0])
        else:
            for action, path in _file_effects(name, owner, texts, str(keywords.get("mode", ""))):
                self.shell.touch(action, path)
            self._query(name, texts[0], node)
        return self.result(name, owner, args)

    def _call_function(self, name: str, args: list[Value]) -> None:
        function = self.functions.pop(name)  # Its absence ends any recursion.
        self.values.update(zip([arg.arg for arg in function.args.args], args, strict=False))
        if function.args.vararg:
            self.values[function.args.vararg.arg] = [a for a in args if isinstance(a, str)]
        self.generic_visit(function)
        self.functions[name] = function

    def _run(self, command: Value, cwd: Value | None) -> None:
        shell = self.shell.fork()
        if isinstance(cwd, str):
            shell.cwd = shell.path(cwd)
        if isinstance(command, str):
            run_text(shell, command)
        else:
            run_program(shell, command, None)

    def _query(self, name: str, first: str, node: ast.Call) -> None:
        method = name.rpartition(".")[2]
        if name in ("sqlite3.connect", "duckdb.connect") or first.startswith("sqlite://"):
            location = first.removeprefix("sqlite://").removeprefix("/" * ("://" in first))
            is_memory = location in ("", ":memory:")
            self.database = os.devnull if is_memory else self.shell.path(location)
        elif method in ("execute", "executescript", "exec_driver_sql"):
            judge_sql(self.shell, first, self.database)
        elif method in DATABASE_METHODS:
            self.shell.trace.effects.append(
                Operation(DATABASE_METHODS[method], f"{method}()", self.database)
            )
        elif method == "delete_many" and node.args and getattr(node.args[0], "keys", None) == []:
            self.shell.operate("database-delete-rows", "delete_many({})")
