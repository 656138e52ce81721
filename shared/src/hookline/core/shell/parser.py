"""A recursive descent parser for Bash: lists, pipelines, commands and words.

A word can hold a script, as in `$(…)`, and a script is made of words, so one class reads both.
"""

from __future__ import annotations

import re
import sys

from ..errors import HooklineError
from .nodes import (
    Arithmetic,
    Array,
    Assignment,
    Command,
    Compound,
    Parameter,
    Part,
    Pipeline,
    Redirect,
    Script,
    Substitution,
    Text,
    Word,
)

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 100


_BARE = re.compile(r"""[^ \t\n|&;()<>\\'"`$]*""").match
_QUOTED = re.compile(r"""[^\\"`$]*""").match

# Most commands need none of these, so `re` compiles and caches them on first use.
_NAME = r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]"
_BRACED = r"([#!](?=[\w@*]))?(\w+|[@*#?$!-])?(?:\[([\w@*]+)\])?(:?[-=?+]|##?|%%?|//?|[:^,@])?"
_NESTED = r"""[^(){}\[\]\\'"`$]*"""
_ANSI_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U000[0-9a-fA-F]{5}|[0-7]{1,3}|.)"
_ESCAPES = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_BRACKETS = {")": "(", "]": "["}


_PLAIN_WORDS = re.compile(r"""[^\t\n|&;()<>\\'"`$#]*""").match
_REDIRECT = r"(\d{1,9}|\{\w{1,99}\})?(<<<|<<-|<<|<>|<&|>>|>&|>\||&>>|&>|[<>](?!\())"
_ASSIGNMENT = r"([A-Za-z_]\w*)(\[[^\]\n;`(]{0,200}\])?(\+?)="


_CLOSERS = frozenset({"then", "elif", "else", "fi", "do", "done", "esac", "}"})
_OPENERS = frozenset({"{", "[[", "if", "while", "until", "for", "select", "case", "function"})
_PREFIXES = frozenset({"!", "time", "coproc"})
_KEYWORDS = _CLOSERS | _OPENERS | _PREFIXES | {"in", "]]", "-p"}


class ShellError(HooklineError):
    """The command could not be parsed."""


class ShellSyntaxError(ShellError):
    """The command is not valid Bash."""


class ShellBudgetError(ShellError):
    """The command needs more steps than its caller allowed."""


class ShellLimitError(ShellError):
    """The command is longer than MAX_BYTES or nested deeper than MAX_DEPTH."""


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


def parse(source: str, budget: int | None = None, file: str = "") -> Script:
    """Parse Bash in linear time. Raises ShellError.

    A megabyte of tiny commands takes seconds. A hook bounds that with a `budget` of steps,
    where a step is a command, a quote or an expansion.
    """
    parser = _parser_for(source)
    parser.file = file
    if budget is not None:
        parser.budget = budget
    return parser.whole_script()


def pipeline_at(source: str, start: int, budget: int) -> Script:
    """Parse the one pipeline that begins at `start`, whatever surrounds it. Raises ShellError."""
    parser = _Parser(source)
    parser.pos, parser.budget = start, budget
    return parser.one_pipeline()


def comments(source: str) -> list[str]:
    """The comments of a command, each from its `#`. A quoted `#` starts none."""
    parser = _parser_for(source)
    parser.whole_script()
    return list(parser.comments.values())


def _parser_for(source: str) -> _Parser:
    if len(source) > MAX_BYTES or len(source.encode("utf-8", "replace")) > MAX_BYTES:
        raise ShellLimitError("the command is longer than 1 MB")
    return _Parser(source)


