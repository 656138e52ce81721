"""JavaScript, Ruby, Perl and PHP, read as tokens: enough to find the calls that are reached.

What cannot run is read like the rest, but `muted`.
"""

from __future__ import annotations

import os
import re
from functools import partial

from ..._hookline.core.text import word_set
from ..conditions import negated
from ..environment import list_variables
from ..interpreter import run_text
from ..markers import CHECKED, UNKNOWN, is_known
from ..paths import resolve
from ..registry import run_program
from ..scripts import follow
from ..state import Call
from . import values
from .queries import MAY_EMPTY, judge_models, judge_mongo, judge_sql
from .syntax import Definition, Token, take_functions, tokenise
from .values import NULL, Arguments, Constant, Opaque, Value, as_guess, as_text, is_exact, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

_ACTIONS = {
    ("delete",): "rm rmSync rmdirSync remove removeSync emptyDirSync rimraf rimrafSync rm_rf rm_r"
    " remove_dir remove_entry rmtree remove_tree",
    ("unlink",): "unlink unlinkSync rm_f",
    ("read",): "readFile readFileSync createReadStream readTextFile readTextFileSync read readlines"
    " foreach file_get_contents readfile slurp",
    ("write",): "writeFile writeFileSync createWriteStream writeTextFile file_put_contents",
    ("mkdir",): "mkdir mkdirSync ensureDir ensureDirSync mkdir_p",
    ("append",): "appendFile appendFileSync",
    ("erase",): "truncate truncateSync",
    ("copy", "write"): "cp cpSync copy copySync copyFile copyFileSync cp_r",
    ("move", "write"): "rename renameSync mv move moveSync",
}
_ACTIONS_OF = {name: actions for actions, names in _ACTIONS.items() for name in names.split()}
_COMMANDS = word_set("""
    exec execSync spawn spawnSync execFile execFileSync execa execaSync execaCommand system
    shell_exec passthru execAsync
""")
_QUERIES = word_set("exec query run prepare execute $executeRawUnsafe unsafe raw do")
# In a program of some size, any object may have a method of these names.
_COMMON_NAMES = word_set("rm remove read copy cp move mv rename truncate foreach readlines open")
_FILE_OWNERS = r"(?i)^(fs\w*|promises|shell\w*|sh|File|FileUtils|IO|Deno|Bun|jetpack)$"
_ARGUMENT_PARSERS = r"\b(parseArgs|minimist|yargs|mri|meow)\b"
_ROUTES = ("get", "post", "put", "patch", "delete", "all", "use", "route")
_CONSTANTS = {"true": Constant(True), "false": Constant(False), "null": NULL, "undefined": NULL}
_KEYWORDS = ("const", "let", "var", "my", "await", "async", "new", "=")
_LONG = 100_000
_MAX_FILE = 300_000
_MAX_FILES = 8
_MAX_DEPTH = 50
_CLOSERS = (")", "]", "}", "")
_ENDS_STATEMENTS = (*_CLOSERS, "case", "default")
_STOPS = (*_CLOSERS, ",", ";", "\n", "if", "unless", "else", "case")
_COMPARISONS = ("==", "===", "eq", "!=", "!==", "ne", "<", ">", "<=", ">=")
_OPERATORS = (*_COMPARISONS, "&&", "||", "??", "and", "or", "?", ":")


class _Reference(Opaque):
    """The name of a function that has not been called here."""

    def __init__(self, name: str) -> None:
        self.name = name


class _Unknown(Opaque):
    """A dotted name that has no value which we know."""

    def __init__(self, source: str) -> None:
        self.source = source


def run_script(call: Call, code: str, arguments: list[str]) -> None:
    """Code as typed, or as `Shell.code_in` has read it from a file."""
    trace, reader = call.shell.trace, _Reader(call, arguments)
    if not (file := trace.file_names.get(code)):
        reader.run_main(_lines_that_matter(code) if len(code) > _LONG else code, "")
        if "dotenv" in code and ".parsed" in code:
            call.shell.touch("read", ".env")
    elif len(code) < _MAX_FILE:
        follow(trace, (file, arguments), file, lambda: reader.run_main(code, file))
    else:
        trace.notes.append(f"{file} was not checked: it is too long.")


