"""A recursive descent parser for PowerShell. Nothing here runs a command or touches a file.

`pipelines(source)` lists the commands as words, and is enough for most callers.
`parse(source)` gives the whole tree.
"""

from __future__ import annotations

import re

from .parser import MAX_BYTES, MAX_DEPTH, ShellBudgetError, ShellLimitError, ShellSyntaxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ALIASES = """
    remove-item rm ri del erase rd rmdir; get-childitem ls dir gci; get-content cat gc type;
    copy-item cp cpi copy; move-item mv mi move; rename-item ren rni; new-item ni; get-item gi;
    set-content sc; add-content ac; clear-content clc; clear-item cli; set-item si; mkdir md;
    set-location cd sl chdir; push-location pushd; pop-location popd; get-location pwd gl;
    select-string sls; foreach-object % foreach; where-object ? where; select-object select;
    sort-object sort; measure-object measure; group-object group; compare-object compare diff;
    tee-object tee; write-output echo write; invoke-expression iex; invoke-command icm;
    invoke-webrequest iwr curl wget; invoke-restmethod irm; start-process start saps;
    start-job sajb; start-sleep sleep; resolve-path rvpa; convert-path cvpa; format-table ft;
    format-list fl; format-wide fw; format-hex fhx; get-command gcm; get-process ps gps;
    get-member gm; get-itemproperty gp; remove-itemproperty rp; set-variable set sv;
    set-alias sal; new-alias nal; import-csv ipcsv; export-csv epcsv; set-clipboard scb;
    out-host oh; clear-host cls clear; import-module ipmo; get-variable gv
"""
ALIASES = {alias: row.split()[0] for row in _ALIASES.split(";") for alias in row.split()[1:]}

_BLANKS = re.compile(r"(?:[^\S\n]+|`\r?\n|<#.*?#>|#[^\n]*)*", re.S).match
_BARE = re.compile(r"""[^\s;|&(){},'"`$]*""").match
_WORD = re.compile(r"\w*").match
# Most commands need few of these, so `re` compiles and caches them on first use.
_VARIABLE = r"\$(?:\{([^}]*)\}|(\w+:(?!:)\w+|\w+|[$?^]))"
_NUMBER = r"(?i)(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?|\.\d+)[ld]?(?:[kmgtp]b)?(?![\w\\])"
_OPERATOR = r"-[A-Za-z]+|\.\.|\?\?(?!=)|[-+*/%](?![=>])"
_LEVELS = {"??": 1, "-and": 1, "-or": 1, "-xor": 1, "+": 3, "-": 3, "*": 4, "/": 4, "%": 4}
_LEVELS |= {"-f": 5, "..": 6}
_COMPARISONS = (
    "eq ne gt ge lt le like notlike match notmatch replace contains notcontains in notin split"
    " join is isnot as band bor bxor shl shr"
)
_ESCAPES = dict(zip("0abefnrtv", " \a\b\x1b\f\n\r\t\v", strict=True))
# PowerShell takes a word processor's quotes and dashes for its own.
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
_ENDS_COMMAND = "\n;|&)}"


class Node:
    """One part of a script. `start` and `end` are its place in the source, for a statement.

    | kind               | text            | children                                          |
    |--------------------|-----------------|---------------------------------------------------|
    | block, script      |                 | statements; a `script` is `{ … }` as a value      |
    | pipeline           | && or || before | its stages, each followed by its redirects        |
    | command            | & or . before   | the name and the arguments                        |
    | parameter          | as typed        | the value after a colon, if any                   |
    | redirect           | the operator    | the file, if any                                  |
    | bare, string       | the value       |                                                   |
    | number, type       | as typed        |                                                   |
    | variable, splat    | the name        |                                                   |
    | expand, array      |                 | the parts of a string; the items                  |
    | hash               |                 | key, value, ...                                   |
    | member, invoke     | the name        | the object, and any arguments                     |
    | index, binary      | the operator    | left, right                                       |
    | unary, cast        | operator; type  | the operand                                       |
    | assign             | the operator    | the variable, the statement                       |
    | if                 |                 | condition, branch, ..., maybe else                |
    | foreach            | the variable    | the values, the body                              |
    | switch             |                 | the values, pattern, body, ...                    |
    | branches           | the keyword     | the parts of a loop, `try` or `trap`              |
    | function           | its name        | the body, which may begin with `param`            |
    | param              |                 | `declare` nodes: the name, with type and default  |
    | flow               | the keyword     | what `return`, `exit` or `throw` is given         |
    """

    __slots__ = ("children", "end", "kind", "start", "text")

    def __init__(self, kind: str, text: str = "", children: list[Node] | None = None) -> None:
        self.kind = kind
        self.text = text
        self.children = children or []
        self.start = self.end = 0

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