class _Parser:
    def __init__(self, source: str, depth: int = 0) -> None:
        self.source = source
        self.pos = 0
        self.depth = depth
        self.budget = sys.maxsize
        self.comments: dict[int, str] = {}
        self.heredocs: list[Redirect] = []
        self.in_substitution = False
        self.file = ""
        self._closers: dict[int, int] = {}
        self._counted = (0, 1)  # A position and its line.

    def _error(self, problem: str) -> ShellSyntaxError:
        line = self.source.count("\n", 0, self.pos) + 1
        return ShellSyntaxError(f"{problem} on line {line}")

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ShellLimitError(f"the command is nested more than {MAX_DEPTH} levels deep")
        if self.depth == MAX_DEPTH // 2:
            # A level takes about ten frames, here and in whatever walks the tree.
            sys.setrecursionlimit(max(sys.getrecursionlimit(), 40 * MAX_DEPTH))

    def _spend(self) -> None:
        self.budget -= 1
        if self.budget < 0:
            raise ShellBudgetError("the command has too many parts to be parsed in time")

    def _nested(self, source: str) -> _Parser:
        """A reader for text that is parsed apart. Take its `budget` back afterwards."""
        reader = _Parser(source, self.depth)
        reader.budget = self.budget
        return reader

    def _span(self, match: re.Match[str] | None) -> str:
        """Step over a match of a pattern that accepts the empty string."""
        assert match is not None
        self._spend()
        self.pos = match.end()
        return match[0]

    # Lists, pipelines and compound commands

    def whole_script(self) -> Script:
        script = self._list()
        if self.pos < len(self.source):
            raise self._error(f"unexpected {self._keyword() or self.source[self.pos]!r}")
        self._read_heredocs()
        return script

    def one_pipeline(self) -> Script:
        pipeline = self._pipeline("")
        if self.heredocs:
            self.pos = self.source.find("\n", self.pos) + 1 or len(self.source)
            self._read_heredocs()
        return [pipeline] if pipeline else []

    def _enclosed_script(self) -> Script:
        # A heredoc that was opened before the substitution starts after it.
        outer = self.heredocs, self.in_substitution
        self.heredocs, self.in_substitution = [], True
        self._descend()
        script = self._list()
        self._expect(")")
        self.depth -= 1
        outer[0].extend(self.heredocs)
        self.heredocs, self.in_substitution = outer
        return script

    def _keyword(self) -> str:
        """The reserved word at the cursor, or ""."""
        ahead = self.source[self.pos : self.pos + 9]
        for index, char in enumerate(ahead):
            if char in " \t\n;&|()<>":
                ahead = ahead[:index]
                break
        return ahead if ahead in _KEYWORDS else ""

    def _accept(self, token: str) -> bool:
        self._blanks()
        if token in _KEYWORDS:
            found = self._keyword() == token
        else:
            found = self.source.startswith(token, self.pos)
        if found:
            self.pos += len(token)
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._error(f"missing {token!r}")

    def _list(self) -> Script:
        """Read pipelines up to whatever closes the construct around them."""
        script: Script = []
        source, after, chain_start = self.source, "", 0
        while True:
            char = self._blank_lines()
            pipeline = None if char in ");" else self._pipeline(after)
            if pipeline is None:
                if after:
                    raise self._error(f"missing command after {after}")
                return script
            script.append(pipeline)
            after = source[self.pos : self.pos + 2]
            if after == "&&" or after == "||":
                self.pos += 2
                continue
            separator = after[:1]
            if after in (";;", ";&") or separator not in ";&\n":
                return script
            if separator == "&":
                for member in script[chain_start:]:
                    member.background = True
            if separator != "\n":
                self.pos += len(separator)
            after, chain_start = "", len(script)

    def _pipeline(self, after: str) -> Pipeline | None:
        pipeline = Pipeline([], after, False)
        if self.file:
            pos, line = self._counted if self._counted[0] <= self.pos else (0, 1)
            self._counted = self.pos, line + self.source.count("\n", pos, self.pos)
            pipeline.origin = f"{self.file}:{self._counted[1]}"
        while True:
            stage = self._stage(pipeline)
            if stage is None:
                if pipeline.stages:
                    raise self._error("missing command after |")
                return None
            pipeline.stages.append(stage)
            ahead = self.source[self.pos : self.pos + 2]
            if ahead[:1] != "|" or ahead == "||":
                return pipeline
            self.pos += 2 if ahead == "|&" else 1
            self._blank_lines()

    def _stage(self, pipeline: Pipeline) -> Command | Compound | None:
        plain = self._plain_run()
        first = plain.partition(" ")[0]
        if first in _KEYWORDS or not first:
            while (keyword := self._keyword()) in _PREFIXES:
                self.pos += len(keyword)
                pipeline.negated ^= keyword == "!"
                self._accept("-p")
                if self._blanks() in "\n;":
                    return Command()
            if keyword in _CLOSERS:
                return None
            if keyword in _OPENERS or self.source.startswith("(", self.pos):
                return self._compound(keyword)
            plain = self._plain_run()
        start = self.pos
        command = self._simple_command(plain)
        if self.pos == start:
            raise self._error("missing command")
        if not self.source.startswith("(", self.pos):
            return command
        is_header = re.compile(r"\([ \t]*\)").match(self.source, self.pos)
        if len(command.words) != 1 or command.assignments or command.redirects or not is_header:
            raise self._error("unexpected '('")
        return self._function(command.words[0])

    def _compound(self, keyword: str) -> Compound:
        self._descend()
        self.pos += len(keyword)
        compound = self._construct(keyword)
        self.depth -= 1
        while self._blanks() and self._redirect(compound.redirects):
            pass
        return compound

    def _construct(self, keyword: str) -> Compound:
        if keyword == "{":
            return Compound("group", [self._body("}")], [])
        if keyword == "if":
            return self._if()
        if keyword in ("while", "until"):
            return Compound(keyword, [self._body("do"), self._body("done")], [])
        if keyword in ("for", "select"):
            return self._for()
        if keyword == "case":
            return self._case()
        if keyword == "[[":
            return self._test()
        if keyword == "function":
            return self._function(self._required_word())
        if self._at_arithmetic(self.pos):
            return Compound("arithmetic", [], [self._arithmetic()])
        self.pos += 1
        return Compound("subshell", [self._body(")")], [])

    def _body(self, closer: str = "") -> Script:
        script = self._list()
        if not script:
            raise self._error("missing command")
        if closer:
            self._expect(closer)
        return script

    def _if(self) -> Compound:
        bodies = [self._body("then"), self._body()]
        while self._accept("elif"):
            bodies += [self._body("then"), self._body()]
        if self._accept("else"):
            bodies.append(self._body())
        self._expect("fi")
        return Compound("if", bodies, [])

    def _for(self) -> Compound:
        self._blanks()
        if self._at_arithmetic(self.pos):
            name, values = "", [self._arithmetic()]
        else:
            name = self._required_word().source
            values = self._loop_values()
        self._accept(";")
        self._blank_lines()
        if self._accept("{"):
            return Compound("for", [self._body("}")], values, name)
        self._expect("do")
        return Compound("for", [self._body("done")], values, name)

    def _loop_values(self) -> list[Word]:
        self._blank_lines()
        if not self._accept("in"):
            return [Word('"$@"', [Parameter("$@", "@", True)])]
        values = []
        while self._blanks() not in ";\n":
            values.append(self._required_word())
        return values

    def _case(self) -> Compound:
        case = Compound("case", [], [self._required_word()])
        self._blank_lines()
        self._expect("in")
        while self._blank_lines() and self._keyword() != "esac":
            self._accept("(")
            patterns = [self._required_word()]
            while self._accept("|"):
                patterns.append(self._required_word())
            case.words += patterns
            case.arms.append(patterns)
            self._expect(")")
            case.bodies.append(self._list())
            if self._accept(";;&") or self._accept(";&"):
                case.falls_through = True
            elif not self._accept(";;"):
                break
        self._expect("esac")
        return case

    def _test(self) -> Compound:
        """Read `[[ ... ]]`, where `<`, `(`, `|` and `&` are operators that run nothing."""
        test = Compound("test", [], [])
        while (char := self._blank_lines()) and self._keyword() != "]]":
            operand = self._word()
            if operand.source:
                test.words.append(operand)
            elif char == ";":
                break
            else:
                test.operators.append((len(test.words), char))
                self.pos += 1
        self._expect("]]")
        return test

    def _function(self, name: Word) -> Compound:
        start = self.pos
        if self._accept("(") and not self._accept(")"):
            self.pos = start
        char, keyword = self._blank_lines(), self._keyword()
        if keyword not in _OPENERS and char != "(":
            raise self._error(f"missing body of function {name.source!r}")
        body = Pipeline([self._compound(keyword)], "", False)
        return Compound("function", [[body]], [], name.text)

    # Simple commands

    def _blanks(self) -> str:
        """Skip spaces and a comment. Return the next character, or "" at the end."""
        source, pos = self.source, self.pos
        while True:
            char = source[pos : pos + 1]
            if char == " " or char == "\t":
                pos += 1
            elif char == "\\" and source.startswith("\n", pos + 1):
                pos += 2
            elif char == "#":
                pos = self._comment(pos)
            else:
                self.pos = pos
                return char

    def _comment(self, start: int) -> int:
        """Record the comment that starts here, and return where it ends."""
        end = self.source.find("\n", start)
        end = len(self.source) if end < 0 else end
        self.comments[start] = self.source[start:end]
        return end

    def _blank_lines(self) -> str:
        """Like `blanks`, but cross line ends and collect the heredocs that follow them."""
        while (char := self._blanks()) == "\n":
            self.pos += 1
            if self.heredocs:
                self._read_heredocs()
        return char

    def _required_word(self) -> Word:
        char = self._blanks()
        word = self._word()
        if not word.source:
            raise self._error(f"unexpected {char!r}" if char else "unexpected end")
        return word

    def _array_items(self) -> list[Word]:
        self._descend()
        self.pos += 1
        items = []
        while self._blank_lines() != ")":
            items.append(self._required_word())
        self.pos += 1
        self.depth -= 1
        return items

    def _simple_command(self, plain: str) -> Command:
        """Read a command whose leading run of ordinary characters is `plain`."""
        command = Command()
        source, words = self.source, command.words
        while True:
            # Most words need no closer look, and are cut from the source many at a time.
            if plain and (words or "=" not in plain.partition(" ")[0]):
                end = self.pos + len(plain)
                if source[end : end + 1] not in "\t\n|&;)":
                    plain = plain[: plain.rfind(" ") + 1]
                words += [Word(text) for text in plain.split(" ") if text]
                self.pos += len(plain)
            char = self._blanks()
            if char in "\n|;)" or (char == "&" and not source.startswith(">", self.pos + 1)):
                return command
            if char == "(" and words:
                return command
            if char in "<>&0123456789{" and self._redirect(command.redirects):
                pass
            elif words or not self._assignment(command):
                words.append(self._required_word())
            # Looking ahead after each of many assignments would take quadratic time.
            plain = self._plain_run() if words and self._blanks() not in "\n|&;)" else ""

    def _plain_run(self) -> str:
        self._spend()
        match = _PLAIN_WORDS(self.source, self.pos)
        return match[0] if match else ""

    def _assignment(self, command: Command) -> bool:
        match = re.compile(_ASSIGNMENT).match(self.source, self.pos)
        if match is None:
            return False
        self.pos = match.end()
        value = self._word()
        appends = bool(match[2] or match[3])
        if match[2] and value.source and not isinstance(value.parts[0], Array):
            value = Word(value.source, [Array(value.source, [value])])
        command.assignments.append(Assignment(match[1], value, appends))
        return True

    def _redirect(self, redirects: list[Redirect]) -> bool:
        """Add the redirect that starts here, if one does."""
        match = re.compile(_REDIRECT).match(self.source, self.pos)
        if match is None:
            return False
        self.pos = match.end()
        redirect = Redirect(match[1] or "", match[2], self._required_word())
        redirects.append(redirect)
        if redirect.operator in ("<<", "<<-"):
            self.heredocs.append(redirect)
        return True

    def _read_heredocs(self) -> None:
        pending, self.heredocs = self.heredocs, []
        for redirect in pending:
            text = self._heredoc_text(redirect.target.text, redirect.operator == "<<-")
            if any(quote in redirect.target.source for quote in "'\"\\"):
                redirect.body = Word(text, [Text(text, True)])
            else:
                reader = self._nested(text)
                redirect.body = Word(text, reader._quoted_parts(""))
                self.budget = reader.budget

    def _heredoc_text(self, delimiter: str, strips_tabs: bool) -> str:
        """Read past the delimiter's line. Like Bash, accept the end of input in its place."""
        source = self.source
        lines = []
        while self.pos < len(source):
            end = source.find("\n", self.pos) + 1 or len(source)
            line = source[self.pos : end]
            if strips_tabs:
                line = line.lstrip("\t")
            self.pos = end
            if line.startswith(delimiter):
                rest = line[len(delimiter) :]
                if rest in ("", "\n"):
                    break
                if self.in_substitution and rest[0] == ")":
                    self.pos -= len(rest)
                    break
            lines.append(line)
        return "".join(lines)

    # Words

    def _word(self) -> Word:
        """Read one word. Its source is empty if none starts here."""
        source, start = self.source, self.pos
        parts: list[Part] = []
        while True:
            if bare := self._span(_BARE(source, self.pos)):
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
            parts += [Text("(", False), *self._until(")", False).parts, Text(")", False)]
        elif self.source[start - 1 : start] == "=":
            items = self._array_items()
            parts.append(Array(self.source[start : self.pos], items))
        else:
            return False
        return True

    def _special(self, char: str, parts: list[Part], quoted: bool) -> None:
        """Read what a backslash, a quote, a backtick or a dollar sign starts."""
        if char == "'":
            end = self.source.find("'", self.pos + 1)
            if end < 0:
                raise self._error("unclosed single quote")
            parts.append(Text(self.source[self.pos + 1 : end], True))
            self.pos = end + 1
        elif char == '"':
            self.pos += 1
            parts += self._quoted_parts('"')
        elif char == "$":
            self._dollar(parts, quoted)
        elif char == "`":
            parts.append(self._backticks(quoted))
        else:
            escaped = self.source[self.pos + 1 : self.pos + 2]
            self.pos += 1 + len(escaped)
            if escaped != "\n":
                parts.append(Text(escaped or "\\", True))

    def _quoted_parts(self, closer: str) -> list[Part]:
        """Read double-quoted text, or with no `closer` a heredoc, to its end."""
        source = self.source
        parts: list[Part] = []
        text: list[str] = []
        while True:
            text.append(self._span(_QUOTED(source, self.pos)))
            char = source[self.pos : self.pos + 1]
            if char == closer:
                self.pos += len(closer)
                break
            if not char:
                raise self._error("unclosed double quote")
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

    def _until(self, closer: str, quoted: bool) -> Word:
        """Read past the closing bracket, and return what lay before it, spaces included."""
        self._descend()
        start, open_brackets = self.pos, 0
        ordinary = re.compile(_NESTED).match
        parts: list[Part] = []
        while True:
            if text := self._span(ordinary(self.source, self.pos)):
                parts.append(Text(text, quoted))
            char = self.source[self.pos : self.pos + 1]
            if not char:
                raise self._error(f"missing {closer}")
            if char in "\\'\"`$":
                self._special(char, parts, quoted)
                continue
            self.pos += 1
            open_brackets += (char == _BRACKETS.get(closer)) - (char == closer)
            if open_brackets < 0:
                self.depth -= 1
                return Word(self.source[start : self.pos - 1], parts)
            parts.append(Text(char, quoted))

    def _dollar(self, parts: list[Part], quoted: bool) -> None:
        source, start = self.source, self.pos
        char = source[start + 1 : start + 2]
        if char == "(" and self._at_arithmetic(start + 1):
            self.pos += 1
            expression = self._arithmetic()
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
        argument = self._until("}", quoted)
        parameter = Parameter(self.source[start : self.pos], head[2] or "", quoted)
        parameter.prefix, _, parameter.index, parameter.operator = head.groups("")
        if parameter.operator or argument.source:
            parameter.argument = argument
        return parameter

    def _substitution(self, opener: str, quoted: bool) -> Substitution:
        start = self.pos
        self.pos += 2
        script = self._enclosed_script()
        return Substitution(self.source[start : self.pos], opener, script, quoted)

    def _backticks(self, quoted: bool) -> Substitution:
        start = self.pos
        self.pos += 1
        inner = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", self._escaped_text("`"))
        reader = self._nested(inner)
        reader._descend()
        script = reader.whole_script()
        self.budget = reader.budget
        return Substitution(self.source[start : self.pos], "`", script, quoted)

    def _escaped_text(self, closer: str) -> str:
        """Read past the first `closer` that no backslash hides."""
        pattern = re.compile(rf"(?s)[^\\{closer}]*(?:\\.[^\\{closer}]*)*")
        text = self._span(pattern.match(self.source, self.pos))
        if not self.source.startswith(closer, self.pos):
            raise self._error(f"missing {closer}")
        self.pos += 1
        return text

    def _at_arithmetic(self, start: int) -> bool:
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

    def _arithmetic(self) -> Word:
        """Read `((expression))`."""
        self.pos += 2
        expression = self._until(")", True)
        if not self.source.startswith(")", self.pos):
            raise self._error("missing ))")
        self.pos += 1
        return expression
