"""What one call or reference leads to, wherever in its file it stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .. import expressions as ex
from .._hookline.core.text import plural
from ..expressions import Expr, Parameters, Shape
from ..facts import ABSTRACT, CALL, CONSTRUCTOR, STATIC, TYPE, is_prelude
from ..languages.base import nearest
from . import classes
from .evaluator import Evaluator
from .members import constructors_of, member
from .overloads import choose_overloads, takes
from .values import (
    UNKNOWN,
    Function,
    Instance,
    Missing,
    Namespace,
    Outside,
    Slot,
    Space,
    Super,
    Type,
    Value,
    functions_in,
    is_found,
    options,
    upper_bound,
)

# A definition's path and key.
Target = tuple[str, str]
Arguments = tuple[Expr, ...] | None


class Link(NamedTuple):
    kind: str
    target: Target
    resolution: str
    known: bool = True


class Unresolved(NamedTuple):
    reason: str
    name: str = ""  # empty for the name as it is written
    owner: Target | None = None


class Outcome(NamedTuple):
    links: list[Link]
    unresolved: Sequence[Unresolved] = ()
    # Where a call cannot fit its callee: that callee, and what is wrong.
    mismatch: tuple[Target, str] | None = None


# Names that Python or Django gives every module or model.
_SUPPLIED = ("__file__", "__name__", "__path__", "__dict__", "__doc__", "__module__", "objects")
_MAX_NAMESAKES = 6
_POSSIBLE = Unresolved("receiver")
_NO_OUTCOME, _ONLY_POSSIBLE = Outcome([]), Outcome([], [_POSSIBLE])


def definition_of(value: Value) -> Target | None:
    """The project's definition that a value is, if it is one."""
    if isinstance(value, Type):
        value = upper_bound(value.of)
        if not isinstance(value, Instance):
            return None
    elif not isinstance(value, (Function, Slot)):
        return None
    return None if value.key is None or is_prelude(value.path) else (value.path, value.key)


def definitions_in(value: Value) -> list[Target]:
    return [target for option in options(value) if (target := definition_of(option))]


def missing(found: Missing) -> list[Unresolved]:
    if found.name[:1] in ("", ":") or found.name in _SUPPLIED:
        return []
    owner = None if found.path is None or is_prelude(found.path) else (found.path, found.key)
    return [Unresolved("missing", found.name.rpartition(" ")[2], owner)]