def parse(source: str, budget: int = 200_000) -> Node:
    """Parse a script into a `block`, in at most `budget` steps. Raises ShellError."""
    if len(source) > MAX_BYTES:
        raise ShellLimitError("the command is longer than 1 MB")
    return _Parser(source if source.isascii() else source.translate(_TYPOGRAPHY), budget).block("")


def command_name(word: str) -> str:
    """`get-content` for `gc`, `cat` or `Microsoft.PowerShell.Management\\Get-Content`."""
    name = word.lower()
    if name.startswith("microsoft.powershell."):
        name = name.rpartition("\\")[2]
    return ALIASES.get(name, name)


def pipelines(source: str) -> list[list[list[str]]]:
    """Each pipeline's commands as words, outer ones first. Raises ShellError.

    The first word is a `command_name`. A list gives a word for each item, and what is computed
    gives `$`.
    """
    found = []
    for node in parse(source).walk():
        if node.kind == "pipeline":
            stages = [_words(stage) for stage in node.children if stage.kind == "command"]
            found += [[[command_name(argv[0]), *argv[1:]] for argv in stages]] if stages else []
    return found


def _words(node: Node) -> list[str]:
    if node.kind in ("bare", "string", "number"):
        return [node.text]
    if node.kind not in ("command", "array", "parameter"):
        return ["$"]
    inner = [word for child in node.children for word in _words(child)]
    return [node.text, *inner] if node.kind == "parameter" else inner


