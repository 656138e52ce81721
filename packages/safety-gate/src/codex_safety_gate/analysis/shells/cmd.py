"""Reads the command lines and batch files of cmd.exe, which accepts any text."""

from __future__ import annotations

import os
import re

from ..._hookline.core.shell import MAX_DEPTH, ShellLimitError
from ..environment import list_variables
from ..markers import CHECKED, LISTING, UNKNOWN, is_download, is_known
from ..paths import has_glob, resolve
from ..registry import run_program
from .windows import ANY_DEPTH, Query, act_as, native_argv, note_builtin, path_of, variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state import Shell

_TOKEN = re.compile(
    r"""[^\S\n]*(\n|&&?|\|\|?|[()]|\d?>&\d|\d?>>?|<|(?:"[^"\n]*"?|\^.?|%\w+\(x86\)%|[^\s"^&|<>()])+)""",
    re.S,
)
_VARIABLE = re.compile(
    r"%%?(?:~([a-z]*))?([0-9*]|[A-Za-z](?![\w()]*(?::[^%\s]*)?%(?!%)))|%([\w()]+)(:[^%]*)?%|!(\w+)!"
)
_MAX_ROUNDS = 50
_AS_POSIX = {"copy": "cp", "move": "mv", "type": "cat", "more": "cat", "md": "mkdir", "cd": "cd"}
_AS_POSIX |= {"mkdir": "mkdir", "chdir": "cd", "pushd": "pushd", "popd": "popd"}
_DO_NOTHING = ("cls", "pause", "title", "setlocal", "endlocal", "color", "ver", "shift", "chcp")
_BUILTINS = (*_AS_POSIX, *_DO_NOTHING, "del", "erase", "rd", "rmdir", "dir", "ren", "rename")


class Statement:
    """`kind` is command, group, pipe, if, for, && or ||. `words` are as typed."""

    def __init__(self, kind: str, words: list[str], bodies: list[Statement], line: int) -> None:
        self.kind = kind
        self.words = words
        self.bodies = bodies
        self.line = line
        self.redirects: list[tuple[str, str]] = []


class _Parser:
    def __init__(self, source: str) -> None:
        source = re.sub(r"(?im)^[ \t@]*(?:rem\b|::).*", "", source.replace("\r", ""))
        self._tokens = _TOKEN.findall(source)[::-1]
        self._line = 1
        self._groups = self._depth = 0

    def _peek(self) -> str:
        return self._tokens[-1].lower() if self._tokens else ""

    def _take(self) -> str:
        token: str = self._tokens.pop() if self._tokens else ""
        self._line += token.count("\n")
        return token

    def _at_end(self) -> bool:
        return self._peek() in ("", "\n") or (self._peek() == ")" and self._groups > 0)

    def lines(self) -> list[Statement]:
        found = []
        while self._tokens and not (self._groups and self._peek() == ")"):
            if self._peek() == "\n":
                self._take()
            else:
                found.append(self._chain())
        return found

    def _chain(self) -> Statement:
        chain = Statement("group", [], [], self._line)
        operator = "&"
        while True:
            pipe = Statement("pipe" if operator == "&" else operator, [], [self._one()], self._line)
            while self._peek() == "|":
                self._take()
                pipe.bodies.append(self._one())
            chain.bodies.append(pipe)
            if self._peek() not in ("&", "&&", "||"):
                return chain
            operator = self._take()

    def _one(self) -> Statement:
        self._depth += 1
        if self._depth > MAX_DEPTH // 2:
            raise ShellLimitError(f"the command is nested more than {MAX_DEPTH // 2} levels deep")
        if self._peek() == "@":
            self._take()
        kind = self._peek().lstrip("@")
        statement = Statement(kind if kind in ("if", "for") else "command", [], [], self._line)
        if kind == "if":
            self._if(statement)
        elif kind == "for":
            while self._tokens and (word := self._take()).lower() != "do":
                statement.words.append(word)
            statement.bodies.append(self._chain())
        else:
            if kind == "(":
                self._take()
                self._groups += 1
                statement.kind, statement.bodies = "group", self.lines()
                self._groups -= 1
                self._take()
            self._words(statement)
        self._depth -= 1
        return statement

    def _if(self, statement: Statement) -> None:
        self._take()
        while self._peek() in ("/i", "not"):
            statement.words.append(self._take().lower())
        first = self._take()
        is_unary = first.lower() in ("exist", "defined", "errorlevel") or first.endswith("==")
        count = 1 if is_unary else 0 if "==" in first else 2 if self._peek()[2:3] in "uqsr" else 1
        statement.words += [first, *(self._take() for _ in range(count))]
        statement.bodies.append(self._chain())
        if self._peek() == "else":
            self._take()
            statement.bodies.append(self._chain())

    def _words(self, statement: Statement) -> None:
        while not self._at_end() and self._peek() not in ("&", "&&", "|", "||"):
            if statement.kind == "group" and self._peek() == "else":
                return
            token = self._take()
            if token.lstrip("0123456789") in (">", ">>", "<"):
                statement.redirects.append((token, "" if self._at_end() else self._take()))
            elif not re.fullmatch(r"\d?>&\d", token):
                statement.words.append(token)


