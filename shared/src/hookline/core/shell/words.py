"""Reads words: quotes, escapes, parameters, substitutions and heredoc text."""

from __future__ import annotations

import re
import sys

from .errors import MAX_DEPTH, ShellBudgetError, ShellLimitError, ShellSyntaxError
from .nodes import Arithmetic, Array, Parameter, Part, Script, Substitution, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

_BARE = re.compile(r"""[^ \t\n|&;()<>\\'"`$]*""").match
_QUOTED = re.compile(r"""[^\\"`$]*""").match

# Most commands need none of these, so `re` compiles and caches them on first use.
_NAME = r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]"
_BRACED = r"([#!](?=[\w@*]))?(\w+|[@*#?$!-])?(?:\[([\w@*]+)\])?(:?[-=?+]|##?|%%?|//?|[:^,@])?"
_NESTED = r"""[^(){}\[\]\\'"`$]*"""
_ANSI_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U000[0-9a-fA-F]{5}|[0-7]{1,3}|.)"
_ESCAPES = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_OPENERS = {")": "(", "]": "["}


def unescape(text: str) -> str:
    """Decode backslash escapes as `$'...'`, `printf` and `echo -e` do."""
    return re.sub(_ANSI_ESCAPE, _decode_escape, text) if "\\" in text else text


def _decode_escape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    if len(code) > 1:
        return chr(int(code[1:], 16)).encode(errors="replace").decode()  # No half characters.
    return _ESCAPES.get(code, match[0])


