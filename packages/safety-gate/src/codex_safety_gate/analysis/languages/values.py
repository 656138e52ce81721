"""Values in a program's code, as far as they are plain to see.

Each is a text or a list of texts. One that is neither is a subclass of `str` whose text is the
marker CHECKED, so that it counts as unknown wherever it is used as a path or a command.
"""

from __future__ import annotations

import re

from ..conditions import negated
from ..effects import FileEffect, Target
from ..markers import CHECKED, is_known
from ..paths import has_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from ..state import Shell

Value = str | list[str]

_NAMES_A_TASK = r"(?i)\b(argv|args?|cmd|(sub)?command|action|task|mode|opts?|options|flags?)\b"


class Opaque(str):
    def __new__(cls, *_: object) -> Self:
        return super().__new__(cls, CHECKED)


class Constant(Opaque):
    """A number, a truth value or null."""

    def __init__(self, value: object) -> None:
        self.value = value


class Guess(str):
    """Text from a branch that may not have run. It is judged as a path, and decides nothing."""


class Arguments(list[str]):
    """The command line, or a part of it: the one kind of list whose length is certain."""


NULL = Constant(None)
UNSET = Constant(None)  # An environment variable that we cannot see.


def of_outcome(outcome: bool | None) -> str:
    return CHECKED if outcome is None else Constant(outcome)


def as_guess(value: Value) -> Value:
    if isinstance(value, list):
        return list(value)
    return CHECKED if isinstance(value, Constant) else Guess(value) if type(value) is str else value


def either(shell: Shell, first: Value, second: Value) -> Value:
    """The value of a conditional expression that cannot be decided."""
    if shell.trace.alternatives.undoes({"?": first}, {"?": second}):
        return as_guess(first)
    return Guess(second) if second and type(second) in (str, Guess) else CHECKED


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else CHECKED


def is_exact(value: Value) -> bool:
    if isinstance(value, list):
        return all(map(is_exact, value))
    return type(value) is str and is_known(value) and not has_glob(value)


def truth(value: Value) -> bool | None:
    if isinstance(value, Constant):
        return bool(value.value)
    return bool(value) if isinstance(value, Arguments | str) and is_exact(value) else None


def opposite(value: Value) -> str:
    """A script that demands a variable may get it from a profile or file that we cannot see."""
    return of_outcome(None if value is UNSET else negated(truth(value)))


def is_equal(left: Value, right: Value) -> bool | None:
    if isinstance(left, Constant) and isinstance(right, Constant):
        return None if left is UNSET or right is UNSET else left.value == right.value
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Constant):
            return False if one.value is None and is_exact(other) else None
    return left == right if is_exact(left) and is_exact(right) else None


def contains(items: Value, item: Value) -> bool | None:
    is_complete = isinstance(items, Arguments) or bool(items)
    if not (is_complete and is_exact(items)):
        return None
    if isinstance(item, Constant) and item.value is None:
        return False
    return item in items if isinstance(item, str) and is_exact(item) else None


def variable(shell: Shell, name: str, default: Value = UNSET) -> Value:
    """An environment variable."""
    if value := shell.value(name):
        return Guess(value) if name in shell.guessed else value
    return default if shell.trace.running and is_known(name) else as_guess(default)


def was_asked_for(arguments: list[str], source: str, word: str) -> bool | None:
    """For a command line that is parsed in a way which we do not follow.

    Whether `source`, such as `options.mode`, may be `word` or have the flag `word`.
    """
    if not (re.search(_NAMES_A_TASK, source) and is_exact([word, *arguments])):
        return None
    plain = re.sub(r"[-_]", "", word).lower()
    for argument in arguments:
        is_short = argument[:1] == "-" != argument[1:2] and plain[:1] in argument
        if is_short or plain in re.sub(r"[-_]", "", argument).lower().split("="):
            return None
    return False


def touch_file(shell: Shell, action: str, path: str, *, in_script: bool) -> str:
    """Record what code does to a file. Returns what stands for the content, if it reads that."""
    content = ""
    if action == "read" and path.endswith((".sql", ".sh")):
        content = shell.content(path)
    elif action == "read" and in_script and path and is_known(path):
        # A program reads its settings to use them. Only printing them shows them.
        action, content = "use", shell.trace.hold([FileEffect("read", Target(shell.path(path)))])
    shell.touch(action, path)
    return content
