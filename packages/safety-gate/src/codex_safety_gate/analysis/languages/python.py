"""Python: follows the values that are plain to see, and records the calls that have an effect."""

from __future__ import annotations

import ast
import os
import shlex
import warnings
from collections.abc import Iterable, Sequence

from ..._hookline.core import deadline
from .. import word_set
from ..effects import Operation
from ..interpreter import run_text
from ..markers import CHECKED, DOWNLOAD, is_download
from ..registry import run_program
from ..state import Call
from .queries import judge_sql

FILE_FUNCTIONS = {
    "shutil.rmtree": ("delete",),
    "dotenv.dotenv_values": ("read",),
    "os.remove": ("unlink",),
    "os.unlink": ("unlink",),
    "os.truncate": ("erase",),
    "os.chmod": ("chmod",),
    "os.rename": ("move", "write"),
    "os.replace": ("move", "write"),
    "shutil.move": ("move", "write"),
    "shutil.copy": ("copy", "write"),
    "shutil.copy2": ("copy", "write"),
    "shutil.copyfile": ("copy", "write"),
    "shutil.copytree": ("copy", "write"),
}

# Methods of `pathlib.Path`. The first action is on the path itself.
PATH_METHODS = {
    "read_text": ("read",),
    "read_bytes": ("read",),
    "write_text": ("write",),
    "write_bytes": ("write",),
    "unlink": ("unlink",),
    "chmod": ("chmod",),
    "rename": ("move", "write"),
    "replace": ("move", "write"),
}

COMMANDS = word_set("""
    os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.Popen
    subprocess.check_output subprocess.getoutput subprocess.getstatusoutput
""")

DOWNLOADS = frozenset({"urllib.request.urlopen", "requests.get", "httpx.get"})

DATABASE_METHODS = {
    "drop_all": "database-drop",
    "drop_database": "database-drop",
    "drop_collection": "database-drop",
    "flushall": "database-delete-rows",
    "flushdb": "database-delete-rows",
}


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


_MODES = {"w": "write", "a": "append", "x": "create", "+": "edit"}


def run_python(call: Call, code: str, arguments: list[str]) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code) if len(code) <= MAX_CODE else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Python would not run it either.
    if tree is None:
        from .tokens import run_script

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
            self.shell.record("run-download", "a download that Python would run")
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
            self.shell.record("database-delete-rows", "delete_many({})")
