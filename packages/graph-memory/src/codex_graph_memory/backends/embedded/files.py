"""A file as it is on disk, with the index's symbols found again in it.

The index is a moment behind after each edit, and a hook has no time to load a grammar. So a
definition is told by its text, and in doubt it counts as still there.
"""

from __future__ import annotations

import os

from ...actions import indent
from ...index import stamps
from ...queries.graph import CALLABLE_KINDS, file_symbol_id, innermost_first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...queries.graph import Graph, Symbol


_LARGEST_FILE = 2_000_000
_MOST_SEARCHES = 500
_CONTINUATIONS = (")", "]", "{", "where", "#", "public:", "private:", "protected:")


class SourceFile:
    """`symbols` are the definitions that it still has, at their present lines, and `lost` the rest.

    Neither holds what is local to a function.
    """

    def __init__(self, graph: Graph, path: str) -> None:
        self.path = path
        self.lines = read_lines(graph, path)
        self.is_changed = stamps.any_changed(graph.db, graph.root, [path])
        self.indexed = _visible(graph.symbols("f.path = ? AND s.kind != 'file'", path))
        self.symbols = self.indexed
        self.lost: list[Symbol] = []
        if self.is_changed:
            self._text = "\n".join(self.lines)
            self._find_again()

    def at(self, number: int) -> list[Symbol]:
        """The definitions around a line, innermost first."""
        return innermost_first([s for s in self.symbols if s.start_line <= number <= s.end_line])

    def declarations(self, symbol: Symbol) -> list[int]:
        numbers: list[int] = []
        number, counted_to = 1, 0
        for start in occurrences(symbol.name, self._text):
            number += self._text.count("\n", counted_to, start)
            counted_to = start
            if number not in numbers[-1:] and declares(self.lines[number - 1], symbol):
                numbers.append(number)
        return numbers

    def _find_again(self) -> None:
        placed: dict[int | None, Symbol] = {}
        shift = searches = 0
        for symbol in self.indexed:
            number: int | None = symbol.line + shift
            if not self._is_at(symbol, symbol.line + shift):
                if (searches := searches + 1) > _MOST_SEARCHES:
                    break
                number = self._search(symbol, symbol.line + shift, placed.get(symbol.parent_id))
            if number is None:
                self.lost.append(symbol)
                continue
            shift = number - symbol.line
            symbol.line, symbol.start_line = number, symbol.start_line + shift
            symbol.end_line = self._end_of_block(number)
            placed[symbol.id] = symbol
        self.symbols = list(placed.values())

    def _is_at(self, symbol: Symbol, number: int) -> bool:
        if not 0 < number <= len(self.lines):
            return False
        return declares(self.lines[number - 1], symbol) or not has_written_name(symbol)

    def _search(self, symbol: Symbol, expected: int, parent: Symbol | None) -> int | None:
        numbers = self.declarations(symbol)
        if len(numbers) < sum(other.name == symbol.name for other in self.indexed):
            # One of several of this name is gone, and their places tell which.
            numbers = [number for number in numbers if self._belongs(number, symbol, parent)]
        return min(numbers, key=lambda number: abs(number - expected), default=None)

    def _belongs(self, number: int, symbol: Symbol, parent: Symbol | None) -> bool:
        if symbol.language in ("go", "rust", "c++", "swift") and "." in symbol.qualified_name:
            return self.lines[number - 1].strip().startswith(symbol.signature[:40])
        if symbol.parent_id == file_symbol_id(symbol.id):
            return indent(self.lines[number - 1]) == 0
        return parent is not None and parent.line <= number <= parent.end_line

    def _end_of_block(self, number: int) -> int:
        depth, end = indent(self.lines[number - 1]), number
        for below in range(number, len(self.lines)):
            line = self.lines[below]
            text = line.lstrip()
            if len(line) - len(text) > depth and text:
                end = below + 1
            elif text.startswith("}") or text == "end":
                return below + 1 if len(line) - len(text) == depth else end
            elif text and not text.startswith(_CONTINUATIONS) and not is_comment(text):
                break
        return end