class WordReader:
    """A cursor over the source. The parser extends it with the grammar of commands."""

    def __init__(self, source: str, depth: int = 0) -> None:
        self.source = source
        self.pos = 0
        self.depth = depth
        self.budget = sys.maxsize
        self._closers: dict[int, int] = {}

    def enclosed_script(self) -> Script:
        """Read commands up to and including the `)` that ends a substitution."""
        raise NotImplementedError

    def whole_script(self) -> Script:
        raise NotImplementedError

    def array_items(self) -> list[Word]:
        raise NotImplementedError

    def error(self, problem: str) -> ShellSyntaxError:
        line = self.source.count("\n", 0, self.pos) + 1
        return ShellSyntaxError(f"{problem} on line {line}")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ShellLimitError(f"the command is nested more than {MAX_DEPTH} levels deep")
        if self.depth == MAX_DEPTH // 2:
            # A level takes about ten frames, here and in whatever walks the tree.
            sys.setrecursionlimit(max(sys.getrecursionlimit(), 40 * MAX_DEPTH))

    def spend(self) -> None:
        self.budget -= 1
        if self.budget < 0:
            raise ShellBudgetError("the command has too many parts to be parsed in time")

    def nested(self, source: str) -> Self:
        """A reader for text that is parsed apart. Take its `budget` back afterwards."""
        reader = type(self)(source, self.depth)
        reader.budget = self.budget
        return reader

    def span(self, match: re.Match[str] | None) -> str:
        """Step over a match of a pattern that accepts the empty string."""
        assert match is not None
        self.spend()
        self.pos = match.end()
        return match[0]

    def word(self) -> Word:
        """Read one word. Its source is empty if none starts here."""
        source, start = self.source, self.pos
        parts: list[Part] = []
        while True:
            if bare := self.span(_BARE(source, self.pos)):
                parts.append(Text(bare, False))
            char = source[self.pos : self.pos + 1]
            if char in " \t\n|&;)":
                break
            if char in "<>":
                if not source.startswith("(", self.pos + 1):
                    break
                parts.append(self._substitution(char + "(", False))
            elif char != "(":
                self._special(char, parts, False)
            elif not self._parenthesis(bare, parts):
                break
        text = source[start : self.pos]
        return Word(text, None if text == bare else parts)

    def _parenthesis(self, before: str, parts: list[Part]) -> bool:
        """Read the `(...)` of an extended glob or an array. Any other ends the word."""
        start = self.pos
        if before.endswith(("?", "*", "+", "@", "!")) and not self.source.startswith("()", start):
            self.pos += 1
            parts += [Text("(", False), *self.until(")", False).parts, Text(")", False)]
        elif self.source[start - 1 : start] == "=":
            items = self.array_items()
            parts.append(Array(self.source[start : self.pos], items))
        else:
            return False
        return True

    def _special(self, char: str, parts: list[Part], quoted: bool) -> None:
        """Read what a backslash, a quote, a backtick or a dollar sign starts."""
        if char == "'":
            end = self.source.find("'", self.pos + 1)
            if end < 0:
                raise self.error("unclosed single quote")
            parts.append(Text(self.source[self.pos + 1 : end], True))
            self.pos = end + 1
        elif char == '"':
            self.pos += 1
            parts += self.quoted_parts('"')
        elif char == "$":
            self._dollar(parts, quoted)
        elif char == "`":
            parts.append(self._backticks(quoted))
        else:
            escaped = self.source[self.pos + 1 : self.pos + 2]
            self.pos += 1 + len(escaped)
            if escaped != "\n":
                parts.append(Text(escaped or "\\", True))

    def quoted_parts(self, closer: str) -> list[Part]:
        """Read double-quoted text, or with no `closer` a heredoc, to its end."""
        source = self.source
        parts: list[Part] = []
        text: list[str] = []
        while True:
            text.append(self.span(_QUOTED(source, self.pos)))
            char = source[self.pos : self.pos + 1]
            if char == closer:
                self.pos += len(closer)
                break
            if not char:
                raise self.error("unclosed double quote")
            if char in "$`":
                if literal := "".join(text):
                    parts.append(Text(literal, True))
                text = []
                self._special(char, parts, True)
                continue
            following = source[self.pos + 1 : self.pos + 2]
            if char == "\\" and following and following in "$`\\\n" + closer:
                self.pos += 1
                char = following.strip("\n")
            self.pos += 1
            text.append(char)
        if (literal := "".join(text)) or not parts:
            parts.append(Text(literal, True))
        return parts

    def until(self, closer: str, quoted: bool) -> Word:
        """Read past the closing bracket, and return what lay before it, spaces included."""
        self.descend()
        start, open_brackets = self.pos, 0
        ordinary = re.compile(_NESTED).match
        parts: list[Part] = []
        while True:
            if text := self.span(ordinary(self.source, self.pos)):
                parts.append(Text(text, quoted))
            char = self.source[self.pos : self.pos + 1]
            if not char:
                raise self.error(f"missing {closer}")
            if char in "\\'\"`$":
                self._special(char, parts, quoted)
                continue
            self.pos += 1
            open_brackets += (char == _OPENERS.get(closer)) - (char == closer)
            if open_brackets < 0:
                self.depth -= 1
                return Word(self.source[start : self.pos - 1], parts)
            parts.append(Text(char, quoted))

    def _dollar(self, parts: list[Part], quoted: bool) -> None:
        source, start = self.source, self.pos
        char = source[start + 1 : start + 2]
        if char == "(" and self.at_arithmetic(start + 1):
            self.pos += 1
            expression = self.arithmetic()
            parts.append(Arithmetic(source[start : self.pos], expression))
        elif char == "(":
            parts.append(self._substitution("$(", quoted))
        elif char == "{":
            parts.append(self._braced_parameter(quoted))
        elif char == "'" and not quoted:
            self.pos += 2
            parts.append(Text(unescape(self._escaped_text("'")), True))
        elif name := re.compile(_NAME).match(source, start + 1):
            self.pos = name.end()
            parts.append(Parameter("$" + name[0], name[0], quoted))
        else:
            self.pos += 1
            if quoted or char != '"':
                parts.append(Text("$", quoted))

    def _braced_parameter(self, quoted: bool) -> Parameter:
        start = self.pos
        head = re.compile(_BRACED).match(self.source, start + 2)
        assert head is not None
        self.pos = head.end()
        argument = self.until("}", quoted)
        parameter = Parameter(self.source[start : self.pos], head[2] or "", quoted)
        parameter.prefix, _, parameter.index, parameter.operator = head.groups("")
        if parameter.operator or argument.source:
            parameter.argument = argument
        return parameter

    def _substitution(self, opener: str, quoted: bool) -> Substitution:
        start = self.pos
        self.pos += 2
        script = self.enclosed_script()
        return Substitution(self.source[start : self.pos], opener, script, quoted)

    def _backticks(self, quoted: bool) -> Substitution:
        start = self.pos
        self.pos += 1
        inner = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", self._escaped_text("`"))
        reader = self.nested(inner)
        reader.descend()
        script = reader.whole_script()
        self.budget = reader.budget
        return Substitution(self.source[start : self.pos], "`", script, quoted)

    def _escaped_text(self, closer: str) -> str:
        """Read past the first `closer` that no backslash hides."""
        pattern = re.compile(rf"(?s)[^\\{closer}]*(?:\\.[^\\{closer}]*)*")
        text = self.span(pattern.match(self.source, self.pos))
        if not self.source.startswith(closer, self.pos):
            raise self.error(f"missing {closer}")
        self.pos += 1
        return text

    def at_arithmetic(self, start: int) -> bool:
        """Tell `((1 + 2))` from `((a); b)` by where the inner parenthesis closes."""
        if not self.source.startswith("((", start):
            return False
        if start + 1 not in self._closers:
            self._pair_parentheses(start + 1)
        return self.source.startswith("))", self._closers[start + 1])

    def _pair_parentheses(self, start: int) -> None:
        # Every pair on the way is remembered, which keeps nested expressions linear.
        opened: list[int] = []
        for match in re.compile(r"""[()]|\\.|'[^']*'|"[^"]*\"""").finditer(self.source, start):
            if match[0] == "(":
                opened.append(match.start())
            elif match[0] == ")":
                self._closers[opened.pop()] = match.start()
                if not opened:
                    return
        self._closers.update(dict.fromkeys(opened, len(self.source)))

    def arithmetic(self) -> Word:
        """Read `((expression))`."""
        self.pos += 2
        expression = self.until(")", True)
        if not self.source.startswith(")", self.pos):
            raise self.error("missing ))")
        self.pos += 1
        return expression
