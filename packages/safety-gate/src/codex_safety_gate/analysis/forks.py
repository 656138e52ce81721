"""Branches that may not run, and the values that they leave in variables.

A reading of a call holds one value for each variable: that of the last branch which set it. So
the call is read again for each branch that has replaced a value, with that branch undone.
"""

from __future__ import annotations

import os

from .effects import FileEffect, Operation, Run
from .markers import CHECKED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from .effects import Effect
    from .state import Shell

# These only steer conditions, and both ways out of such a condition are followed anyway.
_FLAGS = ("", "true", "false", "yes", "no")


class Alternatives:
    """Numbers the branches that replace a value. `undone` is the one that this reading undoes."""

    def __init__(self, undone: int | None = None) -> None:
        self._undone = undone
        self._replaced: list[list[tuple[str, str]]] = []  # Each branch's old and new values.
        self._kept: set[tuple[str, str]] = set()

    def undoes(self, before: Mapping[str, object], after: Mapping[str, object]) -> bool:
        """Whether to go on as if the branch that led from `before` to `after` had not run."""
        changed = [name for name, value in after.items() if value is not before.get(name)]
        old = {name: _text(before.get(name)) for name in changed if name != "OLDPWD"}
        lost = {name: text for name, text in old.items() if _is_lost(text, _text(after[name]))}
        if not lost:
            return False
        # The later arms of a `case` would replace the kept value again.
        is_undone = len(self._replaced) == self._undone or bool(self._kept & lost.items())
        self._replaced.append([(text, _text(after[name])) for name, text in lost.items()])
        if is_undone:
            self._kept |= lost.items()
        return is_undone

    def that_matter(self, effects: Iterable[Effect]) -> list[int]:
        """The branches whose values have reached a command or a path."""
        if not self._replaced:
            return []
        used, found = "\n".join(dict.fromkeys(map(_words, effects))), []
        # Backwards, since a value also matters if one that does has replaced it.
        for number, pairs in reversed([*enumerate(self._replaced)]):
            if lost := [old for old, new in pairs if _last_name(new) in used]:
                found.append(number)
                used = "\n".join([used, *lost])
        return found[::-1]


class Fork:
    """Branches that may or may not run, each from the same state.

    Afterwards a variable has the value from the last branch that set it, and is `guessed`.
    """

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._variables = shell.variables.copy()
        self._before = shell.cwd, shell.arguments
        self._branches: list[tuple[dict[str, list[str]], tuple[str, list[str]]]] = []
        self._replaced: set[str] = set()  # Variables whose earlier values cannot survive.

    def end_branch(self, is_expected: bool) -> None:
        """`is_expected` if it is the branch that the present values lead to."""
        shell, before = self._shell, self._variables
        shell.early_exits += shell.halted not in ("", "exit")
        if shell.halted != "exit":
            changes = {k: v for k, v in shell.variables.items() if v is not before.get(k)}
            place = self._before if shell.halted == "return" else (shell.cwd, shell.arguments)
            self._branches.append((changes, place))
            self._replaced.update(changes if is_expected else ())
        shell.halted, shell.variables = "", before.copy()
        shell.cwd, shell.arguments = self._before

    def join(self, is_exhaustive: bool, is_folder_certain: bool = False) -> bool:
        """Says whether this reading has undone a branch. One runs for sure if `is_exhaustive`."""
        shell, has_undone = self._shell, False
        shell.succeeded = shell.expected = None
        ends = [
            changes | {"PWD": [folder]}
            if folder != self._before[0] and not is_folder_certain
            else changes
            for changes, (folder, _) in self._branches
        ]
        if is_exhaustive and ends:
            self._replaced |= set(ends[0]).intersection(*ends)
        start = self._variables | {"PWD": [shell.cwd]}
        so_far = {name: value for name, value in start.items() if name not in self._replaced}
        for end, (changes, place) in zip(ends, self._branches, strict=True):
            if shell.trace.alternatives.undoes(so_far, end):
                has_undone = True
            elif changes or place != self._before:
                so_far |= end
                self._keep(changes, place)
        return has_undone

    def _keep(self, changes: dict[str, list[str]], place: tuple[str, list[str]]) -> None:
        shell = self._shell
        shell.trace.is_ambiguous = True
        shell.variables |= changes
        if place != self._before:
            shell.cwd, shell.arguments = place
        shell.guessed |= {*changes, *["@"] * (place[1] != self._before[1])}


def _last_name(value: str) -> str:
    """What is left of a value once it has become an absolute path."""
    return os.path.basename(value.replace("\\", "/"))


def _text(value: object) -> str:
    """A shell holds even a plain value as a list."""
    item = value[0] if isinstance(value, list) and len(value) == 1 else value
    return item if isinstance(item, str) else ""


def _is_lost(old: str, new: str) -> bool:
    return old != new and not old.isdecimal() and old.strip(UNKNOWN + CHECKED).lower() not in _FLAGS


def _words(effect: Effect) -> str:
    match effect:
        case Run():
            return " ".join([effect.cwd, *effect.argv])
        case FileEffect():
            return effect.target.path
        case Operation():
            return effect.subject
    return ""