class Batch:
    """One command line or batch file. `arguments` begin with its own name."""

    def __init__(self, shell: Shell, source: str, arguments: list[str], file: str = "") -> None:
        self._shell = shell
        self._file = file
        self._lines = _Parser(source).lines()
        self._values = {str(index): one for index, one in enumerate(arguments[:10])}
        self._values["*"] = " ".join(arguments[1:])
        self._doubt = 0
        self._has_left = False
        self._pending: list[int] = []  # The lines that a `goto` may lead to.
        self._calls: set[int] = set()
        self._guessed = False
        if is_download(source):
            shell.record("run-download", "a download that cmd would run")

    def run(self, first: int = 0, stdin: str | None = None) -> str:
        outer, self._pending, seen, output = self._pending, [first], set(), ""
        while self._pending:
            index, self._has_left = self._pending.pop(), False
            while index < len(self._lines) and index not in seen and not self._has_left:
                seen.add(index)
                output += self._statement(self._lines[index], stdin)
                index += 1
            self._guessed |= bool(self._pending[1:]) or not self._has_left
        self._pending, self._has_left = outer, False
        return output

    def _label(self, name: str) -> int:
        wanted = [":" + name.lstrip(":").lower()]
        firsts = ([w.lower() for w in one.bodies[0].bodies[0].words[:1]] for one in self._lines)
        return next((i for i, first in enumerate(firsts) if first == wanted), len(self._lines))

    def _expand(self, word: str) -> str:
        empty = []

        def value(match: re.Match[str]) -> str:
            if match[2]:
                found = self._values.get(match[2], "" if match[2].isdecimal() else match[0])
                if match[1] == "dp" and is_known(found):
                    return os.path.dirname(self._shell.path(found or ".")) + "/"
                return found.strip('"') if match[1] in (None, "", "f", "nx") else CHECKED
            name = match[3] or match[5]
            known = {"cd": self._shell.cwd, "errorlevel": CHECKED}.get(name.lower())
            if not (found := known or variable(self._shell, name) or ""):
                empty.append(name)
            return CHECKED if match[4] else found

        text = _VARIABLE.sub(value, word) if "%" in word or "!" in word else word
        self._shell.trace.widened.update({text.replace('"', ""): name for name in empty})
        return text

    def _words(self, typed: list[str]) -> list[str]:
        words = re.findall(r'(?:"[^"]*"?|\S)+', " ".join(map(self._expand, typed)))
        return [re.sub(r'"([^"]*)"?|\^\n?(.?)', r"\1\2", word) for word in words]

    def _statement(self, node: Statement, stdin: str | None, start: int | None = None) -> str:
        shell, effects = self._shell, self._shell.trace.effects
        shell.trace.step()
        start = len(effects) if start is None else start
        effects.origin = f"{self._file}:{node.line}" if self._file else effects.origin
        targets = [(op, path_of(shell, "".join(self._words([w])))) for op, w in node.redirects]
        for path in (path for operator, path in targets if operator == "<"):
            shell.touch("read", path)
            stdin = shell.content(path)
        output = self._run(node, stdin, start)
        for operator, path in (one for one in targets if one[0] != "<"):
            action = "append" if ">>" in operator else "write" if output.strip() else "erase"
            if operator[0] not in ">1":
                shell.touch("append" if ">>" in operator else "write", path)
            elif path == os.devnull:
                shell.trace.unseen_since(start)
            else:
                shell.trace.send_since(start, shell.path(path))
                shell.write(path, output, action)
        return output

    def _run(self, node: Statement, stdin: str | None, start: int) -> str:
        if node.kind == "command":
            return self._command(self._words(node.words), stdin, start)
        if node.kind == "group":
            return "".join(self._statement(one, stdin) for one in node.bodies if not self._has_left)
        if node.kind == "if":
            if (outcome := self._test(node.words)) is None:
                return "".join(self._maybe(body, stdin) for body in node.bodies)
            return "".join(self._statement(one, stdin) for one in node.bodies[not outcome :][:1])
        if node.kind == "for":
            return self._for(node)
        if node.kind != "pipe":
            self._shell.cwd_if_cd_failed = None
            return self._maybe(Statement("pipe", [], node.bodies, node.line), stdin)
        for stage in node.bodies:
            stdin = self._statement(stage, stdin, start)
        return stdin or ""

    def _maybe(self, node: Statement, stdin: str | None) -> str:
        shell, before = self._shell, self._shell.variables.copy()
        self._doubt += 1
        output = self._statement(node, stdin)
        self._doubt -= 1
        if shell.trace.alternatives.undoes(before, shell.variables):
            shell.variables = before
        return output

    def _test(self, words: list[str]) -> bool | None:
        flags = [one for one in words if one in ("/i", "not")]
        text = self._expand("".join(words[len(flags) :]))
        left, equals, right = (text.lower() if "/i" in flags else text).partition("==")
        if self._guessed or not is_known(text):
            return None
        if text.lower().startswith("defined"):
            return bool(variable(self._shell, text[7:])) != ("not" in flags)
        return (left == right) != ("not" in flags) if equals else None

    def _for(self, node: Statement) -> str:
        shell, words = self._shell, node.words
        position = next((i for i, word in enumerate(words) if word.lower() == "in"), 0)
        if position < 2:
            return ""
        head, inside = self._words(words[1 : position - 1]), words[position + 2 : -1]
        flags = [one.lower() for one in head if re.fullmatch("/[A-Za-z]", one)]
        source = " ".join(inside)
        items = [one for word in self._words(inside) for one in word.split(",") if one]
        if "/f" in flags:
            start, is_command = len(shell.trace.effects), source[:1] in ("'", "`")
            line = source[1:-1].replace("^", "") if is_command else f"type {source}"
            shell.trace.descend()
            output = Batch(shell.fork(), line, []).run()
            shell.trace.depth -= 1
            items = [*output.splitlines(), *filter(None, [shell.trace.capture_since(start)])]
        elif "/l" in flags:
            items = [CHECKED]
        elif "/r" in flags or any(map(has_glob, items)):
            root = next((one for one in head if one.lower() not in flags), "")
            depth, kind = ANY_DEPTH if "/r" in flags else 1, "folder" if "/d" in flags else "file"
            query = Query(depth=depth, kind=kind if any(map(has_glob, items)) else "")
            if "/r" in flags:
                query.required, items = [items], [root or "."]
            items = [query.listing(shell, [path_of(shell, one) for one in items])]
        letter, output = words[position - 1][-1], ""
        if rest := items[_MAX_ROUNDS:]:  # Too many for a pass each: these go through together.
            targets = [target for one in rest for target in resolve(shell, path_of(shell, one))]
            items[_MAX_ROUNDS:] = [shell.trace.listing(targets)]
        for item in items:
            self._values |= {letter: item, chr(ord(letter) + 1): item}
            output += self._maybe(node.bodies[0], None)
        return output

    def _command(self, words: list[str], stdin: str | None, start: int) -> str:
        shell = self._shell
        first, *args = words or [""]
        # A built-in needs no space after it, as in `rd/s/q`, `cd..` and `echo.`.
        glued = re.fullmatch(r"(?i)@*(?:(rd|del|dir|rmdir|cd|echo)([/.\\].*)|(.*))", first, re.S)
        assert glued is not None
        typed, args = glued[1] or glued[3], [*filter(None, [glued[2]]), *args]
        name = typed.lower()
        if name in ("", "rem") or name[0] == ":":
            return ""
        if name in ("goto", "exit"):
            self._pending += [self._label(args[0])] if name == "goto" and args else []
            self._has_left = not self._doubt
        elif name == "call" and args and args[0][:1] == ":":
            return self._call(self._label(args[0]), args[1:])
        elif name in ("call", "start"):
            shell.trace.has_background |= name == "start"
            while args and (args[0][:1] in ("/", "") or (name == "start" and " " in args[0])):
                del args[0]
            return self._command(args, stdin, start)
        elif name == "set":
            self._set(args)
        elif name == "echo":
            note_builtin(shell, [name])
            return act_as(shell, ["echo", *[one for one in args if one != "."]], None)
        elif name in _BUILTINS:
            return run_builtin(shell, [name, *args], stdin, start)
        else:
            is_batch = "." not in typed and os.path.isfile(shell.path(f"{typed}.bat"))
            argv = ["findstr" if name == "find" else typed + ".bat" * is_batch, *args]
            return run_program(shell, native_argv(shell, argv), stdin, start)
        return ""

    def _call(self, index: int, args: list[str]) -> str:
        if index in self._calls:
            return ""
        outer, self._values = self._values, {k: v for k, v in self._values.items() if k == "0"}
        self._values |= {str(number): one for number, one in enumerate(args[:9], 1)}
        self._calls.add(index)
        output = self.run(index)
        self._calls.remove(index)
        self._values = outer
        return output

    def _set(self, args: list[str]) -> None:
        shell, is_computed = self._shell, "".join(args[:1]).lower() in ("/a", "/p")
        name, equals, value = " ".join(args[is_computed:]).partition("=")
        if equals:
            shell.variables[name.upper()] = [CHECKED if is_computed else value[:8191]]
            self._guessed |= self._doubt > 0
            shell.trace.is_ambiguous |= self._guessed
        else:
            list_variables(shell, lambda one: one.upper().startswith(name.upper()))


