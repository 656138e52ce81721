"""Assignments and declarations."""

from __future__ import annotations

from .._hookline.core.shell import Array, Assignment, Command, Parameter, Word
from .expansion import Expander
from .markers import CHECKED, UNKNOWN
from .paths import expand_tilde
from .state import Shell


def note_checked(shell: Shell, words: list[Word]) -> None:
    """After `[ -n "$DIR" ]` or `[ -d "$DIR" ]`, an empty `DIR` has been thought of."""
    for parts in (word.parts for word in words if len(word.parts) == 1):
        if isinstance(parts[0], Parameter) and shell.value(parts[0].name) in ("", UNKNOWN):
            shell.variables[parts[0].name] = [CHECKED]


def assign(expand: Expander, assignment: Assignment) -> None:
    variables, name, word = expand.shell.variables, assignment.name, assignment.value
    before = variables.get(name, []) if assignment.appends else []
    if word.pieces and isinstance(word.pieces[0], Array):
        variables[name] = before + expand.arguments(word.pieces[0].items)
    else:
        variables[name] = ["".join(before) + expand.text(word)]


def declare(expand: Expander, command: Command) -> str:

    shell = expand.shell
    for word in command.words[1:]:
        name, equals, value = word.source.partition("=")
        last = word.parts[-1]
        if isinstance(last, Array):
            shell.variables[name] = expand.arguments(last.items)
        elif equals and name.isidentifier():
            value = expand.text(word).partition("=")[2]
            shell.variables[name] = [expand_tilde(shell, value)]
        elif word.pieces:
            # `export $(cat .env)` loads settings and shows nothing.
            before = len(shell.trace.effects)
            expand.text(word)
            shell.trace.unseen_since(before)
            shell.may_have_unseen_variables = True
    return "" if any("=" in word.source for word in command.words) else UNKNOWN
