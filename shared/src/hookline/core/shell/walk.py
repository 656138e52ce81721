"""Flat views of a script, for callers that only ask which commands it holds."""

from __future__ import annotations

import os

from .nodes import Arithmetic, Array, Command, Compound, Parameter, Script, Substitution, Word
from .parser import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SHELLS = ("bash", "sh", "zsh", "dash")
_BUDGET = 30_000
_MAX_SHELLS = 3
_MAX_PATH = 4096


class Call:
    """One simple command in its setting.

    `argv` holds each word's `text`. `cwd` follows `cd`, and is None once that depends on a
    variable. `piped_from` is the call whose output this one reads.
    """

    __slots__ = ("argv", "command", "cwd", "piped_from")

    def __init__(self, command: Command, cwd: str | None, piped_from: Call | None) -> None:
        self.command = command
        self.argv = [word.text for word in command.words]
        self.cwd = cwd
        self.piped_from = piped_from

    @property
    def program(self) -> str:
        """The program's name without its folder, or "" when the command only redirects."""
        return self.argv[0].rpartition("/")[2] if self.argv else ""

    @property
    def input(self) -> str | None:
        """The text of its heredoc or here-string."""
        words = [word for redirect in self.command.redirects if (word := redirect.input)]
        return words[-1].text if words else None

    @property
    def reads(self) -> list[str]:
        """The files that it reads through `<`, as typed."""
        return [r.target.text for r in self.command.redirects if r.reads_file]

    @property
    def writes(self) -> list[str]:
        """The files that it writes through `>` and its relatives, as typed."""
        return [r.target.text for r in self.command.redirects if r.writes_file]

    def resolve(self, path: str) -> str | None:
        """The absolute form of a path argument, or None if it cannot be known."""
        if "$" in path or "`" in path or "\0" in path:
            return None
        path = os.path.expanduser(path)
        if os.path.isabs(path):
            return os.path.normpath(path)
        return None if self.cwd is None else os.path.normpath(os.path.join(self.cwd, path))


def calls(source: str, cwd: str) -> list[Call]:
    """Every simple command of `source` in the order that it would start, through `bash -c` too.

    Both sides of a condition are listed, and the body of a loop or function once.
    Raises ShellError, also for a script of many thousand commands, which would stall a hook.
    """
    walk = _Walk()
    walk.script(parse(source, _BUDGET), cwd, 0)
    return walk.calls


def substitutions(word: Word) -> Iterator[Substitution]:
    """The outermost scripts that run when `word` is expanded."""
    for part in word.pieces or ():
        if isinstance(part, Substitution):
            yield part
        elif isinstance(part, Parameter) and part.argument:
            yield from substitutions(part.argument)
        elif isinstance(part, Arithmetic):
            yield from substitutions(part.expression)
        elif isinstance(part, Array):
            for item in part.items:
                yield from substitutions(item)


def _expanded_words(node: Command | Compound) -> list[Word]:
    words = [redirect.body or redirect.target for redirect in node.redirects]
    if isinstance(node, Command):
        words += [assignment.value for assignment in node.assignments]
    return [word for word in node.words + words if word.pieces]


class _Walk:
    def __init__(self) -> None:
        self.calls: list[Call] = []

    def script(self, script: Script, cwd: str | None, shells: int) -> str | None:
        """List the script's calls, and return the directory that it ends in."""
        for pipeline in script:
            previous = None
            for stage in pipeline.stages:
                count = len(self.calls)
                ends_in = self._stage(stage, cwd, previous, shells)
                previous = self.calls[-1] if len(self.calls) > count else None
                if len(pipeline.stages) == 1 and not pipeline.background:
                    cwd = ends_in
        return cwd

    def _stage(
        self, node: Command | Compound, cwd: str | None, previous: Call | None, shells: int
    ) -> str | None:
        for word in _expanded_words(node):
            for substitution in substitutions(word):
                self.script(substitution.script, cwd, shells)
        if isinstance(node, Command):
            return self._command(Call(node, cwd, previous), shells)
        inner = cwd
        for body in node.bodies:
            inner = self.script(body, inner, shells)
        if node.redirects:
            redirects = Command()
            redirects.redirects = node.redirects
            self.calls.append(Call(redirects, cwd, None))
        return cwd if node.kind in ("subshell", "function") else inner

    def _command(self, call: Call, shells: int) -> str | None:
        argv = call.argv
        runs_text = len(argv) > 2 and argv[1] in ("-c", "-lc", "-ec")
        if runs_text and call.program in _SHELLS and shells < _MAX_SHELLS:
            self.script(parse(argv[2], _BUDGET), call.cwd, shells + 1)
        elif argv or call.command.redirects:
            self.calls.append(call)
        if call.program == "popd":
            return None
        if call.program not in ("cd", "pushd"):
            return call.cwd
        target = argv[-1] if len(argv) > 1 else "~"
        folder = None if target == "-" else call.resolve(target)
        return folder if folder and len(folder) < _MAX_PATH else None
