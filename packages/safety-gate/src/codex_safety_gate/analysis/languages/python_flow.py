"""Walks Python as the interpreter would. A branch is passed over only when it cannot run.

Functions are followed when they are called, and the project's own modules when they are used.
"""

from __future__ import annotations

import ast
import operator
import os
import shlex
import warnings
from collections.abc import Callable, Sequence
from functools import partial

from ..conditions import negated
from ..markers import CHECKED, DOWNLOAD, UNKNOWN
from ..paths import has_glob
from ..scripts import follow
from ..state import Call
from . import values
from .values import Arguments, Constant, Opaque, Value, as_guess, as_text, is_exact, truth

_MAX_VALUE = 100_000
_MAX_MODULES = 12
_MAX_MODULE_BYTES = 300_000
_ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}


class Exit(Exception):
    """The program certainly ends, or raises."""


class _Jump(Exception):
    """`return`, `break` or `continue`."""

    def __init__(self, node: ast.AST) -> None:
        self.node = node


class Object(Opaque):
    """A dictionary, class or instance. `native` is a real object that does its work for us."""

    def __init__(self, fields: dict[str, Value], native: object = None) -> None:
        self.fields = fields
        self.native = native


class _Class(Object):
    pass


class Module(Object):
    def __init__(self, file: str, name: str) -> None:
        super().__init__({"__name__": name, "__file__": file or CHECKED})
        self.file = file
        self.imports: dict[str, str] = {}


class Function(Opaque):
    """`scope` holds the variables around it, and `owner` is its `self`."""

    def __init__(
        self,
        node: ast.FunctionDef | ast.AsyncFunctionDef,
        module: Module,
        scope: dict[str, Value],
        owner: Value | None = None,
    ) -> None:
        self.node = node
        self.module = module
        self.scope = scope
        self.owner = owner


class Invocation:
    """`name` is the dotted name that is called, `source` the same as written."""

    def __init__(self, name: str = "", owner: Value = CHECKED, source: str = "") -> None:
        self.name = name
        self.method = name.rpartition(".")[2]
        self.owner = owner
        self.source = source
        self.args: list[Value] = []
        self.keywords: dict[str, Value] = {}

    @property
    def texts(self) -> list[str]:
        return [as_text(arg) for arg in self.args] or [""]

    def keyword(self, name: str) -> str:
        return as_text(self.keywords.get(name, ""))