class Name:
    """An expression that has been looked up. `owner` is what it is a member of, if anything."""

    __slots__ = ("ev", "expr", "located", "name", "owner", "path")

    owner: Value | None

    def __init__(self, ev: Evaluator, path: str, expr: Expr) -> None:
        self.ev, self.path, self.expr = ev, path, expr
        if expr[0] == "member":
            self.name: str = expr[2]
            self.owner, self.located = ev.member_of(path, expr)
        else:
            self.owner, self.name, self.located = None, "", ev.locate(path, expr)

    def reference(self, is_write: bool = False) -> Outcome:
        located = self.located
        if type(located) is Namespace or self.owner is UNKNOWN:
            return _NO_OUTCOME
        fields = self._fields()
        links = [self._link("references", each) for each in definitions_in(located) + fields]
        if links or is_write:
            return Outcome(links)
        if type(located) is Missing:
            is_type = located.name.startswith(TYPE)  # the standard library's need no import
            return Outcome(links, missing(located) if located.path and not is_type else ())
        if self.owner is not None and not is_found(located):
            return Outcome(links, _inherited(self.ev, self.owner, self.name))
        return Outcome(links)

    def framework_link(self, how: str, is_possible: bool) -> Outcome:
        """Of several definitions with one name, none is known to be meant. A `union` means all."""
        if not is_possible and (self.owner is UNKNOWN or type(self.located) is Missing):
            return _NO_OUTCOME
        ev, found = self.ev, options(self.located)
        named = definitions_in(self.located)
        named += [
            (o.path, "") for o in found if type(o) is Namespace and o.path in ev.tables.file_ids
        ]
        called = [link.target for link in self._callees(ev.read(self.located), None)]
        targets = dict.fromkeys(named + called + self._fields())
        known = len(set(named)) < 2 or self.expr[0] == "union"
        is_useful = known or len(named) <= _MAX_NAMESAKES
        links = [Link("references", each, how, known) for each in targets if is_useful]
        return Outcome(links, [_POSSIBLE] if is_possible and not links and UNKNOWN in found else ())

    def call(self, arguments: Arguments, shape: Shape | None) -> Outcome:
        ev, expr, located = self.ev, self.expr, self.located
        if self.owner is UNKNOWN:
            return _ONLY_POSSIBLE
        fields = [self._link("references", each) for each in self._fields()]
        if not is_found(located):
            return Outcome(fields, self._failures())
        callee = ev.read(located)
        links = list(self._callees(callee, arguments))
        has_callee = bool(links)
        for slot in options(located):
            if isinstance(slot, Slot) and (target := definition_of(slot)):
                # After `send = wrap(...)`, all that is known of `send()` is that it calls `send`.
                is_callee = not has_callee and ev.tables.definition(*target).kind == "variable"
                links.append(self._link("calls" if is_callee else "references", target))
        language = ev.tables.language(self.path)
        unresolved = []
        if language.implicit_interfaces and _is_abstract(ev, links):
            unresolved.append(_POSSIBLE)  # any method of that name may be the one that runs
        mismatch = None
        if shape is not None and not fields:
            if language.counts_arguments:
                mismatch = self._wrong_count(shape[0])
            elif expr[0] not in ("top", "member", "symbol"):
                pass  # such as what `bind` gives
            elif type(located) is Function:
                mismatch = self._wrong_arguments(located, shape)
            elif type(located) is Type and type(located.of) is Instance:
                return self._construction(located.of, links, shape)
        return Outcome(links + fields, unresolved, mismatch)

    def _failures(self) -> list[Unresolved]:
        expr, found = self.expr, options(self.located)
        failures = [each for option in found if type(option) is Missing for each in missing(option)]
        # As in a mixin, a subclass may supply what `self` lacks.
        is_own = type(self.located) is Missing and expr[0] == "member" and expr[1][0] == "this"
        if is_own or (UNKNOWN in found and expr[0] in ("member", "first", "generic", "labelled")):
            failures.append(_POSSIBLE)
        return failures

    def _callees(self, callee: Value, arguments: Arguments) -> Iterator[Link]:
        ev, path = self.ev, self.path
        chosen, known = _choose(ev, path, callee, arguments)
        for option in map(upper_bound, chosen):
            called = member(ev, option, CALL) if isinstance(option, Instance) else option
            if target := definition_of(called):
                yield (
                    self._link("calls", target)
                    if known
                    else Link("calls", target, "overload", False)
                )
            if isinstance(option, Type):
                found = constructors_of(ev, option)
                constructors, is_sure = _choose(ev, path, found, arguments)
                for target in filter(None, map(definition_of, constructors)):
                    yield Link("references", target, "type" if is_sure else "overload", is_sure)

    def _link(self, kind: str, target: Target) -> Link:
        ev, path, owner = self.ev, self.path, self.owner
        if type(owner) is Namespace:
            return Link(kind, target, "import")
        expr = self.expr[1] if self.expr[0] == "generic" else self.expr
        while expr[0] == "first":
            found = (each for each in expr[1] if is_found(ev.locate(path, each)))
            expr = next(found, expr[1][0] if self._fields() else ex.UNKNOWN)
        while expr[0] in ("labelled", "generic"):
            expr = expr[1]
        if expr[0] not in ("member", "first_member"):
            return Link(kind, target, "scope" if target[0] == path else "import")
        receiver = expr[1][1] if expr[1][0] == "class_of" else expr[1]
        if receiver[0] in ("this", "parent"):
            return Link(kind, target, "self")
        is_module = isinstance(owner or ev.value(path, receiver), (Namespace, Space))
        return Link(kind, target, "import" if is_module else "type")

    def _fields(self) -> list[Target]:
        if self.owner is not None:
            located = self.located
            if type(located) is Function and located.key and located.key.endswith("." + self.name):
                return []
            return fields_of(self.ev, self.owner, self.name)
        if self.expr[0] == "first_member":
            return fields_of(self.ev, self.ev.value(self.path, self.expr[1]), self.expr[2][0])
        for option in self.expr[1] if self.expr[0] == "first" else ():
            name = Name(self.ev, self.path, option)
            if (fields := name._fields()) or is_found(name.located):
                return fields
        return []

    def _wrong_count(self, count: int) -> tuple[Target, str] | None:
        ev, located = self.ev, self.located
        owner = self._receiver()
        if type(owner) is Type and ev.tables.language(self.path).implicit_interfaces:
            return None  # Go's `Type.Method(receiver)`
        made = None
        if type(located) is Type and ev.tables.language(self.path).overloads:
            owner, made, located = None, definition_of(located), member(ev, located.of, CONSTRUCTOR)
        functions = functions_in(located)
        if len(functions) != len(options(located)) or any(takes(f, count) for f in functions):
            return None
        target = definition_of(functions[0])
        if target is None or (owner is not None and not _is_wholly_seen(ev, owner)):
            return None
        class_key = target[1].rpartition(".")[0]
        if made and made != (target[0], class_key):
            return None  # a constructor is not inherited, so the class has one that is not written
        if class_key and ev.tables.definition(target[0], class_key).parameters == ():
            return None  # it has members that are not written out
        if len(functions) > 1:
            return target, f"no overload takes {plural(count, 'argument')}"
        return target, f"takes {plural(functions[0].signatures[0][1], 'argument')}, given {count}"

    def _receiver(self) -> Value | None:
        if self.expr[0] != "first":
            return self.owner
        names = (Name(self.ev, self.path, option) for option in self.expr[1])
        return next((name.owner for name in names if is_found(name.located)), None)

    def _wrong_arguments(self, function: Function, shape: Shape) -> tuple[Target, str] | None:
        if (target := definition_of(function)) is None:
            return None
        definition = self.ev.tables.definition(*target)
        if not (parameters := definition.parameters):
            return None
        owner = self.owner and upper_bound(self.owner)
        if definition.kind == "function":
            # A function that a class holds is bound to its instances.
            is_plain = owner is None or isinstance(owner, Namespace)
        else:  # `Base.method(self)` gives one more
            is_plain = isinstance(owner, (Instance, Super)) or (
                type(owner) is Type and not parameters[6]
            )
        problem = is_plain and problem_with(parameters, shape)
        if not problem or (
            owner and _may_fit_an_override(self.ev, owner, self.name, target, shape)
        ):
            return None
        return target, problem

    def _construction(self, made: Instance, links: list[Link], shape: Shape) -> Outcome:
        """Without a constructor of its own, as a dataclass or a model, keywords name fields."""
        ev, mismatch = self.ev, None
        for ancestor in classes.lineage(ev, made):
            if type(base := ancestor.value) is not Instance or is_prelude(base.path):
                break
            if (parameters := ev.tables.definition(base.path, base.key).parameters) is not None:
                if parameters and (problem := problem_with(parameters, shape)):
                    mismatch = links[-1].target, problem
                break
        unresolved: list[Unresolved] = []
        for keyword in shape[1] if len(links) == 1 else ():
            fields = fields_of(ev, made, keyword)
            links += [Link("references", each, "type") for each in fields]
            if not fields:
                unresolved += _inherited(ev, made, keyword)
        return Outcome(links, unresolved, mismatch)


