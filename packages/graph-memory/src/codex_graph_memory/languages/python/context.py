"""Where in a Python file the walk is, and what each name holds there."""

from __future__ import annotations

from ... import expressions as ex
from ...expressions import Expr
from ...facts import Facts, Scope, Symbol

Names = dict[str, Expr]

_HAS_PATHS = "."  # among the names once a dotted path is, to spare most assignments a search
_REFINEMENTS = ("narrowed", "excluded", "guarded")


class Attributes:
    """The names that a class ends up with, gathered from all its assignments."""

    def __init__(self, facts: Facts, owner: Symbol) -> None:
        self.owner = owner
        self.names = facts.members.setdefault(owner.key, {})
        self.is_enum = False
        self.methods: dict[str, Symbol] = {}
        self._declared: set[str] = set()

    def define(self, name: str, definition: Expr) -> None:
        """A method or inner class. One in each branch of an `if` gives the name both."""
        if self.names.get(name, ex.UNKNOWN)[0] == "symbol":
            definition = ex.union([self.names[name], definition])
        self.declare(name, definition)

    def declare(self, name: str, value: Expr) -> None:
        self.names[name] = ex.bounded(value)
        self._declared.add(name)

    def assign(self, name: str, value: Expr) -> None:
        if name not in self._declared:
            earlier = self.names.get(name)
            self.names[name] = value if earlier is None else ex.bounded(ex.union([earlier, value]))


class Context:
    """One module, class or function body. `scope.names` follows the flow of its statements."""

    def __init__(self, facts: Facts, scope: Scope, outer: Context | None) -> None:
        self.facts = facts
        self.scope = scope
        self.outer = outer
        # In a class body and its methods: the class. In a method: also the name of `self`.
        self.attributes: Attributes | None = None
        self.receiver: str | None = None
        self.declared: Names = {}
        self.globals: set[str] = set()
        self.overloads: dict[str, Symbol] = {}
        self.variables: dict[str, Symbol] = {}
        self.assigned: set[str] = set()
        self._history: list[tuple[str, Expr]] = []
        self._closure: Scope | None = None
        self.returned: list[Expr] = []
        self.yielded: list[Expr] = []
        self.type_names: Names = {}  # a class's type parameters, which its methods see

    @property
    def is_module(self) -> bool:
        return self.outer is None

    @property
    def is_class(self) -> bool:
        return self.scope.symbol.kind == "class"

    def closure(self) -> Scope:
        """The scope that a function defined here sees, which is never a class's."""
        context = self
        while context.is_class and context.outer is not None:
            context = context.outer
        if context.is_module:
            return self.facts.scope
        context._closure = context._closure or Scope(context.scope.symbol, context.scope.outer)
        return context._closure

    def begin(self) -> None:
        self._history = list(self.scope.names.items())

    def finish(self) -> None:
        """An inner function may run at any time, so it sees all that a name has ever held."""
        if self._closure is None:
            return
        held: dict[str, list[Expr]] = {}
        for name, value in self._history:
            held.setdefault(name, []).append(value)
        for name, values in held.items():
            self._closure.bind(name, self.declared.get(name) or ex.union(values))

    def module(self) -> Context:
        return self if self.outer is None else self.outer.module()

    def enclosing_class(self) -> Attributes | None:
        context: Context | None = self
        while context is not None and context.attributes is None:
            context = context.outer
        return context.attributes if context else None

    def export(self, name: str, value: Expr) -> None:
        self.facts.add_member(self.facts.file, name, value)

    def bind(self, name: str, value: Expr) -> None:
        self.bind_bounded(name, ex.bounded(value))

    def bind_bounded(self, name: str, value: Expr) -> None:
        self.scope.names[name] = value
        self._history.append((name, value))
        self.forget_paths(name)

    def forget_paths(self, name: str) -> None:
        names = self.scope.names
        # What was known of `name.x` was known of the old value.
        if _HAS_PATHS in names:
            for path in [path for path in names if path.startswith(name + ".")]:
                del names[path]

    def refine(self, path: str, value: Expr) -> None:
        """Note what a name or a dotted path is known to be from here on."""
        if "." in path:
            self.scope.names[_HAS_PATHS] = ex.UNKNOWN
        self.scope.bind(path, value)

    def fork(self) -> Names:
        return dict(self.scope.names)

    def join(self, branches: list[Names]) -> bool:
        """Continue after some branches. False if none of them gets here."""
        if not branches:
            return False
        joined = branches[0]
        for branch in branches[1:]:
            for name in [name for name in joined if name not in branch]:
                self._join_partial(joined, name, joined[name])
            for name, value in branch.items():
                if name not in joined:
                    self._join_partial(joined, name, value)
                elif joined[name] is not value:
                    joined[name] = _either(joined[name], value)
        self.scope.names = joined
        return True

    def _join_partial(self, joined: Names, name: str, value: Expr) -> None:
        """Join a name that only some branches bind or narrow."""
        if name != _HAS_PATHS and ("." in name or value[0] in _REFINEMENTS):
            joined.pop(name, None)
        else:
            joined[name] = value


def _either(one: Expr, other: Expr) -> Expr:
    """What tests showed about one value is forgotten where their branches meet."""
    plain = _unrefined(one)
    return plain if plain is _unrefined(other) else ex.bounded(ex.union([one, other]))


def _unrefined(value: Expr) -> Expr:
    while value[0] in _REFINEMENTS:
        value = value[1]
    return value