def read_lines(graph: Graph, path: str) -> list[str]:
    """Nothing for what is gone, too large to be indexed, or not a plain file."""
    full = os.path.join(graph.root, path)
    try:
        is_source = os.path.isfile(full) and os.path.getsize(full) <= _LARGEST_FILE
        return graph.source(path) if is_source else []
    except OSError:
        return []


def _visible(symbols: list[Symbol]) -> list[Symbol]:
    hidden: set[int | None] = set()
    visible = []
    for symbol in symbols:
        if symbol.name and symbol.parent_id not in hidden:
            visible.append(symbol)
        if symbol.parent_id in hidden or symbol.kind in CALLABLE_KINDS:
            hidden.add(symbol.id)
    return visible


_LONGEST_LINE = 1000
_HEAD = 20
_COMMENTS = ("# ", "//", "/*", "* ")
_TYPES_COME_FIRST = ("c", "c++", "c#", "java")
_DECLARERS = frozenset(
    {"class", "const", "def", "enum", "fn", "func", "function", "function*", "interface", "let"}
    | {"macro_rules!", "mod", "module", "namespace", "record", "static", "struct", "trait", "type"}
    | {"union", "var", "define", "#define", "abstract", "async", "get", "set", "override"}
    | {"private", "protected", "public", "readonly", "as", "alias", "attr_reader", "attr_accessor"}
    | {"fun", "val", "object", "typealias", "protocol", "actor"}
)
_BEFORE_A_USE = frozenset({"await", "case", "else", "new", "return", "throw", "yield", "goto"})
_IMPORTS = ("from ", "import ", "export {", "use ", "pub use ")


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENTS) and not line.lstrip("# \t").startswith("define ")


def has_written_name(symbol: Symbol) -> bool:
    """Not so a C++ constructor, or the setter that Ruby's `attr_accessor` makes."""
    return any(True for _ in occurrences(symbol.name, symbol.signature))


def occurrences(name: str, text: str) -> Iterator[int]:
    """Where `name` stands as a whole word."""
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        if not _is_word(text[start - 1 : start]) and not _is_word(text[end : end + 1]):
            yield start
        start = text.find(name, end)


def mentions(name: str, line: str) -> bool:
    return name in line and not is_comment(line) and any(True for _ in occurrences(name, line))


def declares(line: str, symbol: Symbol) -> bool:
    if not mentions(symbol.name, line):
        return False
    old = next(occurrences(symbol.name, symbol.signature), 0)
    if symbol.name in (head := symbol.signature[: old + len(symbol.name) + _HEAD]) and head in line:
        return True
    line = line[:_LONGEST_LINE].strip()
    for start in occurrences(symbol.name, line):
        before, after = line[:start], line[start + len(symbol.name) :]
        if _is_head(before, after, symbol, symbol.signature[:old]):
            return True
    return False


def imports(line: str, name: str) -> bool:
    """Whether a line brings the name in, or is the name alone in a list that may."""
    return line.strip() in (name, f"{name},") or (
        line.startswith(_IMPORTS) and mentions(name, line)
    )


def _is_head(before: str, after: str, symbol: Symbol, old_before: str) -> bool:
    last_word = "".join(before.split()[-1:])
    if last_word in _DECLARERS or (last_word and last_word == "".join(old_before.split()[-1:])):
        return True
    is_bound = after.startswith((" =", ":", "?:")) and not after.startswith((" ==", "::"))
    if symbol.language in _TYPES_COME_FIRST and before:
        return _is_type(before, last_word) and after.lstrip()[:1] in "(<{;=:[,"
    if before:
        is_field = symbol.kind in ("variable", "field", "property") or "=" in symbol.signature
        return (is_field and is_bound) or (before.startswith("func (") and before.endswith(") "))
    if symbol.language in _TYPES_COME_FIRST:  # The type may stand on the line before.
        return not after.endswith(";") or symbol.kind != "function"
    is_member = symbol.language != "python" and symbol.kind != "function"
    return is_bound or is_member or not old_before


def _is_type(before: str, last_word: str) -> bool:
    if last_word in _BEFORE_A_USE or any(mark in before for mark in ("=", "(", '"', "->")):
        return False
    return _is_word(last_word[-1:]) or last_word.endswith(("*", "&", ">", "]", "?", "::", "}"))


def _is_word(char: str) -> bool:
    return char.isalnum() or char == "_"
