"""The value of `[ ... ]` and `[[ ... ]]`: true, false, or None where it cannot be known."""

from __future__ import annotations

import operator
import os
import re

from .._hookline.core.shell import Parameter
from .effects import Run
from .markers import CHECKED, UNKNOWN, is_known
from .paths import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .._hookline.core.shell import Word
    from .expansion import Expander
    from .state import Shell

_NUMERIC = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
_MAX_TERMS = 200


class _Operator(str):
    """One character of `&&`, `||` or a bracket in `[[ ... ]]`, as opposed to such text."""


def run_test(expand: Expander, words: list[Word], operators: list[tuple[int, str]]) -> None:
    shell = expand.shell
    shell.has_guessed = False
    terms = [expand.text(word) for word in words if word.source != "]"]
    shell.trace.effects.append(Run(["test", *terms], shell.cwd, False))
    for position, char in reversed(operators):
        terms.insert(position, _Operator(char))
    pending = terms[::-1]
    outcome = _either(shell, pending)
    shell.expected = None if expand.unset_when_typed or pending else outcome
    shell.succeeded = None if shell.has_guessed else shell.expected
    whole = [word.parts[0] for word in words if len(word.parts) == 1]
    names = [part.name for part in whole if isinstance(part, Parameter)]
    shell.unset_names = tuple(name for name in names if name in expand.unset)
    if shell.succeeded is None:
        note_checked(shell, names)


def note_checked(shell: Shell, names: Iterable[str]) -> None:
    """After `[ -n "$DIR" ]` or `[ -d "$DIR" ]`, an empty `DIR` has been thought of."""
    for name in names:
        if name.isidentifier() and shell.value(name) in ("", UNKNOWN):
            shell.variables[name] = [CHECKED]


def any_of(outcomes: Iterable[bool | None]) -> bool | None:
    found = set(outcomes)
    return True if True in found else None if None in found else False


def all_of(outcomes: Iterable[bool | None]) -> bool | None:
    found = set(outcomes)
    return False if False in found else None if None in found else True


def negated(outcome: bool | None) -> bool | None:
    return None if outcome is None else not outcome


def _either(shell: Shell, pending: list[str]) -> bool | None:
    """Read from the end of `pending`, up to a closing bracket."""
    if len(pending) > _MAX_TERMS:
        return None
    choices = [[_factor(shell, pending)]]
    while joint := _joint(pending):
        del pending[-len(joint) :]
        choices += [[]] * (joint[0] in ("|", "-o"))
        choices[-1].append(_factor(shell, pending))
    return any_of(map(all_of, choices))


def _joint(pending: list[str]) -> list[str]:
    if pending[-1:] in (["-a"], ["-o"]):
        return pending[-1:]
    is_pair = pending[-2:] in (["&", "&"], ["|", "|"]) and isinstance(pending[-1], _Operator)
    return pending[-2:] if is_pair else []


def _factor(shell: Shell, pending: list[str]) -> bool | None:
    if pending[-1:] == ["!"] and pending[1:]:
        pending.pop()
        return negated(_factor(shell, pending))
    if pending[-1:] == ["("] and pending[-2:-1] not in (["="], ["=="], ["!="]):
        pending.pop()
        outcome = _either(shell, pending)
        del pending[-1:]
        return outcome
    words, depth = list[str](), 0
    while pending and (depth or pending[-1] != ")"):
        # After a comparison, `-a` is the text to compare with.
        if words and words[-1] not in ("=", "==", "!=", "-n", "-z") and _joint(pending):
            break
        words.append(pending.pop())
        depth += isinstance(words[-1], _Operator) and {"(": 1, ")": -1}.get(words[-1], 0)
    return _term(shell, words)


def _term(shell: Shell, words: list[str]) -> bool | None:
    match words:
        case _ if not is_known("".join(words)):
            return None
        case [text] | ["-n", text]:
            return bool(text)
        case ["-z", text]:
            return not text
        case [left, "=" | "==" | "!=" as sign, right] if "(" not in right:
            return (left == right or matches(left, right)) == (sign != "!=")
        case [text, "=~", *parts] if re.fullmatch(r"[-\w^$|()?=]{1,200}", "".join(parts)):
            try:
                return re.search("".join(parts), text) is not None
            except re.error:
                return None
        case [left, sign, right] if sign in _NUMERIC and (left + right).isascii():
            if all(len(number) < 19 and number.isdigit() for number in (left, right)):
                return bool(getattr(operator, sign[1:])(int(left), int(right)))
        case ["-e" | "-f" | "-d" | "-s" | "-r" | "-x" as kind, word]:
            return _exists(shell, kind, shell.path(word)) if word else False
    return None


def _exists(shell: Shell, kind: str, path: str) -> bool | None:
    """Only a file's presence is taken as certain: the call itself may create a missing one."""
    if shell.trace.may_have_removed(path):
        return None
    is_there = os.path.isdir(path) if kind == "-d" else os.path.isfile(path)
    if kind == "-e":
        is_there = os.path.exists(path)
    elif kind == "-x":
        is_there = os.access(path, os.X_OK)
    return True if is_there and (kind != "-s" or os.path.getsize(path)) else None
