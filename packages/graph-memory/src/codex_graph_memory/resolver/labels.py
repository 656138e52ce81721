"""Kotlin's and Swift's calls: members and extensions in one lookup, labels, and lambdas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import expressions as ex
from ..expressions import GETTER, TRAILING, Expr, Signature
from ..facts import CONSTRUCTOR, EXTENSION, EXTENSIONS, LABELS, is_prelude
from .calls import parameter_type, signatures_of
from .members import from_prelude, member
from .overloads import MISMATCH, distance, erased, is_overridden, parameter_at, takes
from .values import (
    ABSENT,
    NOTHING,
    UNKNOWN,
    Construction,
    Function,
    Missing,
    Outside,
    Slot,
    Space,
    Type,
    Value,
    closest,
    first_found,
    functions_in,
    is_found,
    options,
    union,
)

if TYPE_CHECKING:
    from .evaluator import Evaluator

# For each parameter: its label, whether it is optional, and whether it is variadic.
Labels = Sequence[tuple[str, bool, bool]]


def select(ev: Evaluator, path: str, owner: Value, expr: Expr) -> Value:
    _, _, name, names, extensions = expr
    if owner is ABSENT:  # the receiver of a lambda that has none
        return Missing(name)
    if type(owner) is Missing or owner is NOTHING:
        owner = Outside(owner.name) if type(owner) is Missing else UNKNOWN
    if names[-1].startswith(GETTER):
        getters = functions_in(member(ev, owner, names[-1].removeprefix(GETTER), path))
        if slots := [Slot(f.path, f.key or "", f.bindings) for f in getters if takes(f, 0)]:
            return slots[0]
        names = names[:-1]
    found = first_found(member(ev, owner, each, path) for each in names)
    own = functions_in(found)
    if extensions is None:
        family = ev.tables.language(path).family
        if type(found) is Missing:  # an optional value has the type of what it wraps
            found = first_found([found, member(ev, Space(family, "type Optional"), name)])
        if not isinstance(found, Outside):
            return found if functions_in(found) else closest(path, found)
        # The library's class may inherit from one that the project extends.
        return UNKNOWN if ev.tables.published(family, EXTENSIONS, name) else found
    if is_found(found) and not own:
        return found
    standard = from_prelude(ev, path, EXTENSION + name)
    added = _extensions_of(ev, owner, ev.locate(path, extensions), standard is not None)
    if standard and not added:
        added = [_on_receiver(ev, each, owner) for each in options(standard)]
    return union([*own, *(f for f in added if not is_overridden(ev, f, own))]) if added else found


def _extensions_of(ev: Evaluator, owner: Value, visible: Value, is_standard: bool) -> list[Value]:
    """Those of the project's extensions whose receiver is nearest to `owner`."""
    ranked = [
        (distance(ev, receiver := _receiver_of(ev, each), owner), erased(receiver), each)
        for each in options(visible)
        if isinstance(each, (Function, Slot)) and each.key and not is_prelude(each.path)
    ]
    if sure := [entry for entry in ranked if entry[0] not in (None, MISMATCH)]:
        chosen = [entry for entry in sure if entry[0] == min(each[0] or 0 for each in sure)]
    else:
        # The type of `owner` is not known, but the name is in scope and only one type has it.
        chosen = [entry for entry in ranked if entry[0] is None and not is_standard]
        chosen = chosen if all(entry[1] == chosen[0][1] for entry in chosen) else []
    return [_on_receiver(ev, each, owner) for _, _, each in chosen]


def _receiver_of(ev: Evaluator, extension: Function | Slot) -> Value:
    signatures = ev.tables.definition(extension.path, extension.key or "").signatures
    parameters = signatures[0][0] if signatures else ()
    return ev.value(extension.path, parameters[0]) if parameters else UNKNOWN


def _on_receiver(ev: Evaluator, extension: Value, owner: Value) -> Value:
    if not isinstance(extension, (Function, Slot)):
        return extension
    return ev.applied_to(extension, _receiver_of(ev, extension), owner)


