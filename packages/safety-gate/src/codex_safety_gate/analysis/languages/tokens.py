"""JavaScript, Ruby, Perl and PHP, read as tokens: enough to find a call and its path."""

from __future__ import annotations

import os
import re

from ..._hookline.core import deadline
from .. import word_set
from ..interpreter import run_text
from ..markers import CHECKED
from ..paths import resolve
from ..registry import run_program
from ..state import Call
from .queries import judge_models, judge_mongo, judge_sql

_STRING = r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`(?:[^`\\]|\\.)*`?"""
_REGEX = r"(?<![\w)\]] )(?<![\w)\]])/(?![/*])(?:[^/\\\n]|\\.){1,200}/"
_SUBSTITUTION = (
    r"\bs([/|!#])(?:\\.|(?!\1)[^\\\n]){0,200}\1[^\n]{0,200}?\1"
    r"|\bs\{[^}]{0,200}\}\{[^}]{0,200}\}"
)
_ACTIONS = {
    ("delete",): "rm rmSync rmdirSync remove removeSync emptyDirSync rimraf rimrafSync rm_rf rm_r"
    " remove_dir remove_entry rmtree remove_tree",
    ("unlink",): "unlink unlinkSync rm_f",
    ("read",): "readFile readFileSync createReadStream readTextFile readTextFileSync read readlines"
    " foreach file_get_contents readfile slurp",
    ("write",): "writeFile writeFileSync createWriteStream writeTextFile file_put_contents",
    ("append",): "appendFile appendFileSync",
    ("erase",): "truncate truncateSync",
    ("copy", "write"): "cp cpSync copy copySync copyFile copyFileSync cp_r",
    ("move", "write"): "rename renameSync mv move moveSync",
}
_ACTIONS_OF = {name: actions for actions, names in _ACTIONS.items() for name in names.split()}
_COMMANDS = word_set("""
    exec execSync spawn spawnSync execFile execFileSync execa system shell_exec passthru
""")
_QUERIES = ("exec", "query", "run", "prepare", "execute", "$executeRawUnsafe")
_LONG = 100_000
_STOPS = (",", ")", "]", "}", ";", "\n", "", "or", "if", "unless")


def run_script(call: Call, code: str) -> None:
    if len(code) > _LONG:
        code = _lines_that_matter(code)
    is_javascript = call.name not in ("ruby", "perl", "php", "python")
    comment = r"//[^\n]*|/\*.*?(?:\*/|$)" if is_javascript else r"#[^\n]*"
    pattern = rf"(?s){_STRING}|{_REGEX}|{_SUBSTITUTION}|{comment}|[\w$]+|[^ \t]"
    tokens = [match[0] for match in re.finditer(pattern, code)]
    reader = _Reader(
        call, [t for t in tokens if not t.startswith(("//", "/*", "#"))], is_javascript
    )
    reader.read()
    judge_models(call.shell, code)
    if "dotenv" in code and ".parsed" in code:
        call.shell.touch("read", ".env")
    if "mongo" in code:
        judge_mongo(call.shell, code)


def _lines_that_matter(code: str) -> str:
    """Long code is mostly data, and only its lines with a call that we know are read."""
    names = {*_ACTIONS_OF, *_COMMANDS, *_QUERIES, "open"}
    lines = dict.fromkeys(code.split("\n"))
    return "\n".join(line for line in lines if not names.isdisjoint(re.findall(r"\w+", line)))


class _Reader:
    def __init__(self, call: Call, tokens: list[str], is_javascript: bool) -> None:
        self.shell = call.shell.fork()
        self.pending = tokens[::-1]
        self.is_javascript = is_javascript
        self.is_in_memory = any(":memory:" in token for token in tokens)
        # In JavaScript a regular expression has an `exec` too.
        self.has_processes = not is_javascript or any("child_process" in t for t in tokens)
        self.values: dict[str, list[str]] = {}
        self.depth = 0

    def _peek(self, ahead: int = 1) -> str:
        return self.pending[-ahead] if len(self.pending) >= ahead else ""

    def read(self) -> None:
        while self.pending:
            self._expression()
            if self.pending:
                self.pending.pop()

    def _expression(self) -> list[str]:
        """Read up to a comma or a closing bracket. Only an array has several values."""
        self.depth += 1
        values, joins = [CHECKED], False
        while self._peek() not in _STOPS:
            deadline.check()
            token = self.pending.pop()
            if token in ("+", "."):
                joins = token == "+" or not self._peek().isidentifier()
                continue
            term = self._term(token)
            values = [values[0] + term[0]] if joins and term and values else term
            joins = False
        self.depth -= 1
        return values

    def _term(self, token: str) -> list[str]:
        if token[0] in "\"'`":
            return [self._string(token)]
        if token in ("(", "[", "{"):
            return self._arguments() if self.depth < 50 else [CHECKED]
        if self._peek() in ("=", "of") and self._peek(2) not in ("=", ">", "~") and self.depth < 50:
            self.pending.pop()
            values = self._expression()
            self.values[token] = [self._any_of(values)] if len(values) > 1 else values
            return values
        names = [token]
        while self._peek() == "." and self._peek(2).isidentifier():
            names.append(self.pending[-2])
            del self.pending[-2:]
        return self._name(names)

    def _any_of(self, paths: list[str]) -> str:
        return self.shell.trace.listing([t for path in paths for t in resolve(self.shell, path)])

    def _arguments(self) -> list[str]:
        """Read past the closing bracket."""
        values: list[str] = []
        while self.pending:
            is_empty = self._peek() in _STOPS
            found = self._expression()
            values += [] if is_empty else found
            if not self.pending or self.pending.pop() in (")", "]", "}"):
                break
        return values

    def _string(self, token: str) -> str:
        text = token[1:-1].replace("\\" + token[0], token[0]).replace("\\n", "\n")
        if token[0] != "'":
            text = re.sub(r"[$#]\{([^}]{0,99})\}|\$ENV\{(\w+)\}", self._interpolate, text)
        if token[0] == "`" and not self.is_javascript:
            run_text(self.shell.fork(), text)
        return text

    def _interpolate(self, match: re.Match[str]) -> str:
        name = match[1] or match[2] or ""
        return self.shell.home if "home" in name.lower() else self.values.get(name, [CHECKED])[0]

    def _name(self, names: list[str]) -> list[str]:
        name = names[-1]
        has_arguments = self._peek() == "(" or (name in ("ENV", "$ENV") and self._peek() in "[{")
        if has_arguments and self.pending and self.depth < 50:
            self.pending.pop()
            return [self._call(names, self._arguments())]
        is_bare_call = self._peek()[:1] in ("'", '"') or name in _ACTIONS_OF
        if is_bare_call and not self.is_javascript and self.depth < 50:
            return [self._call(names, self._expression())]
        if names[-2:-1] == ["env"] or names == ["Dir", "home"]:
            return [self.shell.value(name.upper()) or CHECKED]
        return self.values.get(".".join(names), [CHECKED])

    def _call(self, names: list[str], args: list[str]) -> str:
        name, first = names[-1], "".join(args[:1])
        if name in _QUERIES and (name != "exec" or len(names) > 1):
            judge_sql(self.shell, first, os.devnull * self.is_in_memory)
        runs = name in _COMMANDS and (name != "exec" or self.has_processes)
        if runs and " " in first:
            run_text(self.shell.fork(), first)
        elif runs:
            run_program(self.shell.fork(), [arg for arg in args if arg != CHECKED], None)
        elif names in (["File", "write"], ["File", "delete"]):
            self.shell.touch("write" if name == "write" else "unlink", first)
        elif name in ("open", "fopen", "openSync"):
            writes = any(arg[:1] == ">" or arg in ("w", "wb", "w+") for arg in args)
            paths = [arg.lstrip("<> ") for arg in args if len(arg) > 2]
            self.shell.touch("write" if writes else "read", *paths[:1])
        for action, path in zip(_ACTIONS_OF.get(name, ()), args, strict=False):
            self.shell.touch(action, path)
        return self._result(name, args)

    def _result(self, name: str, args: list[str]) -> str:
        if name in ("homedir", "home", "cwd", "pwd"):
            return self.shell.home if name.startswith("home") else self.shell.cwd
        if name in ("ENV", "$ENV", "getenv"):
            return self.shell.value("".join(args[:1])) or CHECKED
        if name in ("join", "resolve", "expand_path", "glob") and args:
            return "/".join(args)
        return CHECKED
