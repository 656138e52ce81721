"""The words in a regular expression. It is never run, since a pattern can take for ever."""

from __future__ import annotations

_LONGEST = 2000
_SHORTEST_NAME = 3
_KEYWORDS = frozenset(
    {"async", "await", "class", "const", "def", "enum", "export", "extends", "fn", "from", "func"}
    | {"function", "impl", "implements", "import", "interface", "let", "new", "private", "pub"}
    | {"protected", "public", "raise", "except", "return", "self", "static", "struct", "this"}
    | {"trait", "type", "var", "void"}
)
_CLOSERS = {"[": "]", "{": "}"}


def alternatives(pattern: str) -> list[list[str]]:
    """The literal words of each alternative. A dot that joins two words stays between them."""
    branches = _literal_text(pattern[:_LONGEST].replace("::", ".")).split("|")
    words = ([word.strip(".") for word in branch.split()] for branch in branches)
    return [[word for word in branch if word] for branch in words]


def names_in(pattern: str) -> list[str]:
    """What a pattern looks for, where that is one name: `def run\\(` is, and `not found` is not."""
    names = []
    for branch in alternatives(pattern):
        words = [word.removeprefix("self.").removeprefix("this.") for word in branch]
        words = [word for word in words if word not in _KEYWORDS]
        if len(words) == 1 and len(words[0]) >= _SHORTEST_NAME and not words[0][0].isdigit():
            names.append(words[0])
    return names


def _literal_text(pattern: str) -> str:
    kept = []
    rest = iter(pattern)
    for char in rest:
        if char == "\\":
            escaped = next(rest, "")
            kept.append(escaped if escaped in ".|" else " ")
        elif char in _CLOSERS:
            next((inner for inner in rest if inner == _CLOSERS[char]), None)
            kept.append(" ")
        else:
            kept.append(char if char.isalnum() or char in "_.|" else " ")
    return "".join(kept)
