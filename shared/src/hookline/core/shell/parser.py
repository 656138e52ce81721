"""The grammar of lists, pipelines and compound commands."""

from __future__ import annotations

from .commands import CommandReader
from .errors import MAX_BYTES, ShellLimitError
from .nodes import Command, Compound, Parameter, Pipeline, Script, Word

_CLOSERS = frozenset({"then", "elif", "else", "fi", "do", "done", "esac", "}"})
_OPENERS = frozenset({"{", "[[", "if", "while", "until", "for", "select", "case", "function"})
_PREFIXES = frozenset({"!", "time", "coproc"})
_KEYWORDS = _CLOSERS | _OPENERS | _PREFIXES | {"in", "]]", "-p"}


def parse(source: str, budget: int | None = None) -> Script:
    """Parse Bash in linear time. Raises ShellError.

    A megabyte of tiny commands takes seconds. A hook bounds that with a `budget` of steps,
    where a step is a command, a quote or an expansion.
    """
    parser = _parser_for(source)
    if budget is not None:
        parser.budget = budget
    return parser.whole_script()


def pipeline_at(source: str, start: int, budget: int) -> Script:
    """Parse the one pipeline that begins at `start`, whatever surrounds it. Raises ShellError."""
    parser = Parser(source)
    parser.pos, parser.budget = start, budget
    return parser.one_pipeline()


def comments(source: str) -> list[str]:
    """The comments of a command, each from its `#`. A quoted `#` starts none."""
    parser = _parser_for(source)
    parser.whole_script()
    return list(parser.comments.values())


def _parser_for(source: str) -> Parser:
    if len(source) > MAX_BYTES or len(source.encode("utf-8", "replace")) > MAX_BYTES:
        raise ShellLimitError("the command is longer than 1 MB")
    return Parser(source)


class Parser(CommandReader):
    def __init__(self, source: str, depth: int = 0) -> None:
        super().__init__(source, depth)
        self.comments: dict[int, str] = {}

    def comment(self, start: int) -> int:
        end = super().comment(start)
        self.comments[start] = self.source[start:end]
        return end

    def whole_script(self) -> Script:
        script = self._list()
        if self.pos < len(self.source):
            raise self.error(f"unexpected {self._keyword() or self.source[self.pos]!r}")
        self.read_heredocs()
        return script

    def one_pipeline(self) -> Script:
        pipeline = self._pipeline("")
        if self.heredocs:
            self.pos = self.source.find("\n", self.pos) + 1 or len(self.source)
            self.read_heredocs()
        return [pipeline] if pipeline else []

    def enclosed_script(self) -> Script:
        # A heredoc that was opened before the substitution starts after it.
        outer = self.heredocs, self.in_substitution
        self.heredocs, self.in_substitution = [], True
        self.descend()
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
        self.blanks()
        if token in _KEYWORDS:
            found = self._keyword() == token
        else:
            found = self.source.startswith(token, self.pos)
        if found:
            self.pos += len(token)
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self.error(f"missing {token!r}")

    def _list(self) -> Script:
        """Read pipelines up to whatever closes the construct around them."""
        script: Script = []
        source, after, chain_start = self.source, "", 0
        while True:
            char = self.blank_lines()
            pipeline = None if char in ");" else self._pipeline(after)
            if pipeline is None:
                if after:
                    raise self.error(f"missing command after {after}")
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
        while True:
            stage = self._stage(pipeline)
            if stage is None:
                if pipeline.stages:
                    raise self.error("missing command after |")
                return None
            pipeline.stages.append(stage)
            ahead = self.source[self.pos : self.pos + 2]
            if ahead[:1] != "|" or ahead == "||":
                return pipeline
            self.pos += 2 if ahead == "|&" else 1
            self.blank_lines()

    def _stage(self, pipeline: Pipeline) -> Command | Compound | None:
        plain = self.plain_run()
        first = plain.partition(" ")[0]
        if first in _KEYWORDS or not first:
            while (keyword := self._keyword()) in _PREFIXES:
                self.pos += len(keyword)
                pipeline.negated ^= keyword == "!"
                self._accept("-p")
                if self.blanks() in "\n;":
                    return Command()
            if keyword in _CLOSERS:
                return None
            if keyword in _OPENERS or self.source.startswith("(", self.pos):
                return self._compound(keyword)
            plain = self.plain_run()
        start = self.pos
        command = self.simple_command(plain)
        if self.pos == start:
            raise self.error("missing command")
        if not self.source.startswith("(", self.pos):
            return command
        if len(command.words) != 1 or command.assignments or command.redirects:
            raise self.error("unexpected '('")
        return self._function(command.words[0])

    def _compound(self, keyword: str) -> Compound:
        self.descend()
        self.pos += len(keyword)
        compound = self._construct(keyword)
        self.depth -= 1
        while self.blanks() and self.redirect(compound.redirects):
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
            return self._function(self.required_word())
        if self.at_arithmetic(self.pos):
            return Compound("arithmetic", [], [self.arithmetic()])
        self.pos += 1
        return Compound("subshell", [self._body(")")], [])

    def _body(self, closer: str = "") -> Script:
        script = self._list()
        if not script:
            raise self.error("missing command")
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
        self.blanks()
        if self.at_arithmetic(self.pos):
            name, values = "", [self.arithmetic()]
        else:
            name = self.required_word().source
            values = self._loop_values()
        self._accept(";")
        self.blank_lines()
        if self._accept("{"):
            return Compound("for", [self._body("}")], values, name)
        self._expect("do")
        return Compound("for", [self._body("done")], values, name)

    def _loop_values(self) -> list[Word]:
        self.blank_lines()
        if not self._accept("in"):
            return [Word('"$@"', [Parameter("$@", "@", True)])]
        values = []
        while self.blanks() not in ";\n":
            values.append(self.required_word())
        return values

    def _case(self) -> Compound:
        case = Compound("case", [], [self.required_word()])
        self.blank_lines()
        self._expect("in")
        while self.blank_lines() and self._keyword() != "esac":
            self._accept("(")
            case.words.append(self.required_word())
            while self._accept("|"):
                case.words.append(self.required_word())
            self._expect(")")
            case.bodies.append(self._list())
            if not (self._accept(";;&") or self._accept(";;") or self._accept(";&")):
                break
        self._expect("esac")
        return case

    def _test(self) -> Compound:
        """Read `[[ ... ]]`, where `<`, `(`, `|` and `&` are operators that run nothing."""
        operands = []
        while (char := self.blank_lines()) and self._keyword() != "]]":
            operand = self.word()
            if operand.source:
                operands.append(operand)
            elif char == ";":
                break
            else:
                self.pos += 1
        self._expect("]]")
        return Compound("test", [], operands)

    def _function(self, name: Word) -> Compound:
        start = self.pos
        if self._accept("(") and not self._accept(")"):
            self.pos = start
        char, keyword = self.blank_lines(), self._keyword()
        if keyword not in _OPENERS and char != "(":
            raise self.error(f"missing body of function {name.source!r}")
        body = Pipeline([self._compound(keyword)], "", False)
        return Compound("function", [[body]], [], name.text)