class Evaluator(ast.NodeVisitor):
    """Each visit of an expression returns its value, and CHECKED where that is not known."""

    def __init__(self, call: Call, arguments: list[str]) -> None:
        self.shell = call.shell.fork()
        self.arguments = arguments
        self.environment = Object({})
        self.known: dict[str, Value] = {"sys.stdin": call.stdin or CHECKED, "os.name": os.name}
        self.known |= {"sys.argv": Arguments(["main", *arguments]), "os.environ": self.environment}
        self.module = Module("", "__main__")
        self.scope = self.module.fields
        self.commands: list[Function] = []  # Those that a decorator has given a command line.
        self._search_path = [self.shell.cwd]
        self._modules: dict[str, Module] = {}
        self._active: list[ast.AST] = []
        self._returns: list[Value] = []
        self._early_exits = 0  # Jumps that may have been taken.
        self._doubts = 0

    def library_call(self, call: Invocation) -> Value:
        raise NotImplementedError

    def run_main(self, code: str, file: str) -> None:
        self._search_path = [os.path.dirname(file) or self.shell.cwd, self.shell.cwd]
        self._search_path.append(os.path.join(self.shell.cwd, "src"))
        self._run_module(Module(file, "__main__"), code)

    def _run_module(self, module: Module, code: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            self.shell.trace.notes.append(f"{module.file or 'The code'} does not parse as Python.")
            return
        outer, self.module, self.scope = (self.module, self.scope), module, module.fields
        self._may_run(tree.body, is_quiet=True)
        self.module, self.scope = outer

    # Names and modules

    def value(self, node: ast.AST | None) -> Value:
        self.shell.trace.step()
        value: Value | None = self.visit(node) if node else None
        return CHECKED if value is None or len(value) > _MAX_VALUE else value

    def text(self, node: ast.AST | None) -> str:
        return as_text(self.value(node))

    def name(self, node: ast.AST) -> str:
        if isinstance(node, ast.Name):
            return self.module.imports.get(node.id, node.id)
        if isinstance(node, ast.Attribute):
            return f"{self.name(node.value)}.{node.attr}"
        if isinstance(node, ast.Call) and self.name(node.func) == "__import__" and node.args:
            return self.text(node.args[0])
        return ""

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self.module.imports[alias.asname or name] = name
            if self.module.fields["__name__"] == "__main__" and "." not in alias.name:
                self._load(alias.name)  # A script may do its work as it is imported.

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        base = "." * node.level + (f"{node.module}." if node.module else "")
        for alias in node.names:
            self.module.imports[alias.asname or alias.name] = base + alias.name
            if alias.name == "*" and (module := self._load(base.removesuffix("."))):
                self.scope.update({k: v for k, v in module.fields.items() if k[0] != "_"})

    def _load(self, name: str) -> Module | None:
        """A module of the project's own."""
        relative = name.lstrip(".")
        folders = self._search_path
        if level := len(name) - len(relative):
            folders = [os.path.normpath(os.path.join(self.module.file, *[os.pardir] * level))]
        stems = [os.path.join(folder, *relative.split(".")) for folder in folders]
        paths = (stem + end for stem in stems for end in (".py", f"{os.sep}__init__.py"))
        written = self.shell.trace.contents
        path = next((one for one in paths if one in written or os.path.isfile(one)), "")
        if path and path not in self._modules and len(self._modules) < _MAX_MODULES:
            code, self._modules[path] = self.shell.code_in(path), Module(path, name)
            if code != UNKNOWN and len(code) < _MAX_MODULE_BYTES:
                run = partial(self._run_module, self._modules[path], code)
                follow(self.shell.trace, path, path, run)
        return self._modules.get(path)

    def _imported(self, name: str) -> Value:
        if name in self.known:
            return self.known[name]
        parent, _, member = name.rpartition(".")
        module = self._load(parent + "." * (not parent.strip("."))) if "." in name else None
        if module and member in module.fields:
            return module.fields[member]
        if module and member in module.imports and module is not self.module:
            outer, self.module = self.module, module
            value = self._imported(module.imports.pop(member))
            self.module, module.fields[member] = outer, value
            return value
        return self._load(name) or CHECKED

    def visit_Name(self, node: ast.Name) -> Value:
        value = self.scope.get(node.id, self.module.fields.get(node.id))
        if value is None and node.id in self.module.imports:
            return self._imported(self.module.imports[node.id])
        return CHECKED if value is None else value

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        return self._member(self.value(node.value), node)

    def _member(self, owner: Value, node: ast.Attribute) -> Value:
        if isinstance(owner, Object) and node.attr in owner.fields:
            member = owner.fields[node.attr]
            if isinstance(member, Function) and not (isinstance(owner, Module) or owner.native):
                is_static = any("static" in self.name(one) for one in member.node.decorator_list)
                return Function(
                    member.node, member.module, member.scope, None if is_static else owner
                )
            return member
        name = self.name(node)
        if name in self.known or name.partition(".")[0] in self.module.imports.values():
            return self._imported(name)
        if node.attr in ("parent", "parents") and owner != CHECKED:
            parents = [os.path.dirname(self.shell.path(as_text(owner)))]
            while len(parents) < 8:
                parents.append(os.path.dirname(parents[-1]))
            return parents[0] if node.attr == "parent" else parents
        return owner if owner == DOWNLOAD else CHECKED

    def bind(self, target: ast.AST | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.scope[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            is_whole = isinstance(value, list) and len(value) == len(target.elts)
            for index, one in enumerate(target.elts):
                self.bind(one, value[index] if is_whole else CHECKED)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            owner = self.value(target.value)
            key = target.attr if isinstance(target, ast.Attribute) else self.text(target.slice)
            if owner is self.environment:
                self.shell.variables[key] = [as_text(value)]
            elif isinstance(owner, Object):
                owner.fields[key] = as_guess(value) if self._doubts else value

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        value = self.value(node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self.bind(target, value)

    visit_AnnAssign = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.bind(node.target, self.value(ast.BinOp(node.target, node.op, node.value)))

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Value:
        self.bind(node.target, value := self.value(node.value))
        return value

    def visit_withitem(self, node: ast.withitem) -> None:
        self.bind(node.optional_vars, self.value(node.context_expr))

    def visit_Global(self, node: ast.Global) -> None:
        fields = self.module.fields
        fields.update({name: as_guess(fields[name]) for name in node.names if name in fields})

    # Functions

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self.scope[node.name] = function = Function(node, self.module, self.scope)
        decorators = [self.name(getattr(one, "func", one)) for one in node.decorator_list]
        if any(name.endswith((".command", ".group")) for name in decorators):
            self.commands.append(function)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> None:
        """When it is called, and with what, is not followed."""

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        bases = [self.value(base) for base in node.bases]
        fields = {
            k: v for base in bases if isinstance(base, Object) for k, v in base.fields.items()
        }
        outer, self.scope = self.scope, fields
        self._may_run(node.body, is_quiet=True)
        self.scope = outer
        for name, member in fields.items():
            if isinstance(member, Function):
                member.scope = outer
            elif node.decorator_list or node.bases:  # A default, which a constructor may replace.
                fields[name] = as_guess(member)
        outer[node.name] = _Class(fields)

    def visit_Call(self, node: ast.Call) -> Value:
        call = Invocation(self.name(node.func))
        if isinstance(node.func, ast.Attribute):
            call.owner = self.value(node.func.value)
            call.source = ast.unparse(node.func) if node.func.attr == "delete" else ""
            callee = self._member(call.owner, node.func)
        else:
            callee = self.value(node.func)
        for arg in node.args:
            value = self.value(arg)
            call.args += (
                value if isinstance(arg, ast.Starred) and isinstance(value, list) else [value]
            )
        call.keywords = {one.arg or "**": self.value(one.value) for one in node.keywords}
        if self.module.file:
            self.shell.trace.effects.origin = f"{self.module.file}:{node.lineno}"
        if isinstance(call.owner, list) and isinstance(node.func, ast.Attribute):
            return self._change_list(node.func, call.owner, call)
        if isinstance(callee, _Class):
            instance = Object(dict(callee.fields))
            if isinstance(init := instance.fields.get("__init__"), Function):
                self.invoke(Function(init.node, init.module, init.scope, instance), call)
            return instance
        if any(callee is one for one in self.commands) or getattr(callee, "native", "") == "typer":
            from .python_arguments import run_commands

            return run_commands(self, callee)
        return (
            self.invoke(callee, call) if isinstance(callee, Function) else self.library_call(call)
        )

    def _change_list(self, method: ast.Attribute, items: list[str], call: Invocation) -> Value:
        if method.attr in ("append", "extend") and call.args:
            more = call.args[0]
            is_row = isinstance(more, list) and method.attr == "append"
            more = [shlex.join(more)] if is_row else more
            self.bind(method.value, [*items, *(more if isinstance(more, list) else [more])])
        elif method.attr in ("pop", "remove", "insert", "clear"):
            self.bind(method.value, [CHECKED])
        return CHECKED

    def invoke(self, function: Function, call: Invocation) -> Value:
        node = function.node
        if node in self._active:
            return CHECKED
        outer = self.module, self.scope, self._returns, self._early_exits
        self.module, self._returns = function.module, []
        self.scope = {} if function.scope is function.module.fields else dict(function.scope)
        self._bind_parameters(function, call)
        self._active.append(node)
        try:
            follow_body = partial(self._run_function, node.body)
            if file := function.module.file:
                follow(self.shell.trace, node, file, follow_body)
            else:
                follow_body()
            if self._early_exits != outer[3] or not self._returns:
                return as_guess(self._returns[-1]) if self._returns else CHECKED
            return self._returns[-1]
        finally:
            self._active.pop()
            self.module, self.scope, self._returns, self._early_exits = outer

    def _run_function(self, body: Sequence[ast.AST]) -> None:
        early_exits = self._early_exits
        try:
            self._run(body)
        except _Jump:
            pass
        except Exit:
            if self._early_exits == early_exits:
                raise

    def _bind_parameters(self, function: Function, call: Invocation) -> None:
        signature = function.node.args
        names = [arg.arg for arg in signature.posonlyargs + signature.args]
        defaults: list[tuple[str, ast.expr | None]]
        defaults = [*zip(reversed(names), reversed(signature.defaults), strict=False)]
        defaults += zip(
            (arg.arg for arg in signature.kwonlyargs), signature.kw_defaults, strict=True
        )
        bound: dict[str, Value] = dict.fromkeys(names, CHECKED)
        if "**" not in call.keywords:
            bound |= {name: self.value(default) for name, default in defaults}
        args = [function.owner, *call.args] if function.owner else call.args
        if signature.vararg:
            bound[signature.vararg.arg] = [as_text(arg) for arg in args[len(names) :]]
        self.scope |= bound | dict(zip(names, args, strict=False)) | call.keywords

    # Control flow

    def _run(self, body: Sequence[ast.AST]) -> None:
        for statement in body:
            self.value(statement)

    def _may_run(self, body: Sequence[ast.AST], is_quiet: bool = False) -> bool:
        """Run what cannot halt the code around it. Says whether it reached its end."""
        self._doubts += not is_quiet
        try:
            self._run(body)
        except (Exit, _Jump) as halt:
            self._early_exits += isinstance(halt, _Jump)
            return False
        finally:
            self._doubts -= not is_quiet
        return True

    def _either(self, branches: Sequence[Sequence[ast.AST]]) -> None:
        """Run each from the same state. Afterwards, what one of them has set is a guess."""
        before, changes = dict(self.scope), dict[str, Value]()
        for branch in branches:
            if self._may_run(branch):
                changed = {k: v for k, v in self.scope.items() if v is not before.get(k)}
                if changed and not self.shell.trace.alternatives.undoes(before | changes, changed):
                    changes |= changed
            self.scope.update(before)
        self.scope.update({name: as_guess(value) for name, value in changes.items()})

    def visit_Return(self, node: ast.Return) -> None:
        self._returns.append(self.value(node.value) if node.value else values.NULL)
        raise _Jump(node)

    def visit_Break(self, node: ast.Break | ast.Continue) -> None:
        raise _Jump(node)

    visit_Continue = visit_Break

    def visit_Raise(self, node: ast.Raise) -> None:
        self.value(node.exc)
        raise Exit

    def _truth(self, node: ast.AST) -> bool | None:
        value = self.value(node)
        if value == CHECKED and type(value) is str and isinstance(node, ast.Attribute):
            return self._was_asked_for(node.value, node.attr)
        return truth(value)

    def _was_asked_for(self, source: ast.AST, word: str) -> bool | None:
        if not self.module.file:
            return None
        return values.was_asked_for(self.arguments, self.name(source), word)

    def visit_If(self, node: ast.If) -> None:
        outcome = self._truth(node.test)
        if outcome is None:
            self._either([node.body, node.orelse])
        else:
            self._run(node.body if outcome else node.orelse)

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        outcome = self._truth(node.test)
        if outcome is not None:
            return self.value(node.body if outcome else node.orelse)
        first, second = (self._maybe(partial(self.value, one)) for one in (node.body, node.orelse))
        return as_guess(first) if first == second else values.either(self.shell, first, second)

    def _maybe(self, evaluate: Callable[[], Value]) -> Value:
        try:
            return evaluate()
        except Exit:
            return CHECKED

    def visit_While(self, node: ast.While) -> None:
        if self._truth(node.test) is not False:
            self._either([node.body])
            self._either([node.body])  # Now with what the first pass has changed.

    def visit_Try(self, node: ast.Try) -> None:
        halt = None
        try:
            self._run(node.body + node.orelse)
        except (Exit, _Jump) as certain:
            halt = certain
        self._either([handler.body for handler in node.handlers])
        self._run(node.finalbody)
        # After a handler that ends normally, the code below runs whatever the body does.
        goes_on = any(not isinstance(one.body[-1], ast.Raise | ast.Return) for one in node.handlers)
        if halt and not goes_on:
            raise halt
        self._early_exits += isinstance(halt, _Jump)

    def visit_Match(self, node: ast.Match) -> None:
        subject, possible = self.value(node.subject), list[list[ast.stmt]]()
        for case in node.cases:
            options = (
                getattr(case.pattern, "patterns", None)
                if isinstance(case.pattern, ast.MatchOr)
                else None
            )
            literals = [getattr(one, "value", None) for one in options or [case.pattern]]
            is_plain = all(isinstance(one, ast.Constant) for one in literals)
            outcome = values.contains([*map(self.text, literals)], subject) if is_plain else None
            if outcome and not possible and not case.guard:
                return self._run(case.body)
            possible += [case.body] * (outcome is not False)
        return self._either(possible)

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        items, early_exits = self._items(node.iter, node.body), self._early_exits
        for item in items:
            self._bind_item(node.target, item)
            if not is_exact(item) or self._early_exits != early_exits:
                self._either([node.body])
                continue
            try:
                self._run(node.body)
            except (Exit, _Jump) as halt:
                kind = getattr(halt, "node", None)
                if isinstance(kind, ast.Break | ast.Continue) or self._early_exits != early_exits:
                    self._early_exits += not isinstance(kind, ast.Continue)
                else:
                    raise
        self._either([node.orelse])

    visit_AsyncFor = visit_For

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> Value:
        loop, results = node.generators[0], []
        for item in self._items(loop.iter, loop.ifs):
            self._bind_item(loop.target, item)
            if all(self._truth(test) is not False for test in loop.ifs):
                results.append(self.text(node.elt))
        return results

    visit_GeneratorExp = visit_ListComp

    def _bind_item(self, target: ast.AST, item: str) -> None:
        self.bind(target, item)
        if isinstance(target, ast.Tuple) and target.elts:
            self.bind(target.elts[0], as_guess(item))

    def _items(self, source: ast.AST, body: Sequence[ast.AST]) -> list[str]:
        items = self.value(source)
        if not isinstance(items, list) or not (items or isinstance(items, Arguments)):
            return [CHECKED]
        # Which files a condition picks out of a folder is more than we follow.
        tests = [one.test if isinstance(one, ast.If) else one for one in body]
        if not any(map(self._is_filter, tests)):
            return items
        if self.module.file and self.name(getattr(source, "func", source)) == "os.walk":
            return [os.path.join(item, CHECKED) for item in items]
        is_picked = has_glob if self.module.file else lambda name: name == "*"
        return [
            os.path.join(os.path.dirname(item), CHECKED)
            if is_picked(os.path.basename(item))
            else item
            for item in items
        ]

    def _is_filter(self, test: ast.AST) -> bool:
        """Whether it looks at more than a file's type, as `name.endswith(".pyc")` does."""
        if isinstance(test, ast.Call):
            method = self.name(test.func).rpartition(".")[2]
            return method not in ("exists", "isfile", "isdir", "is_file", "is_dir")
        return isinstance(test, ast.expr)

    # Expressions

    def visit_Constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, str):
            return node.value.encode(errors="replace").decode()
        return CHECKED if isinstance(node.value, bytes) else Constant(node.value)

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        items = []
        for element in node.elts:
            value = self.value(element)
            if isinstance(value, str):
                items.append(value)
            else:
                # A list in a list is most often one of several commands.
                items += value if isinstance(element, ast.Starred) else [shlex.join(value)]
        return items

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> Value:
        pairs = zip(node.keys, node.values, strict=True)
        return Object({self.text(key): self.value(value) for key, value in pairs})

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Value:
        return "".join(map(self.text, node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue | ast.Starred | ast.Await) -> Value:
        return self.value(node.value)

    visit_Starred = visit_Await = visit_FormattedValue

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        if isinstance(left, list):
            return [*left, *(right if isinstance(right, list) else [right])]
        if isinstance(node.op, ast.Mod):
            for part in right if isinstance(right, list) else [right]:
                left = left.replace("%s", part, 1)
            return left.replace("%s", CHECKED)
        if isinstance(right, list) or not isinstance(node.op, ast.Add | ast.Div):
            return [CHECKED, *right] if isinstance(right, list) else CHECKED
        return os.path.join(left, right) if isinstance(node.op, ast.Div) else left + right

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not) and isinstance(node.operand, ast.Attribute):
            return values.of_outcome(negated(self._truth(node.operand)))
        value = self.value(node.operand)
        if isinstance(node.op, ast.USub) and isinstance(
            number := getattr(value, "value", 0.0), int
        ):
            return Constant(-number)
        return values.opposite(value) if isinstance(node.op, ast.Not) else CHECKED

    def visit_BoolOp(self, node: ast.BoolOp) -> Value:
        decisive, is_certain = isinstance(node.op, ast.Or), True
        for operand in node.values:
            evaluate = partial(self.value, operand)
            value = evaluate() if is_certain else self._maybe(evaluate)
            if truth(value) is decisive:
                return value if is_certain or isinstance(value, Constant) else CHECKED
            is_certain = is_certain and truth(value) is not None
        return value if is_certain else CHECKED

    def visit_Compare(self, node: ast.Compare) -> Value:
        left, right, *more = (self.value(one) for one in (node.left, *node.comparators))
        kind, outcome = type(node.ops[0]), None
        if more:
            return CHECKED
        if kind in (ast.In, ast.NotIn):
            outcome = values.contains(right, left)
        elif kind not in _ORDERS:
            outcome = values.is_equal(left, right)
            if outcome is None and type(left) is str and left == CHECKED:
                outcome = self._was_asked_for(node.left, as_text(right))
        elif all(isinstance(getattr(one, "value", None), int) for one in (left, right)):
            outcome = _ORDERS[kind](*(getattr(one, "value", 0) for one in (left, right)))
        is_negated = kind in (ast.NotIn, ast.NotEq, ast.IsNot)
        return values.of_outcome(negated(outcome) if is_negated else outcome)

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        items = self.value(node.value)
        if isinstance(node.slice, ast.Slice):
            start = getattr(node.slice.lower, "value", None)
            is_tail = isinstance(start, int) and not (node.slice.upper or node.slice.step)
            return type(items)(items[start:]) if is_tail and isinstance(items, list) else CHECKED
        key = self.value(node.slice)
        if items is self.environment:
            return values.variable(self.shell, as_text(key), CHECKED)
        if isinstance(items, Object):
            return items.fields.get(as_text(key), CHECKED)
        index = getattr(key, "value", None)
        is_there = (
            isinstance(items, list) and isinstance(index, int) and -len(items) <= index < len(items)
        )
        return items[index or 0] if is_there else CHECKED
