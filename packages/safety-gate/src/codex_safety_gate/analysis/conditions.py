"""The value of `[ ... ]` and `[[ ... ]]`: true, false, or None where it cannot be known."""

from __future__ import annotations

import operator
import os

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


def run_test(expand: Expander, words: list[Word], operators: list[tuple[int, str]]) -> None:
    shell = expand.shell
    shell.has_guessed = False
    terms = [expand.text(word) for word in words if word.source != "]"]
    shell.trace.effects.append(Run(["test", *terms], shell.cwd, False))
    for position in sorted({position for position, _ in operators}, reverse=True):
        symbols = "".join(char for place, char in operators if place == position)
        terms.insert(position, {"&&": "-a", "||": "-o"}.get(symbols, UNKNOWN))
    choices = [_split(part, "-a") for part in _split(terms, "-o")]
    outcome = any_of(all_of(_term(shell, term) for term in choice) for choice in choices)
    is_grouped = "(" in terms or any(char not in "&|" for _, char in operators)
    is_doubtful = shell.has_guessed or expand.unset_when_typed or is_grouped
    shell.succeeded = None if is_doubtful else outcome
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


def _split(terms: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for term in terms:
        # After a comparison, `-a` is the text to compare with.
        if term == separator and parts[-1] and parts[-1][-1] not in ("=", "==", "!=", "-n", "-z"):
            parts.append([])
        else:
            parts[-1].append(term)
    return parts


def _term(shell: Shell, words: list[str]) -> bool | None:
    match words:
        case ["!", *rest] if rest:
            return negated(_term(shell, rest))
        case _ if not is_known("".join(words)):
            return None
        case [text] | ["-n", text]:
            return bool(text)
        case ["-z", text]:
            return not text
        case [left, "=" | "==" | "!=" as sign, right] if "(" not in right:
            return (left == right or matches(left, right)) == (sign != "!=")
        case [left, sign, right] if sign in _NUMERIC and (left + right).isascii():
            if all(len(number) < 19 and number.isdigit() for number in (left, right)):
                return bool(getattr(operator, sign[1:])(int(left), int(right)))
        case ["-e" | "-f" | "-d" | "-s" | "-r" | "-x" as kind, word]:
            return _exists(kind, shell.path(word)) if word else False
    return None


def _exists(kind: str, path: str) -> bool | None:
    """Only a file's presence is taken as certain: the call itself may create a missing one."""
    is_there = os.path.isdir(path) if kind == "-d" else os.path.isfile(path)
    if kind == "-e":
        is_there = os.path.exists(path)
    elif kind == "-x":
        is_there = os.access(path, os.X_OK)
    return True if is_there and (kind != "-s" or os.path.getsize(path)) else None
