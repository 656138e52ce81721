"""What a collection or a promise holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..facts import ELEMENT, ITEM
from . import members
from .values import (
    UNKNOWN,
    Instance,
    Missing,
    Outside,
    Tuple,
    Type,
    Union,
    Value,
    union,
    upper_bound,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator


def element(ev: Evaluator, collection: Value) -> Value:
    return _content(ev, collection, ELEMENT, None)


def item(ev: Evaluator, collection: Value, position: int | None) -> Value:
    return _content(ev, collection, ITEM, position)


def _content(ev: Evaluator, collection: Value, name: str, position: int | None) -> Value:
    match upper_bound(collection):
        case Union(parts):
            return union([_content(ev, part, name, position) for part in parts])
        case Tuple(parts) if position is not None:
            return parts[position] if -len(parts) <= position < len(parts) else UNKNOWN
        case Tuple(parts):
            return union(parts)
        case Outside(arguments=arguments):
            return arguments[-1] if arguments else UNKNOWN
        case Type(of=Instance() as of) if name == ELEMENT:  # the members of an enumeration
            return of
        case Type() as generic:  # `Box[int]` is still Box
            return generic
    found = ev.read(members.member(ev, collection, name))
    if isinstance(found, Outside) and found.arguments:  # which may hold the project's objects
        return found
    return UNKNOWN if isinstance(found, (Missing, Outside)) else found


def unwrapped(ev: Evaluator, value: Value, name: str) -> Value:
    """What a promise or the like holds. Any other value stands for itself."""
    match upper_bound(value):
        case Union(parts):
            return union([unwrapped(ev, part, name) for part in parts])
        case Outside(arguments=arguments):
            return arguments[0] if arguments else UNKNOWN
        case Instance():
            found = ev.read(members.member(ev, value, name))
            return value if isinstance(found, (Missing, Outside)) else found
    return value
