"""Turns words into arguments and assignments as the shell would, where their values are known."""

from __future__ import annotations

import re

from .._hookline.core import deadline
from .._hookline.core.shell import (
    MAX_BYTES,
    Arithmetic,
    Array,
    Assignment,
    Command,
    Parameter,
    Substitution,
    Text,
    Word,
)
from .environment import list_variables
from .markers import CHECKED, HELD, LISTING, UNKNOWN, is_known
from .paths import expand_tilde, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .._hookline.core.shell import Part, Script
    from .state import Shell

    Runner = Callable[[Shell, Script, str | None], str]

_MAX_BRACES = 1024
_MAX_RANGE = 100
_MAX_TRIMMED = 500
_EXACT = ("echo ", "basename ", "dirname ", "pwd", "getopt ")


class Expander:
    """Expands words in one shell. `run` evaluates the script of a substitution."""

    __slots__ = ("run", "shell", "unset")

    def __init__(self, shell: Shell, run: Runner) -> None:
        self.shell = shell
        self.run = run
        self.unset: list[str] = []  # The variables that it has looked for in vain.

    @property
    def unset_when_typed(self) -> bool:
        """An agent that types a variable expects its shell to have it, though we cannot see it."""
        return bool(self.unset) and not self.shell.trace.running

    def arithmetic(self, word: Word) -> bool | None:
        """Forget the variables that an expression changes. Says if a plain one is not zero."""
        text = self.text(word)
        for match in re.finditer(r"(\w+) *(?:\+\+|--|[-+*/%|&^]?=(?!=))|(?:\+\+|--)(\w+)", text):
            self.shell.variables[match[1] or match[2]] = [CHECKED]
        plain = re.fullmatch(r"\s*(\w+)\s*(?:([=!<>]=|[<>])\s*(\d{1,18})\s*)?", text)
        if not plain or self.shell.has_guessed or plain[1] in self.shell.guessed:
            return None
        value = self.shell.value(plain[1]) if plain[1].isidentifier() else plain[1]
        if not re.fullmatch(r"[0-9]{1,18}", value):
            return None
        difference, sign = int(value) - int(plain[3] or 0), plain[2] or "!="
        if sign == "!=" or not difference:
            return bool(difference) if sign == "!=" else "=" in sign
        return ("<" if difference < 0 else ">") in sign

    def arguments(self, words: list[Word]) -> list[str]:
        found: list[str] = []
        for word in words:
            source = word.source
            if word.pieces is None and source[0] != "~" and "{" not in source:
                found.append(source)
            else:
                found += self._fields(word)
        return found

    def text(self, word: Word) -> str:
        """Expand without splitting, as in an assignment or a heredoc."""
        text = "".join([" ".join(self._values(part)) for part in word.parts])
        if len(text) > 2 * MAX_BYTES:
            return UNKNOWN
        return self._tilde(word, text)

    def _tilde(self, word: Word, text: str) -> str:
        first = word.parts[0] if word.source.startswith("~") else None
        return (
            expand_tilde(self.shell, text) if isinstance(first, Text) and not first.quoted else text
        )

    def _fields(self, word: Word) -> list[str]:
        deadline.check()
        fields: list[list[str]] = [[]]
        has_braces, empty = False, ""
        for part in word.parts:
            values = self._values(part)
            if isinstance(part, Text):
                has_braces = has_braces or (not part.quoted and "{" in part.value)
            elif isinstance(part, Parameter | Substitution) and not part.quoted:
                values = _split(" ".join(values))
            if isinstance(part, Parameter) and not any(values):
                empty = part.name
            for index, value in enumerate(values):
                if index:
                    fields.append([])
                if value or getattr(part, "quoted", True):
                    fields[-1].append(value)
        found = ["".join(field) for field in fields if field]
        if has_braces:
            found = [choice for field in found for choice in expand_braces(field)]
        found = [self._tilde(word, field) for field in found]
        if empty:
            self.shell.trace.widened.update(dict.fromkeys(found, empty))
        return found

    def _values(self, part: Part) -> list[str]:
        if isinstance(part, Text):
            return [part.value]
        if isinstance(part, Parameter):
            return self._parameter(part)
        if isinstance(part, Substitution):
            return [self._substitute(part)]
        if isinstance(part, Arithmetic):
            self.arithmetic(part.expression)
            return [CHECKED]
        return self.arguments(part.items)

    def _substitute(self, part: Substitution) -> str:
        trace, child = self.shell.trace, self.shell.fork()
        start = len(trace.effects)
        output = self.run(child, part.script, None)
        # Only the output of one plain command is known exactly; a filter's is an upper bound.
        is_single = len(part.script) == 1 and len(part.script[0].stages) == 1
        is_exact = is_single and part.source.lstrip("$(` ").startswith(_EXACT)
        self.shell.has_guessed |= child.has_guessed or not is_exact
        is_traced = "xtrace" in self.shell.options
        if UNKNOWN in output and LISTING not in output and part.opener != ">(" and not is_traced:
            word = trace.capture_since(start)
            output = (
                output.replace(UNKNOWN, word, 1) if word and HELD not in output else output + word
            )
        if part.opener in ("$(", "`"):
            return output.rstrip("\n")
        contents = self.shell.trace.contents
        path = f"/dev/fd/{len(contents) + 63}"
        contents[path] = output
        return path

    def _parameter(self, part: Parameter) -> list[str]:
        values = self.shell.lookup(part.name)
        argument = self.text(part.argument) if part.argument else ""
        is_positional = not part.name.isidentifier()
        self.shell.has_guessed |= ("@" if is_positional else part.name) in self.shell.guessed
        if values is None and not is_positional:
            self.unset.append(part.name)
        if part.prefix == "#" and part.index in ("@", "*") and is_known("".join(values or ())):
            return [str(len(values or ()))]
        if part.prefix or (part.argument and not part.operator):
            return [CHECKED]
        if values and part.name not in "@*" and part.index not in ("@", "*"):
            known = part.index.isdecimal() and len(part.index) < 9
            values = values[int(part.index) :][:1] if known else values[:1]
        operator = part.operator
        if operator and operator[-1] in "-=?+":
            missing = values is None or (operator[0] == ":" and not any(values))
            return self._choose(part, values or [""], argument, missing)
        if values is None:
            return [CHECKED if "nounset" in self.shell.options else ""]
        return [_edit(value, operator, argument) for value in values] if operator else values

    def _choose(self, part: Parameter, values: list[str], other: str, missing: bool) -> list[str]:
        """The operators `:-`, `:=`, `:?` and `:+`."""
        kind = part.operator[-1]
        if kind == "+":
            return [""] if missing else [other]
        if kind == "?":
            if missing or values == [UNKNOWN]:
                values = self.shell.variables[part.name] = [CHECKED]
        elif missing or values == [UNKNOWN]:
            self.shell.has_guessed |= not missing
            values = [other]
            if kind == "=":
                self.shell.variables[part.name] = values
        return values


