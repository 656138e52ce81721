"""Follows the values in Python code that are plain to see."""

from __future__ import annotations

import ast
import os
import shlex
from collections.abc import Sequence

from ..._hookline.core import deadline
from ...wordlists import word_set
from ..call import Call
from ..markers import CHECKED, DOWNLOAD
from .python_calls import DOWNLOADS

# A string, a path (both as text), or a list of them.
Value = str | list[str]

MAX_CODE = 100_000
_SAME_VALUE = word_set("""
    str Path PurePath PosixPath fspath abspath realpath normpath list sorted tuple set dedent
    text closing Request
""")


def _tests_text(node: ast.AST) -> bool:
    """Whether a condition compares with a literal, as `name.endswith(".pyc")` does."""
    test = node.test if isinstance(node, ast.If) else node
    return isinstance(test, ast.Compare | ast.BoolOp | ast.UnaryOp) or "swith(" in ast.unparse(test)


class Evaluator(ast.NodeVisitor):
    """Each visit of an expression returns its value, and CHECKED where that is not known."""

    def __init__(self, call: Call, arguments: list[str]) -> None:
        self.shell = call.shell.fork()
        self.imports: dict[str, str] = {}
        self.values: dict[str, Value] = {"sys.argv": [CHECKED, *arguments]}
        self.values["sys.stdin"] = call.stdin or CHECKED
        self.functions: dict[str, ast.FunctionDef | ast.AsyncFunctionDef] = {}

    def value(self, node: ast.AST | None) -> Value:
        deadline.check()
        value: Value | None = self.visit(node) if node else None
        return CHECKED if value is None or len(value) > MAX_CODE else value

    def text(self, node: ast.AST | None) -> str:
        value = self.value(node)
        return value if isinstance(value, str) else CHECKED

    def name(self, node: ast.AST) -> str:
        if isinstance(node, ast.Name):
            return self.imports.get(node.id, node.id)
        if isinstance(node, ast.Attribute):
            return f"{self.name(node.value)}.{node.attr}"
        if isinstance(node, ast.Call) and self.name(node.func) == "__import__" and node.args:
            return self.text(node.args[0])
        return ""

    def bind(self, target: ast.AST | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.values[target.id] = value

    def visit_Import(self, node: ast.Import) -> None:
        self.imports.update({alias.asname: alias.name for alias in node.names if alias.asname})

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            self.imports[alias.asname or alias.name] = f"{node.module}.{alias.name}"

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        value = self.value(node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self.bind(target, value)

    visit_AnnAssign = visit_Assign

    def visit_withitem(self, node: ast.withitem) -> None:
        self.bind(node.optional_vars, self.value(node.context_expr))

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self.functions[node.name] = node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_For(self, node: ast.For) -> None:
        self._loop(node.target, node.iter, node.body)

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> Value:
        loop = node.generators[0]
        return self._loop(loop.target, loop.iter, [node.elt], loop.ifs)

    visit_GeneratorExp = visit_ListComp

    def _loop(
        self,
        target: ast.AST,
        source: ast.AST,
        body: Sequence[ast.AST],
        conditions: Sequence[ast.AST] = (),
    ) -> list[str]:
        items = self.value(source)
        results = []
        # Which files a condition picks out of a folder is more than we follow.
        is_filtered = any(map(_tests_text, [*body, *conditions]))
        for item in items or [CHECKED] if isinstance(items, list) else [CHECKED]:
            is_everything = os.path.basename(item) == "*"
            first = target.elts[0] if isinstance(target, ast.Tuple) and target.elts else target
            self.bind(first, item[:-1] + CHECKED if is_filtered and is_everything else item)
            results += [self.text(statement) for statement in body]
        return results

    def visit_Constant(self, node: ast.Constant) -> Value:
        is_text = isinstance(node.value, str)
        return str(node.value).encode(errors="replace").decode() if is_text else CHECKED

    def visit_Name(self, node: ast.Name) -> Value:
        return self.values.get(self.name(node), CHECKED)

    def visit_List(self, node: ast.List | ast.Tuple) -> Value:
        items = []
        for element in node.elts:
            value = self.value(element)
            if isinstance(value, str):
                items.append(value)
            else:
                # A list in a list is most often one of several commands.
                items += value if isinstance(element, ast.Starred) else [shlex.join(value)]
        return items

    visit_Tuple = visit_List

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Value:
        return "".join(map(self.text, node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue | ast.Starred) -> Value:
        return self.value(node.value)

    visit_Starred = visit_FormattedValue

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(left, list):
            return left + (right if isinstance(right, list) else [right])
        if isinstance(right, list) or not isinstance(node.op, ast.Add | ast.Div):
            return left.replace("%s", CHECKED)
        return os.path.join(left, right) if isinstance(node.op, ast.Div) else left + right

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        if self.name(node.value) == "os.environ":
            return self.shell.value(self.text(node.slice)) or CHECKED
        items, index = self.value(node.value), getattr(node.slice, "value", None)
        if isinstance(items, list) and isinstance(index, int) and index < len(items):
            return items[index]
        return CHECKED

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        owner = self.text(node.value)
        if node.attr == "parent" and owner != CHECKED:
            return os.path.dirname(self.shell.path(owner))
        return self.values.get(self.name(node), owner if owner == DOWNLOAD else CHECKED)

    def result(self, name: str, owner: str, args: list[Value]) -> Value:
        """What a call returns. `owner` is the value in front of the dot."""
        method, texts = name.rpartition(".")[2], as_texts(args)
        if method in _SAME_VALUE and args:
            return os.path.join(*texts) if "Path" in method else args[0]
        subject = texts[0] or owner
        if name in DOWNLOADS or owner == DOWNLOAD:
            return DOWNLOAD
        if name in ("tempfile.mkdtemp", "tempfile.TemporaryDirectory"):
            return self.shell.make_temporary(None, "tmp.XXXXXX")
        if name in ("os.getenv", "os.environ.get"):
            return self.shell.value(texts[0]) or texts[-1] * (len(texts) > 1) or CHECKED
        if name == "os.path.join" or method == "joinpath":
            return os.path.join(*[owner] * (method == "joinpath"), *texts)
        if name == "os.path.dirname" and subject != CHECKED:
            return os.path.dirname(subject)
        if method in ("glob", "iglob", "rglob", "iterdir"):
            folder = "" if name.startswith("glob.") else owner
            return [os.path.join(folder, "**/" * (method == "rglob") + (texts[0] or "*"))]
        if name in ("os.walk", "os.listdir"):
            return [texts[0] if name == "os.walk" else "*"]
        if method == "split" and owner + texts[0] != CHECKED:
            return (texts[0] if name == "shlex.split" else owner).split()
        if method in ("expanduser", "resolve", "absolute", "as_posix", "strip"):
            return subject
        if method == "format":
            return owner.replace("{}", texts[0])
        folders = {"home": self.shell.home, "cwd": self.shell.cwd, "getcwd": self.shell.cwd}
        return folders.get(method, CHECKED)


def as_texts(args: list[Value]) -> list[str]:
    return [arg if isinstance(arg, str) else CHECKED for arg in args] or [""]