def protocol(ev: Evaluator, path: str, receiver: Expr, methods: str) -> Outcome:
    found = ev.value(path, receiver)
    if found is UNKNOWN or isinstance(found, Outside):
        return _NO_OUTCOME
    targets = [
        target
        for option in map(upper_bound, options(found))
        if type(option) is Instance and not is_prelude(option.path)
        for method in methods.split()
        for target in definitions_in(member(ev, option, method))
    ]
    return Outcome([Link("references", target, "protocol") for target in targets])


def fields_of(ev: Evaluator, owner: Value, name: str) -> list[Target]:
    """The field that `owner.name` is, for each class that `owner` may be of."""
    targets = []
    for option in options(owner):
        of = upper_bound(option.of if type(option) is Type else option)
        if type(of) is not Instance or is_prelude(of.path):
            continue
        for ancestor in classes.lineage(ev, of):
            base, names = ancestor.value, ancestor.names
            if names is None or not isinstance(base, Instance):
                continue
            is_here = name in names or STATIC + name in names
            if is_here or ancestor.space:
                key = f"{base.key}.{name}"
                if not is_prelude(base.path) and ev.tables.is_field(base.path, key):
                    targets.append((base.path, key))
                elif not is_here:
                    continue
                break
    return targets


def problem_with(parameters: Parameters, shape: Shape) -> str | None:
    positional, required, by_keyword, required_keywords, has_star, has_stars, _ = parameters
    count, keywords = shape
    if count > len(positional) and not has_star:
        bound = "at most " if required < len(positional) else ""
        return f"takes {bound}{plural(len(positional), 'argument')}, given {count}"
    for keyword in keywords:
        if keyword not in by_keyword and not has_stars:
            return f"no parameter '{keyword}'"
        if keyword in by_keyword and keyword in positional[:count]:
            return f"'{keyword}' is given twice"
    for name in positional[count:required] + required_keywords:
        if name not in keywords:
            return f"missing argument '{name}'"
    return None


