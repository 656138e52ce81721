"""Telling a command's options from its operands."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

# Programs that run the rest of their command line, with their options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "exec", "nohup", "time", "npx", "uvx", "busybox"), ""),
    "env": "-u -C",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g",
    "timeout": "-s -k",
    "xargs": "-a -d -E -I -L -n -P -s",
    "git": "-C -c",
}


class Arguments:
    """`valued` are the options that take a value. Short ones may be bundled, as in `-rne`."""

    __slots__ = ("operands", "options")

    def __init__(self, words: Sequence[str], valued: Collection[str] = ()) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word.startswith("--"):
                name, equals, value = word.partition("=")
                wants_next = name in valued and not equals
                self.options.append((name, next(rest, "") if wants_next else value))
            elif word.startswith("-"):
                for end, letter in enumerate(word[1:], 2):
                    if f"-{letter}" in valued:
                        self.options.append((f"-{letter}", word[end:] or next(rest, "")))
                        break
                    self.options.append((f"-{letter}", ""))
            else:
                self.operands.append(word)

    def values(self, *names: str) -> list[str]:
        """One for each time that any of these options is given; empty text for a plain flag."""
        return [value for name, value in self.options if name in names]


def unwrap(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words of the wrappers in front, such as `timeout 5` or `git -C x`, and the command."""
    start = 0
    while start < len(argv):
        program = argv[start].rpartition("/")[2]
        if program == "find" and "-exec" in argv[start:]:
            start = argv.index("-exec", start) + 1
        elif program in _WRAPPERS:
            start = _after_options(argv, start + 1, _WRAPPERS[program].split())
        else:
            break
    return [*argv[:start]], [*argv[start:]]


def _after_options(argv: Sequence[str], start: int, valued: list[str]) -> int:
    while start < len(argv):
        word = argv[start]
        if not (word.startswith("-") or "=" in word or word[:1].isdigit()):
            break
        start += 2 if word in valued else 1
    return start