def _split(text: str) -> list[str]:
    """Split at blanks. An empty piece at either end parts the text from its neighbour."""
    return re.split(r"[ \t\n]+", text) if " " in text or "\n" in text or "\t" in text else [text]


def _edit(value: str, operator: str, pattern: str) -> str:
    """The operators that trim or replace."""
    if not is_known(value + pattern) or len(value) > _MAX_TRIMMED:
        return CHECKED
    if operator in ",^" and pattern == operator:
        return value.lower() if operator == "," else value.upper()
    cuts = range(len(value) + 1)
    if operator[0] == "#":
        ends = [cut for cut in cuts if matches(value[:cut], pattern)] or [0]
        return value[ends[-1] if operator == "##" else ends[0] :]
    if operator[0] == "%":
        starts = [cut for cut in cuts if matches(value[cut:], pattern)] or [len(value)]
        return value[: starts[0] if operator == "%%" else starts[-1]]
    old, _, new = pattern.partition("/")
    if operator[0] == "/" and old and not set(old) & set("*?[#%"):
        return value.replace(old, new, -1 if operator == "//" else 1)
    return CHECKED


def expand_braces(word: str) -> list[str]:
    """Expand `{a,b}` and `{1..9}`."""
    if len(word) > 4096:
        return [word]
    done: list[str] = []
    pending = [word]
    while pending:
        word = pending.pop()
        group = re.search(r"\{([^{},]*,[^{}]*|-?\w+\.\.[-\w.]+)\}", word)
        if group is None or len(done) + len(pending) > _MAX_BRACES:
            done.append(word)
            continue
        choices = group[1].split(",") if "," in group[1] else _range(*group[1].split("..")[:3])
        pending += [word[: group.start()] + one + word[group.end() :] for one in reversed(choices)]
    return list(dict.fromkeys(done))