def _may_fit_an_override(
    ev: Evaluator, owner: Value, name: str, method: Target, shape: Shape
) -> bool:
    """A call of an abstract method fails only if it fits none of those that run in its place."""
    of = upper_bound(owner.of) if type(owner) is Type else owner
    if type(of) is not Instance or ev.tables.entry(*method, ABSTRACT) is None:
        return False
    for subclass in classes.subclasses(ev, of):
        override = member(ev, subclass, name)
        target = definition_of(override) if type(override) is Function else None
        parameters = target and ev.tables.definition(*target).parameters
        if not parameters or problem_with(parameters, shape) is None:
            return True
    return False


def _inherited(ev: Evaluator, owner: Value, name: str) -> list[Unresolved]:
    """For a member that none of the project's classes has in the owner's line of descent."""
    of = upper_bound(owner.of if type(owner) is Type else owner)
    if type(of) is not Instance or is_prelude(of.path) or name in _SUPPLIED:
        return []
    for ancestor in classes.lineage(ev, of):
        if ancestor.space or (ancestor.names and {name, STATIC + name} & ancestor.names.keys()):
            return []
    return [Unresolved("inherited", name.rpartition(" ")[2], (of.path, of.key))]


def _is_wholly_seen(ev: Evaluator, owner: Value) -> bool:
    """Whether no base from a library may add an overload."""
    of = upper_bound(owner.of if isinstance(owner, (Type, Super)) else owner)
    if not isinstance(of, Instance):
        return isinstance(of, (Space, Namespace))
    return all(a.names is not None and not a.is_builtin for a in classes.lineage(ev, of))


def _is_abstract(ev: Evaluator, links: list[Link]) -> bool:
    owners = [(link.target[0], link.target[1].rpartition(".")[0]) for link in links]
    return any(key and ev.tables.definition(path, key).kind == "interface" for path, key in owners)


def _choose(
    ev: Evaluator, path: str, callee: Value, arguments: Arguments
) -> tuple[Sequence[Value], bool]:
    """The callees, and whether each is certain rather than one of several overloads."""
    found = options(callee)
    if not ev.tables.language(path).overloads:
        return found, True
    if functions := functions_in(callee):
        given = None if arguments is None else ev.values(path, arguments)
        return choose_overloads(ev, path, functions, given)
    # Of two classes with one full name, the caller is built with the nearer.
    paths = nearest(path, [target[0] for target in definitions_in(callee)])
    chosen = [each for each in found if (target := definition_of(each)) and target[0] in paths]
    return chosen or found, len(set(paths)) < 2
