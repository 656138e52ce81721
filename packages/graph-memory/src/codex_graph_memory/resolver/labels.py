"""Which parameter each argument fills, where arguments have labels."""

from __future__ import annotations

from collections.abc import Sequence

from ..expressions import TRAILING, UNKNOWN, Signature

# For each parameter: its label, whether it is optional, and whether it is variadic.
Labels = Sequence[tuple[str, bool, bool]]


def aligned(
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
    parameters = (*(types[position] for position in filled), *[UNKNOWN] * is_loose)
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
            fitting = (required or closures if is_last else sorted(required + closures)) or [*rest][
                -1:
            ]
        else:
            fitting = [each for each in rest if declared[each][0] == label]
        if not fitting:
            return None
        filled.append(fitting[0])
    return filled
