"""What the translations of components share: finding scripts and expressions, and writing code."""

from __future__ import annotations

import re

# The labels of the blocks that hold a script which runs once, and one that runs for each instance.
MODULE, INSTANCE = "$module", "$instance"
# The function that stands for a component's tag.
TAG = "$tag"
# The function in the prelude that pairs each item of a list with its index.
EACH = "$each"

ATTRIBUTES = r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+"""
# A comment, or an element whose content is no markup. One that is left open runs to the end.
OPAQUE = (
    rf"<!--.*?(?:-->|\Z)|<(?P<raw>script|style)(?=[\s>])(?P<options>{ATTRIBUTES})"
    r"(?:(?<=/)>|>(?P<code>.*?)(?:</(?P=raw)\s*>|\Z))"
)
_IN_BRACES = re.compile(
    r"""[{}]|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
    r"|(?<=[\s;{])//[^\n]*|/\*.*?(?:\*/|\Z)|\\.",
    re.DOTALL,
)
_NOT_CODE = re.compile(r"""\btype=["']?(?!module|text/(?:java|type)script)\w|\blang=["']?coffee""")


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.findall(r"[^\W_]+", name))


def end_of_braces(source: str, start: int) -> int:
    """The position of the brace that closes the one at `start`, or else the end of the text."""
    depth = 0
    for token in _IN_BRACES.finditer(source, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth:
            return token.start()
    return len(source)


class Writer:
    """Puts each piece of code on the line of the markup that it comes from."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._pieces: list[str] = []
        self._position = self._wanted = self._written = 0

    def write(self, position: int, code: str) -> None:
        self._wanted += self.source.count("\n", self._position, position)
        self._position = max(self._position, position)
        self._pieces += "\n" * (self._wanted - self._written), code
        self._written = max(self._wanted, self._written) + code.count("\n")

    def expression(self, position: int, code: str) -> None:
        if re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", code).strip():
            self.write(position, f"[{code}];")

    def tag(self, position: int, name: str) -> None:
        self.write(position, f"{TAG}({name});")

    def script(self, element: re.Match[str], label: str) -> None:
        """`element` is a match of OPAQUE."""
        if element["raw"] != "script" or _NOT_CODE.search(element["options"]):
            return
        self.write(element.start(), f"{label}: {{" if label else "{")
        if file := re.search(r"""\bsrc=(["']\.[^"'\n]*["'])""", element["options"]):
            self.write(element.start(), f"import {file[1]};")
        if element["code"]:
            self.write(element.start("code"), re.sub(r"(?<!:)//[^\n\"']*\Z", "", element["code"]))
        self.write(element.end(), "};")

    def finish(self, open_blocks: int = 0) -> str:
        self.write(len(self.source.rstrip("\n")), "}" * open_blocks)
        return "".join(self._pieces) + "\n"