def switches(args: list[str]) -> tuple[list[str], list[str]]:
    """A Windows command's switches, in lower case and without the slash, and its operands."""
    found, operands = [], []
    for arg in args:
        is_switch = re.fullmatch(r"(?:/-?[A-Za-z?](?::[^/]*|-?[dhrs])?)+|/\w+(?::.*)?", arg)
        if is_switch and (len(arg) < 4 or not os.path.exists(arg)):
            found += arg[1:].lower().split("/")
        else:
            operands.append(arg)
    return found, operands


def run_builtin(shell: Shell, argv: list[str], stdin: str | None, start: int) -> str:
    name, (flags, operands) = argv[0], switches(argv[1:])
    note_builtin(shell, argv)
    paths = [path_of(shell, one) for one in operands]
    depth = ANY_DEPTH if "s" in flags else 1
    if "?" in flags or name in _DO_NOTHING or (name in ("cd", "chdir") and not paths):
        return UNKNOWN
    if name == "dir":
        kind = {"ad": "folder", "a-d": "file"}
        wanted = next((kind[key] for one in flags if (key := one.replace(":", "")) in kind), "")
        return Query(depth=depth, kind=wanted).listing(shell, paths or ["."]) + "\n"
    if name in ("del", "erase"):
        for path in paths:
            # Given a folder, it deletes the files in it.
            is_many = has_glob(path) or os.path.isdir(shell.path(path)) or "s" in flags
            is_many = is_many and LISTING not in path
            query = Query(depth=depth, kind="file")
            shell.touch("unlink", query.listing(shell, [path]) if is_many else path)
    elif name in ("rd", "rmdir"):
        shell.touch("delete", *paths * ("s" in flags))
    elif name in ("ren", "rename") and len(paths) == 2:
        act_as(
            shell, ["mv", "-n", paths[0], os.path.join(os.path.dirname(paths[0]), paths[1])], None
        )
    elif name in ("cd", "chdir", "pushd"):
        act_as(shell, [_AS_POSIX[name], path_of(shell, " ".join(operands))], None)
    elif name in _AS_POSIX:
        here = ["."] * (name in ("copy", "move") and len(paths) == 1)
        return act_as(shell, [_AS_POSIX[name], "--", *paths, *here], stdin, start)
    return ""
