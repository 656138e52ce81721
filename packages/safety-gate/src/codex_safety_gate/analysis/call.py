"""One run of a program, and the reading of its options."""

from __future__ import annotations

from .markers import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .state import Shell


class Call:
    """A handler sets `is_blind` when the program shows nothing of what it reads."""

    __slots__ = ("args", "is_blind", "name", "shell", "stdin")

    def __init__(self, shell: Shell, name: str, args: list[str], stdin: str | None) -> None:
        self.shell = shell
        self.name = name
        self.args = args
        self.stdin = stdin
        self.is_blind = False

    def operate(self, rule: str) -> None:
        """Record that this call is what `rule` is about."""
        self.shell.operate(rule, " ".join([self.name, *self.args[:12]]))

    def text_of(self, files: list[str]) -> str:
        """What a filter with these operands takes in."""
        stdin = UNKNOWN if self.stdin is None else self.stdin
        parts = [stdin if f in ("-", "/dev/stdin") else self.shell.content(f) for f in files]
        return "".join(parts) if files else stdin


class Options:
    """Arguments as getopt would see them. Lists of options are strings, split at spaces.

    `valued` are the options that take a value. With `stop`, the first operand ends the options.
    """

    __slots__ = ("before_dashes", "found", "operands")

    def __init__(self, args: list[str], valued: str = "", stop: bool = False) -> None:
        self.found: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.before_dashes: int | None = None  # How many operands stand in front of `--`.
        takes_value = valued.split()
        remaining = iter(args)
        for arg in remaining:
            if arg == "--":
                self.before_dashes = len(self.operands)
                self.operands += remaining
            elif arg[:1] != "-" or arg == "-":
                self.operands.append(arg)
                if stop:
                    self.operands += remaining
            elif arg in takes_value:
                self._add(arg, next(remaining, ""))
            elif arg[1] == "-" or (arg[2:3] != "=" and arg.partition("=")[0] in takes_value):
                name, _, value = arg.partition("=")
                self._add(name, value)
            elif wanting := self._cluster(arg, takes_value):
                self._add(wanting, next(remaining, ""))

    def _cluster(self, arg: str, takes_value: list[str]) -> str | None:
        """Add the letters of `-xvf`. Return the last if its value is the next argument."""
        if len(arg) > 2:
            self._add(arg, "")  # It may be one long option, as in `-delete`.
        for index, letter in enumerate(arg[1:40], 2):
            if f"-{letter}" not in takes_value:
                self._add(f"-{letter}", "")
            elif index == len(arg):
                return f"-{letter}"
            else:
                self._add(f"-{letter}", arg[index:])
                break
        return None

    def _add(self, name: str, value: str) -> None:
        self.found.setdefault(name, []).append(value)

    def has(self, names: str) -> bool:
        return any(name in self.found for name in names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self.found.get(name, ())]

    def value(self, names: str) -> str | None:
        values = self.values(names)
        return values[-1] if values else None