def _range(first: str, last: str, step: str = "1") -> list[str]:
    """The members of `{first..last..step}`. A glob stands for the inside of a long range."""
    is_numeric = all(one.isdecimal() and len(one) < 19 for one in (first, last))
    if not is_numeric and not len(first) == len(last) == 1:
        return [first, last]
    start, end = map(int if is_numeric else ord, (first, last))
    stride = max(1, int(step[:18])) if step.isdecimal() else 1
    members = range(start, end + 1, stride) if start <= end else range(start, end - 1, -stride)
    if len(members) > _MAX_RANGE:
        return [first, "[0-9]*", last]
    if not is_numeric:
        return [chr(member) for member in members]
    is_padded = any(one[0] == "0" and one != "0" for one in (first, last))
    return [str(member).zfill(max(len(first), len(last)) * is_padded) for member in members]


def assign(expand: Expander, assignment: Assignment) -> None:
    variables, name, word = expand.shell.variables, assignment.name, assignment.value
    before = variables.get(name, []) if assignment.appends else []
    if word.pieces and isinstance(word.pieces[0], Array):
        variables[name] = before + expand.arguments(word.pieces[0].items)
    else:
        variables[name] = ["".join(before) + expand.text(word)]
    _note_certainty(expand.shell, name, assignment.appends)


def _note_certainty(shell: Shell, name: str, appends: bool = False) -> None:
    if shell.has_guessed:
        shell.guessed |= {name}
    elif name in shell.guessed and not appends:
        shell.guessed -= {name}


def declare(expand: Expander, command: Command) -> str:
    shell = expand.shell
    program, *operands = [word.source for word in command.words]
    if program != "local" and set(operands) <= {"-p", "-x", "-px", "-xp"}:
        list_variables(shell)
    elif operands[:1] == ["-p"]:
        shell.trace.show("".join(map(shell.value, operands[1:])))
    shell.has_guessed = False
    for word in command.words[1:]:
        name, equals, value = word.source.partition("=")
        last = word.parts[-1]
        if command.words[0].source == "local" and shell.locals is not None and name.isidentifier():
            shell.locals.setdefault(name, shell.variables.get(name))
            shell.variables[name] = shell.variables.get(name, [""]) if equals else [""]
        if isinstance(last, Array):
            shell.variables[name] = expand.arguments(last.items)
        elif equals and name.isidentifier():
            value = expand.text(word).partition("=")[2]
            shell.variables[name] = [expand_tilde(shell, value)]
            _note_certainty(shell, name)
        elif word.pieces:
            # `export $(cat .env)` loads settings and shows nothing.
            before = len(shell.trace.effects)
            expand.text(word)
            shell.trace.unseen_since(before)
            shell.may_have_unseen_variables = True
    return "" if any("=" in word.source for word in command.words) else UNKNOWN
