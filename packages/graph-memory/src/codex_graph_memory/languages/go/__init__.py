"""Go. A package is the space of its folder, and each named type has a space for its methods."""

import tree_sitter_go

from ..base import Language
from .declarations import Go
from .modules import find_module

_BUILTINS = """any append bool byte cap clear close complex copy delete error float32 float64 imag
    int int8 int16 int32 int64 len make max min new panic print println real recover rune string
    uint uint8 uint16 uint32 uint64 uintptr"""


LANGUAGE = Language(
    family="go",
    grammar=lambda path: tree_sitter_go.language(),
    extract=Go.extract,
    find_module=find_module,
    builtins=frozenset(_BUILTINS.split()),
    capitals_are_classes=False,
    implicit_interfaces=True,
)
