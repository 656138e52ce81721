"""The syntax tree of a shell command. Plain classes, because hooks import this on every call."""

from __future__ import annotations


class Text:
    """Literal characters, with quotes and escapes already removed."""

    __slots__ = ("quoted", "value")

    def __init__(self, value: str, quoted: bool) -> None:
        self.value = value
        self.quoted = quoted


class Parameter:
    """`$name`, or `${<prefix>name[<index>]<operator><argument>}`."""

    __slots__ = ("argument", "index", "name", "operator", "prefix", "quoted", "source")

    def __init__(self, source: str, name: str, quoted: bool) -> None:
        self.source = source
        self.name = name
        self.quoted = quoted
        self.prefix = ""
        self.index = ""
        self.operator = ""
        self.argument: Word | None = None


class Substitution:
    """A script inside a word. `opener` is `$(`, a backtick, `<(` or `>(`."""

    __slots__ = ("opener", "quoted", "script", "source")

    def __init__(self, source: str, opener: str, script: Script, quoted: bool) -> None:
        self.source = source
        self.opener = opener
        self.script = script
        self.quoted = quoted


class Arithmetic:
    """`$((expression))`. The expression is a word, since it may hold substitutions."""

    __slots__ = ("expression", "source")

    def __init__(self, source: str, expression: Word) -> None:
        self.source = source
        self.expression = expression


class Array:
    """The `(a b c)` of an array assignment."""

    __slots__ = ("items", "source")

    def __init__(self, source: str, items: list[Word]) -> None:
        self.source = source
        self.items = items


Part = Text | Parameter | Substitution | Arithmetic | Array


class Word:
    """One word as typed. `pieces` is None for the usual word with no quote or expansion."""

    __slots__ = ("pieces", "source")

    def __init__(self, source: str, pieces: list[Part] | None = None) -> None:
        self.source = source
        self.pieces = pieces

    @property
    def parts(self) -> list[Part]:
        return [Text(self.source, False)] if self.pieces is None else self.pieces

    @property
    def text(self) -> str:
        """The word without its quotes. Expansions stay as typed: `"$HOME"/a` gives `$HOME/a`."""
        if self.pieces is None:
            return self.source
        return "".join([p.value if isinstance(p, Text) else p.source for p in self.pieces])

    @property
    def literal(self) -> str | None:
        """The text if it holds no expansion. Globs, braces and `~` count as literal."""
        return self.text if all(isinstance(part, Text) for part in self.pieces or ()) else None


class Assignment:
    """`name=value`. `appends` is set for `name+=value` and `name[index]=value`."""

    __slots__ = ("appends", "name", "value")

    def __init__(self, name: str, value: Word, appends: bool) -> None:
        self.name = name
        self.value = value
        self.appends = appends


class Redirect:
    """`<descriptor><operator><target>`. A heredoc's target is its delimiter, its text `body`."""

    __slots__ = ("body", "descriptor", "operator", "target")

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target
        self.body: Word | None = None

    @property
    def reads_file(self) -> bool:
        return self.operator in ("<", "<>")

    @property
    def writes_file(self) -> bool:
        if self.operator == ">&":
            return not self.target.source.rstrip("-").isdigit() and self.target.source != "-"
        return self.operator in (">", ">>", ">|", "&>", "&>>", "<>")

    @property
    def input(self) -> Word | None:
        """The text that a heredoc or a here-string supplies."""
        return self.target if self.operator == "<<<" else self.body


class Command:
    """A simple command. `words` is empty when it only assigns or redirects."""

    __slots__ = ("assignments", "redirects", "words")

    def __init__(self) -> None:
        self.assignments: list[Assignment] = []
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class Compound:
    """Any command that is built of other commands.

    | kind              | name     | words             | bodies                              |
    |-------------------|----------|-------------------|-------------------------------------|
    | group, subshell   |          |                   | the body                            |
    | if                |          |                   | condition, branch, ..., maybe else  |
    | while, until      |          |                   | condition, body                     |
    | for (and select)  | variable | the values        | the body                            |
    | case              |          | subject, patterns | one for each arm                    |
    | function          | its name |                   | the body                            |
    | test, arithmetic  |          | the operands      |                                     |

    `arms` has the patterns of each arm of a case, and `operators` the characters of a test's
    `&&`, `(` and the like, each with the number of operands before it.
    """

    __slots__ = (
        "arms",
        "bodies",
        "falls_through",
        "kind",
        "name",
        "operators",
        "redirects",
        "words",
    )

    def __init__(self, kind: str, bodies: list[Script], words: list[Word], name: str = "") -> None:
        self.kind = kind
        self.bodies = bodies
        self.words = words
        self.name = name
        self.redirects: list[Redirect] = []
        self.arms: list[list[Word]] = []
        self.falls_through = False
        self.operators: list[tuple[int, str]] = []


class Pipeline:
    """Commands joined by `|`. `after` is the `&&` or `||` in front of it, if any.

    `origin` is `file:line`, if `parse` was given the name of a file.
    """

    __slots__ = ("after", "background", "negated", "origin", "stages")

    def __init__(self, stages: list[Command | Compound], after: str, negated: bool) -> None:
        self.stages = stages
        self.after = after
        self.negated = negated
        self.background = False
        self.origin = ""


Script = list[Pipeline]
