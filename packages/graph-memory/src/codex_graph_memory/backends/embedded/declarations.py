"""Whether a line of text defines a name. A hook has no time to load a grammar.

When in doubt the answer is yes, since a no tells the model that the definition is gone.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...queries.graph import Symbol

_LONGEST_LINE = 1000
_HEAD = 20
_COMMENTS = ("# ", "//", "/*", "* ")
_TYPES_COME_FIRST = ("c", "c++", "c#", "java")
_DECLARERS = frozenset(
    {"class", "const", "def", "enum", "fn", "func", "function", "function*", "interface", "let"}
    | {"macro_rules!", "mod", "module", "namespace", "record", "static", "struct", "trait", "type"}
    | {"union", "var", "define", "#define", "abstract", "async", "get", "set", "override"}
    | {"private", "protected", "public", "readonly", "as", "alias", "attr_reader", "attr_accessor"}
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
        is_field = symbol.kind in ("variable", "property") or "=" in symbol.signature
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
