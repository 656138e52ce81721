"""pytest's fixtures, which give a test its arguments by name."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import text
from .context import Context
from .modules import CONFTEST

_FUNCTION = "fixture "
_VALUE = "provided "
_CONFTESTS_SEARCHED = 3


def provide(body: Context) -> None:
    """Offer the fixture whose body has just been walked."""
    function = body.scope.symbol
    if function.parent is None or function.parent.kind not in ("file", "class"):
        return
    returned = ex.call(function.expr)
    provided = ex.element(returned) if body.yielded else returned
    body.facts.add_member(function.parent, _FUNCTION + function.name, function.expr)
    body.facts.add_member(function.parent, _VALUE + function.name, provided)


def asks_for(function: Node, name: str, decorators: set[str]) -> bool:
    """Whether pytest fills the parameter `name` from a fixture."""
    if "fixture" in decorators:
        return True
    if not text(function.child_by_field_name("name")).startswith("test"):
        return False
    if "patch" in decorators or "object" in decorators:  # unittest.mock passes arguments too
        return False
    decorated = function.parent if "parametrize" in decorators else None
    marks = [child for child in decorated.children if child != function] if decorated else []
    return not any(name in text(mark).partition("[")[0] for mark in marks)


def request(body: Context, parameter: Node, name: str) -> Expr:
    """Record that a test or fixture uses the fixture `name`, and return what that provides."""
    body.facts.add_reference(body.scope, parameter, _nearest(body, _FUNCTION, name))
    return _nearest(body, _VALUE, name)


def _nearest(body: Context, prefix: str, name: str) -> Expr:
    facts, key = body.facts, prefix + name
    places = []
    if name != body.scope.symbol.name:  # a fixture that names itself wraps the one further out
        if body.attributes:
            places.append(facts.member(ex.this(body.attributes.owner.key), key))
        places.append(ex.top(key))
    places += [ex.member(ex.module(f"{CONFTEST}{n}"), key) for n in range(_CONFTESTS_SEARCHED)]
    return ex.first(ex.UNKNOWN, *places)