class _Parser:
    def __init__(self, source: str, budget: int) -> None:
        self.source = source
        self.pos = 0
        self.depth = 0
        self.budget = budget

    def _error(self, problem: str = "") -> ShellSyntaxError:
        char = self.source[self.pos : self.pos + 1]
        problem = problem or (f"unexpected {char!r}" if char else "unexpected end")
        line = self.source.count("\n", 0, self.pos) + 1
        return ShellSyntaxError(f"{problem} on line {line}")

    def _descend(self, levels: int = 1) -> None:
        self.depth += levels
        if self.depth > MAX_DEPTH // 2:
            raise ShellLimitError(f"the command is nested more than {MAX_DEPTH // 2} levels deep")

    def _take(self, match: re.Match[str] | None) -> str:
        self.budget -= 1
        if self.budget < 0:
            raise ShellBudgetError("the command has too many parts to be parsed in time")
        if match is None:
            return ""
        self.pos = match.end()
        return match[0]

    def _match(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.source, self.pos)

    def _at(self, *tokens: str) -> bool:
        return self.source.startswith(tokens, self.pos)

    def _peek(self, lines: bool = False) -> str:
        """Skip blanks and comments. Return the next character, or "" at the end."""
        while True:
            self._take(_BLANKS(self.source, self.pos))
            char = self.source[self.pos : self.pos + 1]
            if char != "\n" or not lines:
                return char
            self.pos += 1

    def _accept(self, token: str, lines: bool = True) -> bool:
        start = self.pos
        self._peek(lines)
        found = self._keyword() == token if token.isalpha() else self._at(token)
        self.pos = self.pos + len(token) if found else start
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._error(f"missing {token!r}")

    def _keyword(self) -> str:
        match = _WORD(self.source, self.pos)
        is_whole = match and self.source[match.end() : match.end() + 1] in " \t\r\n;(){}$@[|"
        return match[0].lower() if match and is_whole else ""

    # Statements

    def block(self, closer: str, kind: str = "block") -> Node:
        self._descend()
        block = Node(kind)
        block.start = self.pos
        while (char := self._peek(lines=True)) != closer:
            if char == ";":
                self.pos += 1
                continue
            start, statement = self.pos, self._statement()
            statement.start, statement.end = start, self.pos
            block.children.append(statement)
            is_open = statement.kind in ("pipeline", "assign", "flow")
            if is_open and self._peek() not in "\n;" + closer and self.source[self.pos - 1] != "&":
                raise self._error()
        block.end = self.pos
        self.pos += len(closer)
        self.depth -= 1
        return block

    def _enclosed(self, brackets: str) -> Node:
        self._expect(brackets[0])
        return self.block(brackets[1])

    def _statement(self) -> Node:
        start, keyword = self.pos, self._keyword()
        self.pos += len(keyword)
        if statement := self._construct(keyword):
            return statement
        self.pos = start
        while self._at("["):  # The attributes of a `param` block.
            self._type()
            if self._accept("param"):
                return self._parameters()
            self._peek(lines=True)
        self.pos = start
        chain = [self._pipeline()]
        while self._peek() and self._at("&&", "||"):
            operator = self.source[self.pos : self.pos + 2]
            self.pos += 2
            self._peek(lines=True)
            chain.append(Node("pipeline", operator, [self._pipeline()]))
        if self._at("&"):
            self.pos += 1
            chain.append(Node("flow", "&"))
        return Node("block", "", chain) if len(chain) > 1 else chain[0]

    def _construct(self, keyword: str) -> Node | None:
        match keyword:
            case "if":
                parts = [self._enclosed("()"), self._enclosed("{}")]
                while self._accept("elseif"):
                    parts += [self._enclosed("()"), self._enclosed("{}")]
                otherwise = [self._enclosed("{}")] if self._accept("else") else []
                return Node("if", "", parts + otherwise)
            case "foreach":
                self._expect("(")
                self._peek(lines=True)
                variable = self._unary()
                self._expect("in")
                name = (variable.children or [variable])[0].text
                return Node("foreach", name, [self.block(")"), self._enclosed("{}")])
            case "while" | "for":
                return Node("branches", keyword, [self._enclosed("()"), self._enclosed("{}")])
            case "do":
                body = self._enclosed("{}")
                if not self._accept("until"):
                    self._expect("while")
                return Node("branches", keyword, [body, self._enclosed("()")])
            case "try" | "trap":
                return self._try(keyword)
            case "switch":
                return self._switch()
            case "function" | "filter":
                self._peek()
                name = self._take(_BARE(self.source, self.pos))
                declared = [self._parameters()] if self._peek(lines=True) == "(" else []
                body = self._enclosed("{}")
                body.children[:0] = declared
                return Node("function", name, [body])
            case "param" if self._peek(lines=True) == "(":
                return self._parameters()
            case "begin" | "process" | "end" | "clean" if self._peek(lines=True) == "{":
                return self._enclosed("{}")
            case "class" | "enum" if self._take(self._match(r"\s+\w[^{;]*(?=\{)")):
                self._balanced("{", "}")
                return Node("block")
            case "return" | "exit" | "throw" | "break" | "continue":
                has_value = self._peek() not in _ENDS_COMMAND
                return Node("flow", keyword, [self._pipeline()] if has_value else [])
        return None

    def _try(self, keyword: str) -> Node:
        parts = [self._enclosed("{}")] if keyword == "try" else []
        while not parts or self._accept("catch") or self._accept("finally"):
            while self._peek(lines=True) == "[":
                self._type()
                self._accept(",")
            parts.append(self._enclosed("{}"))
        if keyword == "try" and len(parts) < 2:
            raise self._error("missing 'catch'")
        return Node("branches", keyword, parts)

    def _switch(self) -> Node:
        options = []
        while self._peek() == "-":
            options.append(self._argument().text.lower())
        if "-file" in options:
            parts = [Node("command", "", [Node("bare", "Get-Content"), self._argument()])]
        else:
            parts = [self._enclosed("()")]
        self._expect("{")
        while not self._accept("}"):
            self._peek(lines=True)
            parts += [self._argument(), self._enclosed("{}")]
            self._accept(";")
        return Node("switch", "", parts)

    def _parameters(self) -> Node:
        self._expect("(")
        declared = []
        while not self._accept(")"):
            kind = ""
            while self._peek(lines=True) == "[":
                kind = self._type()
            variable = self._variable()
            if variable is None:
                raise self._error()
            default = [self._expression(commas=False)] if self._accept("=") else []
            declared.append(Node("declare", variable.text, [Node("type", kind), *default]))
            self._accept(",")
        return Node("param", "", declared)

    def _pipeline(self) -> Node:
        stages: list[Node] = []
        while True:
            char = self._peek(lines=bool(stages))
            if char in "\n;|)}":
                raise self._error("missing command")
            is_number = char in "0123456789." and self._match(_NUMBER)
            if char not in "$(@\"'[{!,+-" and not is_number:
                stages += self._command()
            elif stages:
                raise self._error("an expression can only start a pipeline")
            else:
                stages.append(self._expression())
                if self._peek() and (operator := self._take(self._match(r"(?:[-+*/%]|\?\?)?="))):
                    self._peek(lines=True)
                    self._descend()
                    start, value = self.pos, self._statement()
                    value.start = start
                    stages.append(value)
                    self.depth -= 1
                    return Node("assign", operator, stages)
                while self._peek() and self._redirect(stages):
                    pass
            end = self.pos
            if not self._accept("|") or self._at("|"):
                self.pos = end
                return Node("pipeline", "", stages)

    def _redirect(self, stages: list[Node]) -> bool:
        if self._at("<"):
            raise self._error()
        if ">" not in self.source[self.pos : self.pos + 2]:
            return False
        if operator := self._take(self._match(r"[1-6*]?>(?:&[12]|>)?")):
            self._peek()
            stages.append(Node("redirect", operator, [] if "&" in operator else [self._argument()]))
        return bool(operator)

    def _command(self) -> list[Node]:
        """A command and its redirects."""
        operator = self.source[self.pos] if self._at("&", ". ", ".{", ".$", ".(", '."') else ""
        self.pos += len(operator)
        self._peek()
        stages = [command := Node("command", operator, [self._argument()])]
        while self._peek() not in _ENDS_COMMAND:
            if self._at("--% "):
                rest = self._take(self._match(r"[^\n|]*"))[4:]
                words = re.findall(r'(?:"[^"]*"|\S)+', rest)
                command.children += [Node("string", word.replace('"', "")) for word in words]
            elif not self._redirect(stages):
                command.children.append(self._parameter() or self._arguments())
        return stages

    def _parameter(self) -> Node | None:
        if not self._at("-"):
            return None
        name = self._take(self._match(r"""-[A-Za-z]\w*(?::|(?![^\s;|&(){}]))"""))
        if name.endswith(":") and self._peek() not in _ENDS_COMMAND:
            return Node("parameter", name[:-1], [self._arguments()])
        return Node("parameter", name) if name else None

    def _arguments(self) -> Node:
        items = [self._argument()]
        while self._accept(",", lines=False):
            self._peek(lines=True)
            items.append(self._argument())
        return Node("array", "", items) if len(items) > 1 else items[0]

    def _argument(self) -> Node:
        start, parts = self.pos, []
        if self._at("(", "{", "@(", "@{", "@'", '@"', "'", '"'):
            return self._postfix(self._primary())
        if self._at("@") and (splat := self._take(self._match(r"@\w+(?![^\s;|)}])"))):
            return Node("splat", splat[1:])
        if self._at("$") and (value := self._dollar()):
            whole = self._postfix(value)
            if whole is not value or self.source[self.pos : self.pos + 1].strip() in ";|&(){},>":
                return whole
            parts.append(value)
        while True:
            if text := self._take(_BARE(self.source, self.pos)):
                parts.append(Node("bare", text))
            if self._at("'", '"'):
                parts.append(self._primary())
            elif self._at("`") and not self._at("`\n", "`\r"):
                parts.append(self._escape())
            elif self._at("$"):
                parts.append(self._dollar() or self._character())
            elif self.pos == start:
                raise self._error()
            else:
                return _joined(parts, "bare")

    # Expressions

    def _expression(self, least: int = 0, commas: bool = True) -> Node:
        self._peek(lines=True)
        left = self._unary()
        if commas and self._peek() == ",":
            left = Node("array", "", [left])
            while self._accept(",", lines=False):
                self._peek(lines=True)
                left.children.append(self._unary())
        while self._peek() in ("-", "+", "*", "/", "%", ".", "?"):
            if not (match := self._match(_OPERATOR)):
                break
            operator = match[0].lower()
            if operator not in _LEVELS and operator[1:] not in _COMPARISONS.split():
                operator = "-" + operator[2:]  # As in `-ceq` and `-ilike`.
                if match[0][1] not in "ciCI" or operator[1:] not in _COMPARISONS.split():
                    raise self._error(f"unexpected {match[0]!r}")
            if (level := _LEVELS.get(operator, 2)) <= least:
                break
            self._take(match)
            left = Node("binary", operator, [left, self._expression(level, commas)])
        if not least and self._at("? "):
            self.pos += 1
            self._descend()
            chosen = self._expression(commas=False)
            self._expect(":")
            left = Node("if", "", [left, chosen, self._expression(commas=False)])
            self.depth -= 1
        return left

    def _unary(self) -> Node:
        self._descend()
        if self._at("!", ",", "+", "-"):
            operator = self._take(self._match(r"(?i)-(?:b?not|join|split)\b|--|\+\+|.")).lower()
            self._peek(lines=True)
            node = Node("unary", operator, [self._unary()])
        elif self._at("["):
            node = Node("type", self._type())
            if not self._at("::", ".") and self._peek() and self._at(*"$([\"'@{0123456789"):
                node = Node("cast", node.text, [self._unary()])
            node = self._postfix(node)
        else:
            node = self._postfix(self._primary())
            if self._at("++", "--"):
                self.pos += 2
                node = Node("unary", "++", [node])
        self.depth -= 1
        return node

    def _primary(self) -> Node:
        if self._at("@'", '@"'):
            return self._here_string()
        for opener, closer in (("(", ")"), ("@(", ")"), ("{", "}")):
            if self._at(opener):
                self.pos += len(opener)
                return self.block(closer, "script" if opener == "{" else "block")
        if self._at("@{"):
            return self._hash()
        if self._at("'"):
            if not (text := self._take(self._match(r"'(?:[^']++|'')*+'"))):
                raise self._error("unclosed single quote")
            return Node("string", text[1:-1].replace("''", "'"))
        if self._at('"'):
            self.pos += 1
            return self._expandable('"')
        if self._at("$") and (value := self._dollar()):
            return value
        if number := self._take(self._match(_NUMBER)):
            return Node("number", number)
        raise self._error()

    def _postfix(self, node: Node) -> Node:
        while True:
            if self._at("["):
                self.pos += 1
                self._descend()
                node = Node("index", "", [node, self._expression()])
                self.depth -= 1
                self._expect("]")
            elif self._at(".", "::", "?.") and self._take(
                self._match(r"""(?:\??\.|::)(?:\r?\n\s*)?(?=[\w$'"(])""")
            ):
                name = self._take(_WORD(self.source, self.pos)) or self._primary().text
                node = Node("member", name, [node])
                if self._at("(", "{"):
                    node = Node("invoke", name, node.children + self._method_arguments())
            else:
                return node

    def _method_arguments(self) -> list[Node]:
        if self._at("{"):
            return [self._primary()]
        self.pos += 1
        self._descend()
        arguments: list[Node] = []
        while not self._accept(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._expression(commas=False))
        self.depth -= 1
        return arguments

    def _hash(self) -> Node:
        self.pos += 2
        self._descend()
        parts = []
        while (char := self._peek(lines=True)) != "}":
            if char == ";":
                self.pos += 1
                continue
            word = self._take(_WORD(self.source, self.pos))
            parts.append(Node("string", word) if word else self._unary())
            self._expect("=")
            self._peek(lines=True)
            parts.append(self._statement())
        self.pos += 1
        self.depth -= 1
        return Node("hash", "", parts)

    def _type(self) -> str:
        if not (name := self._balanced("[", "]").strip())[:1].isalpha():
            raise self._error("missing type name")
        return name

    def _balanced(self, opener: str, closer: str) -> str:
        start, level = self.pos, 0
        while token := self._take(self._match(r"""(?s)'[^']*'|"[^"]*"|[^][{}'"]+|.""")):
            level += (token == opener) - (token == closer)
            if not level:
                return self.source[start + 1 : self.pos - 1]
        raise self._error(f"missing {closer!r}")

    # Strings

    def _variable(self) -> Node | None:
        match = self._match(_VARIABLE)
        self._take(match)
        return Node("variable", match[1] or match[2] or "") if match else None

    def _dollar(self) -> Node | None:
        if not self._at("$("):
            return self._variable()
        self.pos += 2
        return self.block(")")

    def _character(self) -> Node:
        self.pos += 1
        return Node("string", self.source[self.pos - 1 : self.pos])

    def _escape(self) -> Node:
        self.pos += 1
        char = self._character().text
        return Node("string", _ESCAPES.get(char, char))

    def _expandable(self, closer: str) -> Node:
        """Read up to `closer`: a double quote, or the line that ends a here-string."""
        parts = []
        while True:
            parts.append(Node("string", self._take(self._match(r'[^"`$\n]*'))))
            if self.pos >= len(self.source):
                raise self._error("unclosed string")
            if closer == '"' and self._at('""'):
                self.pos += 1
                parts.append(self._character())
            elif self._at(closer):
                self.pos += len(closer)
                return _joined(parts, "string")
            elif self._at("`"):
                parts.append(self._escape())
            else:
                parts.append((self._at("$") and self._dollar()) or self._character())

    def _here_string(self) -> Node:
        quote = self.source[self.pos + 1]
        if not self._take(self._match(r"@.[^\S\n]*\n")):
            raise self._error("a here-string starts on the line after its quote")
        if quote == '"' and not self._at('"@'):
            return self._expandable('\n"@')
        start, end = self.pos, self.source.find(f"\n{quote}@", self.pos - 1)
        if end < 0:
            raise self._error("unclosed here-string")
        self.pos = end + 3
        return Node("string", self.source[start:end].removesuffix("\r"))


def _joined(parts: list[Node], kind: str) -> Node:
    if all(part.kind in ("bare", "string") for part in parts):
        return Node(kind, "".join(part.text for part in parts))
    return Node("expand", "", parts)