def with_labels(ev: Evaluator, path: str, callee: Value, labels: Sequence[str]) -> Value:
    is_strict = ev.tables.language(path).labels
    if is_strict and isinstance(callee, (Missing, Outside)):  # an extension may add initializers
        added = member(ev, Space(ev.tables.language(path).family, callee.name), CONSTRUCTOR)
        fitting = with_labels(ev, path, added, labels) if is_found(added) else UNKNOWN
        return fitting if is_found(fitting) else callee
    kept: list[Value] = []
    for each in options(callee):
        if isinstance(each, Type) and not each.parameters:
            found = with_labels(ev, path, member(ev, each.of, CONSTRUCTOR, path), labels)
            kept.append(Construction(each.of, (), found))
        elif not (isinstance(each, Function) and each.key and each.signatures):
            kept.append(each)
        elif declared := ev.tables.entry(each.path, each.key, LABELS):
            if signature := _aligned(each.signatures[0], declared[1], labels, is_strict):
                kept.append(Function(each.path, each.key, (signature,), each.bindings))
        elif takes(each, len(labels)):
            kept.append(each)
    if is_strict and len(kept) > 1:  # a protocol's requirement stands for its default
        own = [f for f in functions_in(union(kept)) if not _is_in_extension(ev, f)]
        kept = [f for f in kept if f in own or not is_overridden(ev, f, own)]
    return union(kept) if kept else UNKNOWN


def _is_in_extension(ev: Evaluator, function: Function) -> bool:
    return ev.tables.definition(function.path, function.key or "").value != ex.UNKNOWN


def _aligned(
    signature: Signature, declared: Labels, given: Sequence[str], is_strict: bool
) -> Signature | None:
    """The signature with its parameters in the order of a call's arguments, if the call fits."""
    types = signature[0]
    filled = _in_order(declared, given, signature) if is_strict else _by_name(declared, given)
    if filled is None:
        return None
    left = [each for position, each in enumerate(declared) if position not in filled]
    if not all(is_optional or is_variadic for _, is_optional, is_variadic in left):
        return None
    # One that is left over tells that the call relies on a default, which makes it a worse fit.
    is_loose = bool(left) or signature[2]
    parameters = (*(types[position] for position in filled), *[ex.UNKNOWN] * is_loose)
    return (parameters, len(filled), False, *signature[3:])


def _by_name(declared: Labels, given: Sequence[str]) -> list[int] | None:
    """Kotlin: any parameter may be named, in any order, and a trailing lambda fills the last."""
    names = [name for name, _, _ in declared]
    filled: list[int] = []
    position = 0
    for label in given:
        if label:
            if label not in names and not (label == TRAILING and names):
                return None
            position = len(names) - 1 if label == TRAILING else names.index(label)
        if position >= len(names) or (position in filled and not declared[position][2]):
            return None
        filled.append(position)
        position += not declared[position][2]
    return filled


def _in_order(declared: Labels, given: Sequence[str], signature: Signature) -> list[int] | None:
    """Swift: labels are part of the name, and only a parameter with a default may be skipped."""
    filled: list[int] = []
    for label in given:
        if filled and not label and declared[filled[-1]][2]:
            filled.append(filled[-1])
            continue
        rest = range(filled[-1] + 1 if filled else 0, len(declared))
        if label == TRAILING:
            required = [each for each in rest if not any(declared[each][1:])]
            closures = [each for each in rest if signature[0][each][0] == "function"]
            is_last = given[-1] == TRAILING
            fitting = (required or closures) if is_last else sorted(required + closures)
            fitting = fitting or list(rest[-1:])
        else:
            fitting = [each for each in rest if declared[each][0] == label]
        if not fitting:
            return None
        filled.append(fitting[0])
    return filled


def lambda_receiver(ev: Evaluator, function_type: Value) -> Value:
    function = next(iter(options(function_type)))
    if isinstance(function, Function) and function.key is None and len(function.signatures) == 2:
        return parameter_at(ev, function, function.signatures[1], 0)
    return ABSENT


def implicit_parameter(ev: Evaluator, path: str, expr: Expr) -> Value:
    function_type = ev.value(path, expr[1])
    ways = signatures_of(ev, function_type)
    has_none = ways and not ways[0][1][0]
    return ev.value(path, expr[2]) if has_none else parameter_type(ev, function_type, 0)