def _lines_that_matter(code: str) -> str:
    """Long code is mostly data, and only its lines with a call that we know are read."""
    names = {*_ACTIONS_OF, *_COMMANDS, *_QUERIES, "open", "drop", "dropDatabase", "deleteMany"}
    lines = dict.fromkeys(code.split("\n"))
    return "\n".join(line for line in lines if not names.isdisjoint(re.findall(r"\w+", line)))


class _Reader:
    def __init__(self, call: Call, arguments: list[str]) -> None:
        self.shell = call.shell.fork()
        self.language = (
            call.name if call.name in ("ruby", "perl", "php", "python") else "javascript"
        )
        self.arguments = arguments
        self.values: dict[str, Value] = {"process.argv": Arguments(["node", "main", *arguments])}
        self.values |= {name: Arguments(arguments) for name in ("ARGV", "$ARGV", "Deno.args")}
        self.values |= {"$argv": Arguments(["main", *arguments]), **_CONSTANTS}
        self.functions: dict[str, Definition] = {}
        self.files: list[str] = []
        self.file = ""
        self.code = ""  # Of all the files so far.
        self.pending: list[Token] = []
        self.reached: dict[str, list[str]] = {}  # The tokens that may run, by their origin.
        self.called: list[str] = []
        self.active: list[str] = []
        self.muted = 0
        self.halted = ""  # exit, return or break
        self.early_exits = 0
        self.returned: Value = CHECKED
        self.cwd_option = ""
        self.depth = 0

    def run_main(self, code: str, file: str) -> None:
        try:
            self._run_file(code, file)
            # A table of tasks, or a library that we do not know, may call a function by its name.
            for word in self.arguments:
                name = re.sub(r"[-:](\w)", lambda match: match[1].upper(), word)
                if name in self.functions and name not in self.called:
                    self.halted = ""
                    self._invoke(name, [])
        finally:
            self._judge_models()

    def _run_file(self, code: str, file: str) -> None:
        self.code += code
        self.files.append(file)
        self.shell.may_have_unseen_variables |= "dotenv" in code
        tokens = tokenise(code, self.language, file)
        self._run_body(take_functions(tokens, file, self.functions), file)

    def _judge_models(self) -> None:
        effects = self.shell.trace.effects
        for origin, tokens in self.reached.items():
            line = "".join(tokens)
            if re.search(MAY_EMPTY, line):
                effects.origin = origin or effects.origin
                judge_models(self.shell, line)
                if "mongo" in self.code.lower():
                    judge_mongo(self.shell, line)

    # Tokens

    def _peek(self, ahead: int = 1) -> str:
        return self.pending[-ahead] if len(self.pending) >= ahead else ""

    def _take(self) -> str:
        if not self.pending:
            return ""
        token = self.pending.pop()
        if self._is_live:
            self.shell.trace.step()
            line = self.reached.setdefault(token.origin, [])
            line.append(
                f" {token}" if line and line[-1][-1].isalnum() and token[0].isalnum() else token
            )
        return token

    def _accept(self, *tokens: str) -> bool:
        return self._peek() in tokens and bool(self._take())

    @property
    def _is_live(self) -> bool:
        return not (self.muted or self.halted)

    def _under(self, outcome: bool | None, read: Callable[[], T]) -> T:
        """Read what runs, what does not, or with None what may."""
        if outcome is None and self._is_live:
            before = dict(self.values)
            result = read()
            self.early_exits += self.halted in ("return", "break")
            self.halted = ""
            changed = {k: v for k, v in self.values.items() if v is not before.get(k)}
            if self.shell.trace.alternatives.undoes(before, changed):
                self.values |= {name: before.get(name, CHECKED) for name in changed}
            else:
                self.values |= {name: as_guess(value) for name, value in changed.items()}
            return result
        self.muted += not outcome
        result = read()
        self.muted -= not outcome
        return result

    # Statements

    def _run_body(self, tokens: list[Token], file: str) -> None:
        outer = self.pending, self.file, self.early_exits, self.depth
        self.pending, self.file, self.depth = tokens[::-1], file, 0
        while self.pending and not self.halted:
            self._statements()
            self._take()
        is_certain = self.early_exits == outer[2]
        self.halted = "exit" if self.halted == "exit" and is_certain else ""
        self.returned = self.returned if is_certain else as_guess(self.returned)
        self.pending, self.file, self.early_exits, self.depth = outer

    def _statements(self) -> None:
        while self._peek() not in _ENDS_STATEMENTS:
            self._statement()

    def _statement(self) -> None:
        while self._accept("\n"):
            pass
        token, self.depth = self._peek(), self.depth + 1
        has_head = self._peek(2) == "(" and self.depth < _MAX_DEPTH
        if token == "{" and self.depth < _MAX_DEPTH:
            self._take()
            while self._peek() not in _CLOSERS:
                self._statements()
                self._accept("case", "default")
            self._take()
        elif token in ("if", "unless") and has_head:
            self._if()
        elif token == "switch" and has_head:
            self._switch()
        elif token in ("for", "foreach", "while", "catch") and self.depth < _MAX_DEPTH:
            self._take()
            while self._peek() not in ("(", "{", "", "\n"):
                self._take()
            if self._accept("("):
                self._arguments()
            self._under(None, self._statement)
        elif token in ("return", "throw", "break", "continue"):
            self._take()
            value = self._expression()
            if self._is_live and self._peek() not in ("if", "unless"):
                self.returned = value
                self.halted = {"throw": "exit", "continue": "break"}.get(token, token)
        elif token not in _ENDS_STATEMENTS and not self._accept("try", "finally", *_STOPS):
            count = len(self.pending)
            self._expression()
            if count == len(self.pending):
                self._take()
        self.depth -= 1

    def _condition(self) -> Value:
        self._take()
        self._take()
        found = self._arguments()
        return found[-1] if found else CHECKED

    def _if(self) -> None:
        is_negated = self._peek() == "unless"
        value = self._condition()
        outcome = truth(values.opposite(value)) if is_negated else self._truth(value)
        self._under(outcome, self._statement)
        if self._peek(2) in ("else", "elsif", "elseif"):
            self._accept(";", "\n")
        if self._peek() in ("elsif", "elseif"):
            self._under(negated(outcome), self._if)
        elif self._accept("else"):
            self._under(negated(outcome), self._statement)

    def _switch(self) -> None:
        subject = self._condition()
        if not self._accept("{"):
            return
        is_running: bool | None = False
        has_matched: bool | None = False
        while self._peek() not in _CLOSERS:
            if self._accept("case"):
                outcome = self._is_equal(subject, self._operand())
            else:
                outcome = negated(has_matched) if self._accept("default") else False
            self._accept(":")
            is_running = is_running or outcome or (None if None in (is_running, outcome) else False)
            has_matched = has_matched or outcome or (None if outcome is None else has_matched)
            has_statements = "case" not in (self._peek(), self._peek(2))
            self._under(is_running, self._statements)
            if self.halted == "break" or (is_running is None and has_statements):
                self.halted, is_running = self.halted.removeprefix("break"), False
        self._take()

    # Expressions

    def _truth(self, value: Value) -> bool | None:
        if isinstance(value, _Unknown) and self.file:
            source, _, name = value.source.rpartition(".")
            if source in ("", "values") and re.search(_ARGUMENT_PARSERS, self.code):
                source = "options"
            return values.was_asked_for(self.arguments, source, name)
        return truth(value)

    def _is_equal(self, left: Value, right: Value) -> bool | None:
        if isinstance(left, _Unknown) and left.source == "require.main":
            return self.file == self.files[0]
        if isinstance(left, _Unknown) and self.file:
            return values.was_asked_for(self.arguments, left.source, as_text(right))
        return values.is_equal(left, right)

    def _expression(self) -> Value:
        """Read up to a comma or a closing bracket."""
        self.depth += 1
        value = self._logical(
            ("||", "??", "or"), lambda: self._logical(("&&", "and"), self._comparison)
        )
        if self.depth < _MAX_DEPTH and self._accept("?"):
            outcome = self._truth(value)
            first = self._under(outcome, self._expression)
            second = self._under(negated(outcome), self._expression) if self._accept(":") else first
            value = first if outcome else second
            if outcome is None:
                value = values.either(self.shell, first, second)
        self.depth -= 1
        return value

    def _logical(self, signs: tuple[str, ...], read: Callable[[], Value]) -> Value:
        value, decisive = read(), "or" in signs
        while self._accept(*signs):
            outcome = self._truth(value)
            other = self._under(None if outcome is None else outcome != decisive, read)
            if outcome is None:
                value = Constant(decisive) if self._truth(other) is decisive else CHECKED
                value = value if isinstance(other, Constant | _Unknown) else CHECKED
            elif outcome != decisive:
                value = other
        return value

    def _comparison(self) -> Value:
        left = self._operand()
        while (sign := self._peek()) in _COMPARISONS:
            self._take()
            right, outcome = self._operand(), None
            numbers = [getattr(one, "value", None) for one in (left, right)]
            if sign[0] not in "<>":
                outcome = self._is_equal(left, right)
                outcome = negated(outcome) if sign[0] in "!n" else outcome
            elif isinstance(numbers[0], int) and isinstance(numbers[1], int):
                difference = numbers[0] - numbers[1]
                outcome = "=" in sign if not difference else (difference < 0) == ("<" in sign)
            left = values.of_outcome(outcome)
        return left

    def _operand(self) -> Value:
        """Terms side by side, such as `await x`, have the value of the last."""
        value: Value = CHECKED
        joins, muted = False, self.muted
        while self._peek() not in _STOPS and self._peek() not in _OPERATORS:
            token = self._take()
            if token == "!" and self.depth < _MAX_DEPTH:
                self.depth += 1
                operand = self._operand()
                self.depth -= 1
                outcome = self._truth(operand) if isinstance(operand, _Unknown) else None
                value = Constant(True) if outcome is False else values.opposite(operand)
            elif (
                token == "."
                and self._peek().isidentifier()
                and self.language not in ("perl", "php")
            ):
                self.muted = muted if self._peek() == "command" else self.muted
                value = self._name(["", self._take()], value)
            elif token in ("+", "."):
                joins = True
            else:
                term = self._term(token)
                is_difference = token == "-" and (value is not CHECKED)
                term = CHECKED if is_difference else term
                value, joins = as_text(value) + as_text(term) if joins else term, False
        self.muted = muted
        return value

    def _term(self, token: str) -> Value:
        if token[0] in "\"'`":
            return self._string(token)
        if token.isdecimal() and len(token) < 19:
            return Constant(int(token))
        if token == "-" and self._peek() == "1":
            return Constant(-int(self._take()))
        if self.depth >= _MAX_DEPTH or token in _KEYWORDS:
            return CHECKED
        if token == "=>" or (token in ("function", "sub") and self._peek() in ("(", "{")):
            return self._callback()
        if token in ("(", "[", "{"):
            return self._group(token)
        if self._peek() in ("=", "of") and self._peek(2) != "~":
            is_loop, value = self._take() == "of", self._expression()
            self._assign(token, self._any_of(value) if is_loop else value)
            return value
        return self._name([token], None)

    def _assign(self, name: str, value: Value) -> None:
        if self._is_live:
            self.values[name] = CHECKED if len(value) > _LONG else value
            if isinstance(value, _Unknown) and "." not in value.source:
                del self.values[name]

    def _group(self, opener: str) -> Value:
        ahead = self.pending[:-12:-1]
        closer = ahead.index(Token("]")) if opener == "[" and "]" in ahead else 0
        if closer and ahead[closer + 1 : closer + 2] == ["="]:  # const [task, name] = argv
            names = "".join(self._take() for _ in range(closer + 2))[:-2].split(",")
            items = self._expression()
            for index, name in enumerate(names):
                self._assign(name, self._item(items, index) if name.isidentifier() else CHECKED)
            return items
        found = self._arguments(flatten=opener == "[")
        if opener == "[":
            return [as_text(one) for one in found]
        return found[-1] if found and opener == "(" else CHECKED

    def _callback(self) -> Value:
        """A function without a name, which may or may not be called."""
        if self._peek() == "(" and self._has_parameters():
            self._take()
            self._arguments()
        early_exits = self.early_exits
        self._under(None, self._statement if self._peek() == "{" else self._expression)
        self.early_exits = early_exits
        return CHECKED

    def _has_parameters(self) -> bool:
        ahead = self.pending[:-30:-1]
        end = ahead.index(Token(")")) if ")" in ahead else 0
        return ahead[end + 1 : end + 2] == ["{"]

    def _item(self, items: Value, index: object) -> Value:
        if not (isinstance(items, list) and isinstance(index, int)):
            return CHECKED
        is_past = isinstance(items, Arguments) and is_exact(items)
        return items[index] if 0 <= index < len(items) else NULL if is_past else CHECKED

    def _any_of(self, paths: Value) -> str:
        if not isinstance(paths, list) or len(paths) < 2:
            return as_text(paths[0]) if isinstance(paths, list) and paths else CHECKED
        return self.shell.trace.listing([t for path in paths for t in resolve(self.shell, path)])

    def _arguments(self, flatten: bool = False) -> list[Value]:
        """Read past the closing bracket."""
        found: list[Value] = []
        while self.pending:
            is_option = self._peek() == "cwd" and self._peek(2) in (":", ",", "}")
            if is_option and self._peek(2) == ":":
                del self.pending[-2:]
            if self._peek() not in _STOPS and self._peek() not in _OPERATORS:
                value = self._expression()
                found += value if flatten and isinstance(value, list) else [value]
                self.cwd_option = as_text(value) if is_option else self.cwd_option
            if self._take() in _CLOSERS:
                break
        return found

    def _call_arguments(self) -> list[Value]:
        self._take()
        return self._arguments()

    def _string(self, token: str) -> str:
        text = token[1:-1].replace("\\" + token[0], token[0]).replace("\\n", "\n")
        if token[0] != "'":
            is_sigil = self.language in ("perl", "php")
            pattern = r"[$#]\{([^}]{0,99})\}|\$ENV\{(\w+)\}" + r"|(\$\w+)" * is_sigil
            text = re.sub(pattern, self._interpolate, text)
        if token[0] == "`" and self.language != "javascript":
            self._run_command(text)
        return text

    def _interpolate(self, match: re.Match[str]) -> str:
        name = match[match.lastindex or 0]
        if name in self.values or "home" not in name.lower():
            is_variable = name.startswith("process.env.")
            value = self.shell.value(name[12:]) if is_variable else self._lookup([name])
            return as_text(value) or CHECKED
        return self.shell.home

    def _lookup(self, names: list[str]) -> Value:
        name = ".".join(names)
        if names[-2:-1] == ["env"] or names == ["Dir", "home"]:
            return values.variable(self.shell, "HOME" if names[0] == "Dir" else names[-1])
        if self.file and name in ("__dirname", "import.meta.dirname", "__dir__", "__DIR__"):
            return os.path.dirname(self.file)
        if self.file and name in ("__filename", "import.meta.url", "__FILE__"):
            return self.file
        if names[-1] in self.functions and name not in self.values:
            return _Reference(names[-1])
        return self.values.get(name, _Unknown(name))

    def _name(self, names: list[str], owner: Value | None) -> Value:
        """A dotted name with what follows it. `owner` is the value before a leading dot."""
        has_dots = self.language not in ("perl", "php")
        while has_dots and owner is None and self._peek() == "." and self._peek(2).isidentifier():
            self._take()
            names.append(self._take())
        name = names[-1]
        if owner is None:
            owner = self._lookup(names[:-1]) if names[1:] else CHECKED
        if self.language == "ruby" and self._peek(2) == "(":
            self._accept("?", "!")
        if name == "$" and self._peek()[:1] == "`":  # zx, execa and Bun
            return self._run_command(self._string(self._take()))
        if name in ("sql", "$executeRaw") and self._peek()[:1] == "`":
            return self._read_call(
                [*names[:-1], "query"], owner, lambda: [self._term(self._take())]
            )
        if name in ("from", "import") and self._peek()[1:2] == ".":
            return self._load(self._take()[1:-1])
        is_variable = name in ("ENV", "$ENV") and self._peek() in ("[", "{")
        if self.depth < _MAX_DEPTH and (self._peek() == "(" or is_variable):
            return self._read_call(names, owner, self._call_arguments)
        is_bare_call = self._peek()[:1] in ("'", '"') or name in (*_ACTIONS_OF, "exit", "abort")
        is_bare_call = is_bare_call or name in self.functions
        if is_bare_call and self.language != "javascript" and self.depth < _MAX_DEPTH:
            return self._read_call(names, owner, lambda: [self._expression()])
        if name == "length" and isinstance(owner, Arguments) and is_exact(owner):
            return Constant(len(owner))
        value = self._lookup(names)
        if self.depth < _MAX_DEPTH and self._accept("["):
            index = next(iter(self._arguments()), CHECKED)
            return self._item(value, getattr(index, "value", None))
        return value

    # Calls

    def _read_call(self, names: list[str], owner: Value, read: Callable[[], list[Value]]) -> Value:
        name, ahead, origin = names[-1], self.pending[-2:-6:-1], self.pending[-1:]
        first = "".join(ahead[:1])
        if name in ("forEach", "map") and isinstance(owner, list):
            parameter = next((one for one in ahead if one not in ("(", "async", "function")), "")
            self._assign(parameter, self._any_of(owner))
        if self.file and name == "command" and first[:1] in "\"'`":
            # The rest of the chain describes a subcommand.
            self.muted += first[1:-1].partition(" ")[0] not in self.arguments and is_exact(
                self.arguments
            )
        words = [one[1:-1] for one in self.pending[-2:-12:-1] if one[:1] in "\"'"][:1]
        if name in ("some", "find") and isinstance(owner, Arguments) and is_exact(owner) and words:
            self._under(False, read)
            is_absent = words[0][:2] == "--" and not any(words[0] in one for one in owner)
            return NULL if is_absent else CHECKED
        is_route = bool(self.file) and name in _ROUTES and first[1:2] == "/"
        self.cwd_option = ""
        args = self._under(not is_route, read)
        if not self._is_live or is_route:
            return CHECKED
        effects = self.shell.trace.effects
        effects.origin = "".join(token.origin for token in origin) or effects.origin
        is_library = bool(names[1:]) and re.match(_FILE_OWNERS, names[-2]) is not None
        if name in self.functions and name not in self.active and not is_library:
            return self._invoke(name, args)
        for reference in (arg for arg in args if isinstance(arg, _Reference)):
            item = self._any_of(owner) if isinstance(owner, list) else CHECKED
            self._under(None, partial(self._invoke, reference.name, [item]))
        texts = [as_text(one) for arg in args for one in (arg if isinstance(arg, list) else [arg])]
        is_other = bool(self.file and names[1:]) and name in _COMMON_NAMES and not is_library
        content = "" if is_other else self._call(names, texts or [""])
        return content or self._result(names, owner, args)

    def _invoke(self, name: str, args: list[Value]) -> Value:
        if name in self.active:
            return CHECKED
        function = self.functions[name]
        groups = " ".join(function.parameters).split(",")
        parameters = [group.split()[0] if group.split() else "" for group in groups]
        bound = dict.fromkeys(re.findall(r"[\w$]+", " ".join(function.parameters)), CHECKED)
        bound = {key: value for key, value in bound.items() if key not in _CONSTANTS}
        shadowed = {key: self.values.pop(key) for key in bound if key in self.values}
        self.values |= {k: v for k, v in zip(parameters, args, strict=False) if k in bound}
        self.called.append(name)
        self.active.append(name)
        self.returned = CHECKED
        if function.file:
            run = partial(self._run_body, function.body, function.file)
            follow(self.shell.trace, function, function.file, run)
        else:
            self._run_body(function.body, "")
        self.active.pop()
        for key in bound:
            self.values.pop(key, None)
        self.values |= shadowed
        return self.returned

    def _load(self, name: str) -> str:
        """Read a module of the project's own."""
        base = os.path.normpath(os.path.join(os.path.dirname(self.file) or self.shell.cwd, name))
        stem = base.removesuffix(".js")
        ends = (".js", ".ts", ".mjs", ".cjs", ".rb", "/index.js", "/index.ts")
        paths = [base] * base.endswith(ends) + [stem + end for end in ends]
        path = next(filter(os.path.isfile, paths), "")
        if path and path not in self.files and len(self.files) < _MAX_FILES and self._is_live:
            code = self.shell.code_in(path)
            if code != UNKNOWN and len(self.code + code) < _MAX_FILE:
                follow(self.shell.trace, path, path, lambda: self._run_file(code, path))
                self.halted = ""
        return CHECKED

    def _run_command(self, command: str | list[str]) -> str:
        if self._is_live:
            shell, start = self.shell.fork(), len(self.shell.trace.effects)
            shell.cwd = shell.path(self.cwd_option) if self.cwd_option else shell.cwd
            if isinstance(command, str):
                run_text(shell, command)
            else:
                run_program(shell, command, None)
            if self.file:  # What a command prints goes to the script.
                shell.trace.unseen_since(start)
        return CHECKED

    def _call(self, names: list[str], args: list[str]) -> str:
        """Record a library call's effects. Returns what stands for a file that it reads."""
        name, first, content = names[-1], args[0], ""
        if name in _QUERIES and (name != "exec" or len(names) > 1):
            judge_sql(self.shell, first, os.devnull * (":memory:" in self.code))
        # In JavaScript a regular expression has an `exec` too.
        has_processes = self.language != "javascript" or re.search(
            "child_process|shelljs", self.code
        )
        if name in _COMMANDS and (name != "exec" or has_processes):
            self._run_command(first if " " in first else [arg for arg in args if arg != CHECKED])
        elif names in (["File", "write"], ["File", "delete"]):
            self.shell.touch("write" if name == "write" else "unlink", first)
        elif name in ("exit", "abort") and self._peek() not in ("if", "unless"):
            self.halted = "exit"
        elif name == "chdir":
            self.shell.cwd = self.shell.path(first)
        elif name == "require_relative" or (name in ("require", "import") and first[:1] == "."):
            self._load(first)
        elif names[0] == "console" or name in ("puts", "print"):
            self.shell.trace.show(" ".join(args), only_certain=bool(self.file))
        pairs = list(zip(_ACTIONS_OF.get(name, ()), args, strict=False))
        if name in ("open", "fopen", "openSync"):
            writes = any(arg[:1] == ">" or arg in ("w", "wb", "w+") for arg in args)
            paths = [arg.lstrip("<> ") for arg in args if len(arg) > 2]
            pairs = [("write" if writes else "read", path) for path in paths[:1]]
        for action, path in pairs:
            read = values.touch_file(self.shell, action, path, in_script=bool(self.file))
            content = read or content
        return content

    def _result(self, names: list[str], owner: Value, args: list[Value]) -> Value:
        name, texts = names[-1], [as_text(arg) for arg in args]
        first = args[0] if args else NULL
        if names[0] == "console" and any(getattr(a, "source", "") == "process.env" for a in args):
            list_variables(self.shell)
        if isinstance(owner, list):
            if name == "indexOf" and (is_there := values.contains(owner, first)) is not None:
                return Constant(owner.index(as_text(first)) if is_there else -1)
            if name in ("includes", "include", "has"):
                return values.of_outcome(values.contains(owner, first))
            start = getattr(first, "value", None)
            if name == "slice" and isinstance(start, int) and len(args) == 1:
                return type(owner)(owner[start:])
            return as_text(first).join(owner) if name == "join" else CHECKED
        if name in ("homedir", "home", "cwd", "pwd"):
            return self.shell.home if name.startswith("home") else self.shell.cwd
        if name in ("ENV", "$ENV", "getenv"):
            return values.variable(self.shell, getattr(first, "source", as_text(first)))
        if name in ("mkdtemp", "mkdtempSync", "mktmpdir", "tempdir"):
            return self.shell.make_temporary(None, "tmp.XXXXXX")
        if name in ("resolve", "expand_path") and args and names[0] != "Promise":
            return os.path.join(*(texts if name == "resolve" else texts[::-1]))
        if name in ("join", "glob") and args:
            return "/".join(texts) if names[0] not in ("", "_") or name == "glob" else CHECKED
        if name == "URL" and len(args) == 2 and is_known(texts[1]):
            return os.path.join(os.path.dirname(texts[1]), texts[0])
        if name == "dirname" and is_known(as_text(first)):
            return os.path.dirname(as_text(first))
        same = {
            "Set": first,
            "fileURLToPath": first,
            "toString": owner,
            "trim": owner,
            "tmpdir": "/tmp",
        }
        return same.get(name, CHECKED)
